package render

import (
	"fmt"
	"html"
	"strings"
)

// The drawing and its plot area, in pixels.
const (
	svgWidth, svgHeight   = 720, 340
	plotLeft, plotRight   = 70, 700
	plotTop, plotBottom   = 36, 290
	pixelsPerCharacter    = 7
	neutralInk, neutralLo = "#808080", "#80808033"
)

// seriesColours read on white and on near black, as the neutral ink does: an
// image cannot know the page's theme.
var seriesColours = [maxSeries]string{"#3d85d8", "#e8862d", "#3aa55d", "#dd4b4b", "#9b6dd6", "#1fa7ad", "#d662a8", "#a5982b"}

// SVG draws the chart, without its footer, on a transparent ground.
func (c *Chart) SVG() string {
	d := &drawing{}
	fmt.Fprintf(d, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="12" fill="%s">`, svgWidth, svgHeight, neutralInk)
	if len(c.series) == 0 {
		d.text(svgWidth/2, svgHeight/2, "middle", "nothing to draw")
		return d.String() + "</svg>"
	}
	d.x, d.y = c.xAxis(c.ticksThatFit()), c.yAxis(5)
	d.axes(c)
	for n, s := range c.series {
		switch c.kind {
		case Line:
			d.polyline(s.points, seriesColours[n])
		case Scatter:
			d.dots(s.points, seriesColours[n])
		default:
			d.bars(c, n)
		}
	}
	d.legend(c)
	return d.String() + "</svg>"
}

const maxTickLabel = 16

func (c *Chart) ticksThatFit() int {
	if c.labels == nil {
		return 7
	}
	widest := 1
	for _, label := range c.labels {
		widest = max(widest, min(width(Safe(label)), maxTickLabel))
	}
	return (plotRight - plotLeft) / (widest*pixelsPerCharacter + 8)
}

type drawing struct {
	strings.Builder
	x, y axis
}

func (d *drawing) across(x float64) float64 { return plotLeft + d.x.place(x)*(plotRight-plotLeft) }
func (d *drawing) down(y float64) float64   { return plotBottom - d.y.place(y)*(plotBottom-plotTop) }

func (d *drawing) text(x, y float64, anchor, text string) {
	// XML forbids these two even when escaped.
	text = strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd").Replace(Safe(text))
	fmt.Fprintf(d, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(text))
}

func (d *drawing) axes(c *Chart) {
	for _, t := range d.y.ticks {
		fmt.Fprintf(d, `<path d="M%d %.1fH%d" stroke="%s"/>`, plotLeft, d.down(t.value), plotRight, neutralLo)
		d.text(plotLeft-8, d.down(t.value)+4, "end", t.label)
	}
	for _, t := range d.x.ticks {
		fmt.Fprintf(d, `<path d="M%.1f %dv5" stroke="%s"/>`, d.across(t.value), plotBottom, neutralInk)
		label := cut(Safe(t.label), maxTickLabel)
		d.text(min(d.across(t.value), svgWidth-float64(width(label)*pixelsPerCharacter)/2), plotBottom+19, "middle", label)
	}
	fmt.Fprintf(d, `<path d="M%d %dH%d" stroke="%s"/>`, plotLeft, plotBottom, plotRight, neutralInk)
	d.text((plotLeft+plotRight)/2, svgHeight-8, "middle", c.xTitle)
	d.text(8, 18, "start", cut(Safe(c.yTitle), maxTickLabel*2))
}

func (d *drawing) legend(c *Chart) {
	if len(c.series) == 1 {
		return
	}
	x := float64(max(plotLeft, 24+min(width(Safe(c.yTitle)), maxTickLabel*2)*pixelsPerCharacter))
	longest := max((svgWidth-int(x))/len(c.series)/pixelsPerCharacter-4, 3)
	for n, s := range c.series {
		name := cut(Safe(s.name), longest)
		fmt.Fprintf(d, `<rect x="%.1f" y="9" width="10" height="10" fill="%s"/>`, x, seriesColours[n])
		d.text(x+14, 18, "start", name)
		x += float64(28 + width(name)*pixelsPerCharacter)
	}
}

// polyline keeps the first, least, greatest and last point of each column of
// pixels, which looks the same as all of them.
func (d *drawing) polyline(points []point, colour string) {
	fmt.Fprintf(d, `<polyline fill="none" stroke="%s" stroke-width="1.5" stroke-linejoin="round" points="`, colour)
	for rest := points; len(rest) > 0; {
		n, least, greatest := 0, 0, 0
		for ; n < len(rest) && int(d.across(rest[n].x)) == int(d.across(rest[0].x)); n++ {
			if rest[n].y < rest[least].y {
				least = n
			} else if rest[n].y > rest[greatest].y {
				greatest = n
			}
		}
		for i, p := range rest[:n] {
			if i == 0 || i == least || i == greatest || i == n-1 {
				fmt.Fprintf(d, "%.1f,%.1f ", d.across(p.x), d.down(p.y))
			}
		}
		rest = rest[n:]
	}
	d.WriteString(`"/>`)
	if len(points) <= 40 {
		d.dots(points, colour)
	}
}

// dots draws one dot for all the points that share a spot.
func (d *drawing) dots(points []point, colour string) {
	fmt.Fprintf(d, `<path stroke="%s" stroke-width="5" stroke-linecap="round" stroke-opacity="0.7" d="`, colour)
	drawn := map[[2]int]bool{}
	for _, p := range points {
		if spot := [2]int{int(d.across(p.x) / 2), int(d.down(p.y) / 2)}; !drawn[spot] {
			drawn[spot] = true
			fmt.Fprintf(d, "M%.0f %.0fh.1", d.across(p.x), d.down(p.y))
		}
	}
	d.WriteString(`"/>`)
}

// bars shares a label's room among the series, and among the rows of a series
// that have that label.
func (d *drawing) bars(c *Chart, n int) {
	filled := 0.8
	if c.kind == Histogram {
		filled = 0.96
	}
	slot := (d.across(1) - d.across(0)) * filled
	share := slot / float64(len(c.series))
	repeats, seen := map[float64]float64{}, map[float64]float64{}
	for _, p := range c.series[n].points {
		repeats[p.x]++
	}
	for _, p := range c.series[n].points {
		breadth := share / repeats[p.x]
		left := d.across(p.x) - slot/2 + float64(n)*share + seen[p.x]*breadth
		top, bottom := d.down(max(p.y, 0)), d.down(min(p.y, 0))
		fmt.Fprintf(d, `<rect x="%.1f" y="%.1f" width="%.2f" height="%.1f" fill="%s"/>`, left, top, breadth, bottom-top, seriesColours[n])
		seen[p.x]++
	}
}
