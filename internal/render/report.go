package render

import (
	"strings"

	"github.com/runnel/runnel/internal/insight"
)

// Report is the answer to %why: what was found, and then each step's accounts.
type Report struct{ *insight.Report }

func (r Report) findings() []string {
	if len(r.Findings) == 0 {
		return []string{"Nothing is amiss: no row was late or malformed."}
	}
	findings := make([]string, len(r.Findings))
	for i, finding := range r.Findings {
		findings[i] = Safe(Redact(finding))
	}
	return findings
}

func (r Report) footer() Footer {
	if r.Ended {
		return Footer{"read to the end", Duration(r.Elapsed)}
	}
	return Footer{"stopped after " + Duration(r.Elapsed)}
}

// Text puts the findings last, where they do not scroll out of a terminal.
func (r Report) Text(s Style) string {
	var text strings.Builder
	for _, finding := range r.findings() {
		text.WriteString("\n" + s.paint(bold, s.wrap(finding)) + "\n")
	}
	return Diagram{r.Plan}.tree(s) + text.String() + r.footer().Text(s)
}

func (r Report) writeHTML(p *page) {
	colour := cssWarning
	if len(r.Findings) == 0 {
		colour = cssAccent
	}
	for _, finding := range r.findings() {
		p.element("div", "margin:4px 0 8px;padding:4px 10px;max-width:60em;border-left:3px solid "+colour, finding)
	}
	Diagram{r.Plan}.writeTree(p, htmlTreeWidth)
	r.footer().writeHTML(p)
}
