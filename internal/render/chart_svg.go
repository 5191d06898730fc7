package render

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

const (
	neutralInk, faintInk = "#808080", "#80808033"
	// maxMarked is the most points of a line that get a dot each.
	maxMarked = 40
)

// seriesColours read on white and on near black, as the neutral ink does: an
// image cannot know the page's theme.
var seriesColours = [maxSeries]string{"#3d85d8", "#e8862d", "#3aa55d", "#dd4b4b", "#9b6dd6", "#1fa7ad", "#d662a8", "#a5982b"}

// svg draws the chart, without its footer, on a transparent ground.
func (d *drawing) svg() string {
	c := d.chart
	fmt.Fprintf(d, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="12" fill="%s">`, svgWidth, d.height, neutralInk)
	if len(c.series) == 0 {
		d.text(svgWidth/2, float64(d.height)/2, "middle", "nothing to draw")
		return d.String() + "</svg>"
	}
	d.axes()
	dense := slices.ContainsFunc(c.series, func(s series) bool { return len(s.points) > maxMarked })
	for n, s := range c.series {
		switch c.kind {
		case Line:
			if d.polyline(s.points, seriesColours[n]); !dense || len(s.points) == 1 {
				d.dots(s.points, seriesColours[n])
			}
		case Scatter:
			d.dots(s.points, seriesColours[n])
		default:
			d.bars(n)
		}
	}
	d.nameSeries()
	return d.String() + "</svg>"
}

// xmlSafe also replaces the two characters that XML forbids even when escaped.
func xmlSafe(text string) string {
	return strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd").Replace(Safe(text))
}

func (d *drawing) text(x, y float64, anchor, text string) {
	fmt.Fprintf(d, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(xmlSafe(text)))
}

func (d *drawing) axes() {
	for _, t := range d.y.ticks {
		fmt.Fprintf(d, `<path d="M%.1f %.1fH%d" stroke="%s"/>`, d.left, d.down(t.value), plotRight, faintInk)
		d.text(d.left-8, d.down(t.value)+4, "end", t.label)
	}
	for _, t := range d.x.ticks {
		fmt.Fprintf(d, `<path d="M%.1f %dv5" stroke="%s"/>`, d.across(t.value), plotBottom, neutralInk)
		if d.slanted {
			fmt.Fprintf(d, `<g transform="translate(%.1f %d) rotate(-45)">`, d.across(t.value)+3, plotBottom+lineHeight)
			d.text(0, 0, "end", label(t.label))
			d.WriteString("</g>")
		} else {
			d.text(d.labelCentre(t), plotBottom+lineHeight+4, "middle", label(t.label))
		}
	}
	fmt.Fprintf(d, `<path d="M%.1f %dH%d" stroke="%s"/>`, d.left, plotBottom, plotRight, neutralInk)
	d.text((d.left+plotRight)/2, float64(d.height-8), "middle", cut(Safe(d.chart.xTitle), 2*maxLabel))
	d.text(8, titleLine, "start", label(d.chart.yTitle))
}

func (d *drawing) nameSeries() {
	if len(d.legend) == 1 {
		return
	}
	for n, at := range d.legend {
		fmt.Fprintf(d, `<rect x="%.1f" y="%.1f" width="10" height="10" fill="%s"/>`, at.x, at.y-9, seriesColours[n])
		d.text(at.x+14, at.y, "start", label(d.chart.series[n].name))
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
func (d *drawing) bars(n int) {
	c, filled := d.chart, 0.8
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
