package render

import (
	"encoding/base64"
	"fmt"
	"html"
	"strings"
)

const (
	timelineSVGWidth, timelineSVGHeight = 820, 440
	timelineLeft, timelineRight         = 92.0, 804.0
	timelineTop, timelineBottom         = 46.0, 396.0

	windowInk, firingInk = "#3aa55d", "#2e9e55"
)

// originInks leave out the colours that mean something else in a timeline.
var originInks = []string{cssAccent, "#9b6dd6", "#1fa7ad", "#d662a8", "#a5982b"}

type timelineDrawing struct {
	strings.Builder
	Timeline
	x, y axis
}

func (t Timeline) writeHTML(p *page) {
	if len(t.Points) == 0 {
		p.element("div", cssRemark, strings.TrimSpace(t.Text(Style{})))
		return
	}
	d := &timelineDrawing{Timeline: t}
	d.x, d.y = t.axes(10, 8)
	fmt.Fprintf(p, `<img alt="event time against arrival" width="%d" height="%d" style="max-width:100%%;height:auto" src="data:image/svg+xml;base64,%s">`,
		timelineSVGWidth, timelineSVGHeight, base64.StdEncoding.EncodeToString([]byte(d.svg())))
	t.footer().writeHTML(p)
}

func (d *timelineDrawing) across(arrival float64) float64 {
	return timelineLeft + d.x.place(arrival)*(timelineRight-timelineLeft)
}

func (d *timelineDrawing) down(seconds float64) float64 {
	return timelineBottom - min(max(d.y.place(seconds), 0), 1)*(timelineBottom-timelineTop)
}

func (d *timelineDrawing) text(x, y float64, anchor, text string) {
	fmt.Fprintf(d, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(xmlSafe(text)))
}

func (d *timelineDrawing) svg() string {
	fmt.Fprintf(d, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="%s">`,
		timelineSVGWidth, timelineSVGHeight, neutralInk)
	d.frame()
	for _, w := range d.Windows {
		left, top := d.across(float64(d.opened(w))), d.down(seconds(w.End))
		d.window(left, top, d.across(float64(d.closed(w)))-left, d.down(seconds(w.Start))-top)
	}
	d.watermark()
	radius := min(max(60/float64(len(d.Points)+1)*3, 1.8), 4)
	for i, p := range d.Points {
		if !p.Late {
			d.dot(d.across(float64(i+1)), d.down(seconds(p.Time)), radius, p.Origin)
		}
	}
	for _, w := range d.Windows {
		for _, arrival := range w.Firings {
			d.firing(d.across(float64(arrival)), d.down(seconds(w.End)))
		}
	}
	for i, p := range d.Points {
		if p.Late {
			d.cross(d.across(float64(i+1)), d.down(seconds(p.Time)))
		}
	}
	d.legend()
	return d.String() + "</svg>"
}

func (d *timelineDrawing) frame() {
	for _, at := range d.y.ticks {
		fmt.Fprintf(d, `<path d="M%.1f %.1fH%.1f" stroke="%s"/>`, timelineLeft, d.down(at.value), timelineRight, faintInk)
		d.text(timelineLeft-8, d.down(at.value)+4, "end", at.label)
	}
	for _, at := range d.x.ticks {
		d.text(d.across(at.value), timelineBottom+18, "middle", at.label)
	}
	fmt.Fprintf(d, `<path d="M%.1f %.1fV%.1fH%.1f" fill="none" stroke="%s"/>`, timelineLeft, timelineTop, timelineBottom, timelineRight, neutralInk)
	d.text((timelineLeft+timelineRight)/2, timelineSVGHeight-6, "middle", "rows, in the order of arrival")
	d.text(timelineLeft-8, timelineTop-14, "end", "event time")
}

func (d *timelineDrawing) watermark() {
	fmt.Fprintf(d, `<path fill="none" stroke="%s" stroke-width="2" d="`, cssWarning)
	for i, mark := range d.Watermarks {
		format := "H%.1fV%.1f"
		if i == 0 {
			format = "M%.1f %.1f"
		}
		fmt.Fprintf(d, format, d.across(float64(mark.Arrival)), d.down(seconds(mark.Time)))
	}
	if len(d.Watermarks) > 0 {
		fmt.Fprintf(d, "H%.1f", timelineRight)
	}
	d.WriteString(`"/>`)
}

func (d *timelineDrawing) window(x, y, width, height float64) {
	fmt.Fprintf(d, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" fill-opacity="0.12" stroke="%[5]s" stroke-opacity="0.5"/>`,
		x, y, max(width, 1), max(height, 1), windowInk)
}

func (d *timelineDrawing) dot(x, y, radius float64, origin int) {
	fmt.Fprintf(d, `<circle cx="%.1f" cy="%.1f" r="%.1f" fill="%s"/>`, x, y, radius, originInks[origin%len(originInks)])
}

func (d *timelineDrawing) firing(x, y float64) {
	fmt.Fprintf(d, `<path d="M%.1f %.1fl6 6-6 6-6-6z" fill="%s"/>`, x, y-6, firingInk)
}

func (d *timelineDrawing) cross(x, y float64) {
	fmt.Fprintf(d, `<path d="M%.1f %.1fl9 9m0-9l-9 9" stroke="%s" stroke-width="2.2"/>`, x-4.5, y-4.5, cssLoss)
}

func (d *timelineDrawing) legend() {
	const y, longestName = 14.0, 18
	x := timelineLeft + 8
	name := func(text string) {
		d.text(x+12, y+4, "start", text)
		x += 36 + 6.5*float64(width(text))
	}
	if len(d.Origins) == 1 || len(d.Origins) > 3 {
		d.dot(x, y, 4, 0)
		name("row")
	} else {
		for origin, text := range d.Origins {
			d.dot(x, y, 4, origin)
			name(cut(Safe(text), longestName))
		}
	}
	d.cross(x, y)
	name("late")
	fmt.Fprintf(d, `<path d="M%.1f %.1fh14" stroke="%s" stroke-width="2"/>`, x-7, y, cssWarning)
	name("watermark")
	d.window(x-6, y-6, 12, 12)
	name("open window")
	d.firing(x, y)
	name("fires")
}
