package render

import (
	"encoding/base64"
	"fmt"
	"html"
	"slices"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diagram"
)

// Diagram is a stage of a plan: a tree in a terminal, and a graph in a notebook.
type Diagram struct{ Plan *engine.Plan }

// Text implements Output. A blank line sets it off from a further plan.
func (d Diagram) Text(s Style) string { return d.tree(s) + "\n" }

func (d Diagram) tree(s Style) string {
	looks := map[diagram.Part]string{
		diagram.Heading: bold, diagram.Shuffle: yellow, diagram.Aside: faint, diagram.Active: bold + ";" + blue, diagram.Warning: red,
	}
	return diagram.Tree(d.harmless(), s.Width, func(part diagram.Part, text string) string { return s.paint(looks[part], text) })
}

// htmlTreeWidth fits a notebook's column.
const htmlTreeWidth = 112

// writeTree is for a plan whose remarks would not fit on cards.
func (d Diagram) writeTree(p *page, width int) {
	looks := map[diagram.Part]string{
		diagram.Heading: "font-weight:bold", diagram.Aside: cssFaint, diagram.Warning: "color:" + cssLoss,
		diagram.Active: "font-weight:bold;color:" + cssAccent,
	}
	p.within("div", cssMono+"line-height:1.45;white-space:pre;overflow-x:auto", func() {
		p.WriteString(diagram.Tree(d.harmless(), width, func(part diagram.Part, text string) string {
			if looks[part] == "" || text == "" {
				return html.EscapeString(text)
			}
			return `<span style="` + looks[part] + `">` + html.EscapeString(text) + "</span>"
		}))
	})
}

func (d Diagram) writeHTML(p *page) {
	plan := d.harmless()
	g := layOut(plan)
	p.element("div", "font-weight:bold;margin:4px 0", plan.Title())
	p.within("div", "overflow-x:auto", func() {
		fmt.Fprintf(p, `<img alt="%s" width="%d" height="%d" style="max-width:none" src="data:image/svg+xml;base64,%s">`,
			html.EscapeString(plan.String()), g.width, g.height, base64.StdEncoding.EncodeToString([]byte(g.svg())))
	})
	for _, note := range plan.Notes {
		p.element("div", cssRemark, note.Text)
	}
}

// harmless returns a copy of the plan without secrets or control characters.
func (d Diagram) harmless() *engine.Plan {
	clean := func(text string) string { return Safe(Redact(text)) }
	cleanAll := func(properties []engine.PlanProperty) []engine.PlanProperty {
		properties = slices.Clone(properties)
		for i := range properties {
			properties[i].Text = clean(properties[i].Text)
		}
		return properties
	}
	plan := &engine.Plan{Stage: d.Plan.Stage, Notes: cleanAll(d.Plan.Notes)}
	for _, n := range d.Plan.Nodes {
		n.Name, n.Detail, n.Inputs = clean(n.Name), clean(n.Detail), slices.Clone(n.Inputs)
		n.Properties, n.Remarks = cleanAll(n.Properties), cleanAll(n.Remarks)
		for i := range n.Inputs {
			n.Inputs[i].Ship = clean(n.Inputs[i].Ship)
		}
		plan.Nodes = append(plan.Nodes, n)
	}
	return plan
}
