package render

import (
	_ "embed"
	"fmt"

	"github.com/runnel/runnel/internal/insight"
)

// stepperScript turns the list of steps into a stepper, where scripts may run.
//
//go:embed stepper.js
var stepperScript string

// eventWords are what the script knows a frame's events by.
var eventWords = []struct {
	event insight.Events
	word  string
}{{insight.Record, "record"}, {insight.Watermark, "watermark"}, {insight.Timer, "timer"}, {insight.Output, "output"}, {insight.Late, "late"}}

// writeHTML gives each step a line that unfolds, which needs no script.
func (t Trace) writeHTML(p *page) {
	p.WriteString(`<div class="runnel-stepper">`)
	for at := t.From; at < len(t.Frames); at++ {
		frame, open := Frame{Frames: t.Frames[:at+1], Columns: t.Columns}, ""
		if at == len(t.Frames)-1 {
			open = " open"
		}
		p.WriteString(`<details data-events="`)
		for _, e := range eventWords {
			if frame.last().Events&e.event != 0 {
				p.WriteString(e.word + " ")
			}
		}
		fmt.Fprintf(p, `" style="border-top:1px solid %s;padding:3px 0"%s>`, cssNeutral, open)
		p.within("summary", "cursor:pointer;display:list-item;max-width:70em", func() { frame.writeStory(p) })
		frame.writeHTML(p)
		p.WriteString("</details>")
	}
	p.WriteString("</div>")
	t.Footer.writeHTML(p)
	p.WriteString("<script>" + stepperScript + "</script>")
}

func (f Frame) writeStory(p *page) {
	look := ""
	if f.last().Events&insight.Late != 0 {
		look = "color:" + cssLoss
	}
	p.element("span", cssFaint+cssMono+"margin-right:10px", fmt.Sprint(len(f.Frames)-1))
	p.element("span", look, Safe(Redact(f.last().Story)))
}

func (f Frame) writeHTML(p *page) {
	p.within("div", "margin:6px 0 6px 18px", func() {
		Diagram{f.last().Graph}.writeTree(p, htmlTreeWidth)
		if watermark := f.last().Watermark; watermark != "" && f.last().Events&insight.End == 0 {
			p.element("div", cssRemark, "watermark "+watermark)
		}
		for _, panel := range f.panels() {
			p.within("div", "display:inline-block;vertical-align:top;margin:6px 28px 0 0", func() {
				p.element("div", "font-weight:bold;font-size:12px;color:"+cssAccent, Safe(panel.title))
				panel.writeGrid(p)
			})
		}
	})
}
