package render

import (
	"math"
	"strings"
)

// Sizes, in pixels.
const (
	svgWidth              = 720
	plotRight, plotBottom = 700, 290
	titleLine             = 18
	// pixelsPerCharacter is enough for the digits of the widest common font.
	pixelsPerCharacter = 8
	lineHeight         = 15
)

// maxLabel is how many characters of a label are shown.
const maxLabel = 24

// drawing is a chart that has been laid out.
type drawing struct {
	strings.Builder
	chart *Chart
	x, y  axis
	// The plot area starts beside the labels, and below the legend.
	left, top float64
	height    int
	legend    []point // where each series is named
	// slanted is set if the labels of x do not fit side by side.
	slanted bool
}

func newDrawing(c *Chart) *drawing {
	d := &drawing{chart: c, height: plotBottom + 50}
	if len(c.series) == 0 {
		return d
	}
	d.y = c.yAxis(5)
	d.left = max(widestLabel(d.y)+16, 48)
	d.placeLegend()
	if c.kind == Bar {
		d.labelEveryBar()
	} else {
		d.spreadLabels()
	}
	return d
}

// placeLegend starts beside the title of y, and takes as many lines as it needs.
func (d *drawing) placeLegend() {
	const swatch = 28 // with the space around it
	start := max(d.left, 24+pixels(label(d.chart.yTitle)))
	at := point{start, titleLine}
	for _, s := range d.chart.series {
		length := swatch + pixels(label(s.name))
		if at.x+length > svgWidth {
			at = point{start, at.y + lineHeight}
		}
		d.legend = append(d.legend, at)
		at.x += length
	}
	d.top = at.y + titleLine
}

func (d *drawing) labelEveryBar() {
	d.x = d.chart.xAxis(len(d.chart.labels))
	if d.slanted = !d.labelsFit(); d.slanted {
		reach := widestLabel(d.x) / math.Sqrt2
		d.left, d.height = max(d.left, reach), d.height+int(reach)
	}
}

// spreadLabels labels as much of x as there is room for.
func (d *drawing) spreadLabels() {
	ticks := 7
	if labels := d.chart.labels; labels != nil {
		ticks = min(len(labels), maxBars)
	}
	for d.x = d.chart.xAxis(ticks); ticks > 1 && !d.labelsFit(); d.x = d.chart.xAxis(ticks) {
		ticks--
	}
}

func (d *drawing) labelsFit() bool {
	free := 0.0
	for _, t := range d.x.ticks {
		centre, half := d.labelCentre(t), pixels(label(t.label))/2
		if centre-half < free {
			return false
		}
		free = centre + half + pixelsPerCharacter
	}
	return true
}

// labelCentre moves a label of x inwards if the edge would cut it.
func (d *drawing) labelCentre(t tick) float64 {
	half := pixels(label(t.label)) / 2
	return max(half, min(d.across(t.value), svgWidth-half))
}

func label(text string) string   { return cut(Safe(text), maxLabel) }
func pixels(text string) float64 { return float64(width(text) * pixelsPerCharacter) }

func widestLabel(a axis) (widest float64) {
	for _, t := range a.ticks {
		widest = max(widest, pixels(label(t.label)))
	}
	return widest
}

func (d *drawing) across(x float64) float64 { return d.left + d.x.place(x)*(plotRight-d.left) }
func (d *drawing) down(y float64) float64   { return plotBottom - d.y.place(y)*(plotBottom-d.top) }
