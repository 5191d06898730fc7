package render

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"strings"
)

// An untrusted notebook loses style sheets, scripts and inline SVG, so every
// look is an inline style. Text takes the page's own colour, and the few other
// colours read on a light ground and on a dark one.
const (
	cssMono    = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace;font-size:12px;"
	cssFaint   = "opacity:0.65;"
	cssRemark  = cssFaint + "font-size:12px;margin:4px 0;white-space:pre-wrap;"
	cssNeutral = "rgba(128,128,128,0.3)"
	cssAccent  = "#3d85d8"
	cssWarning = "#d99100"
	cssLoss    = "#dd4b4b"
)

// noMath keeps MathJax, old and new, from typesetting what lies between two
// dollar signs.
const noMath = "tex2jax_ignore mathjax_ignore"

// richOutput is an output that has a form for a web page.
type richOutput interface {
	writeHTML(*page)
}

// HTML draws an output for a notebook. It reports false if the output's Text is
// the best that there is.
func HTML(output Output) (string, bool) {
	rich, ok := output.(richOutput)
	if !ok {
		return "", false
	}
	p := &page{}
	fmt.Fprintf(p, `<div class="%s">`, noMath)
	rich.writeHTML(p)
	return p.String() + "</div>", true
}

type page struct{ strings.Builder }

// element writes an element that holds text.
func (p *page) element(tag, style, text string) {
	fmt.Fprintf(p, `<%s style="%s">%s</%[1]s>`, tag, style, html.EscapeString(safeLines(text)))
}

// within writes an element around whatever content writes.
func (p *page) within(tag, style string, content func()) {
	fmt.Fprintf(p, `<%s style="%s">`, tag, style)
	content()
	fmt.Fprintf(p, "</%s>", tag)
}

func (n Note) writeHTML(p *page) { p.element("div", cssRemark, string(n)) }

func (f Footer) writeHTML(p *page) {
	if len(f) > 0 {
		p.element("div", cssRemark, strings.TrimSuffix(f.Text(Style{}), "\n"))
	}
}

// aside is the look of a block of code with a coloured edge.
func aside(colour string) string {
	return cssMono + "line-height:1.5;white-space:pre;overflow:auto;margin:4px 0;padding:4px 10px;border-left:3px solid " + colour
}

func (problem Problem) writeHTML(p *page) {
	p.element("div", aside(cssWarning), strings.TrimSuffix(problem.Text(Style{}), "\n"))
}

// writeHTML draws a block for each line that is not indented, such as a task,
// with the indented lines that follow it.
func (plan Plan) writeHTML(p *page) {
	lines := strings.Split(strings.TrimRight(Redact(string(plan)), "\n"), "\n")
	for len(lines) > 0 {
		end := 1
		for end < len(lines) && strings.HasPrefix(lines[end], " ") {
			end++
		}
		if heading, steps := lines[0], lines[1:end]; heading != "" || len(steps) > 0 {
			p.within("div", aside(cssAccent), func() {
				p.element("div", "font-weight:bold", heading)
				p.element("div", "", strings.Join(steps, "\n"))
			})
		}
		lines = lines[end:]
	}
}

func (c *Chart) writeHTML(p *page) {
	d := newDrawing(c)
	description := fmt.Sprintf("%s chart of %s by %s", c.kind, cmp.Or(c.yTitle, "values"), c.xTitle)
	fmt.Fprintf(p, `<img alt="%s" width="%d" height="%d" style="max-width:100%%;height:auto" src="data:image/svg+xml;base64,%s">`,
		html.EscapeString(Safe(description)), svgWidth, d.height, base64.StdEncoding.EncodeToString([]byte(d.svg())))
	c.Footer.writeHTML(p)
}
