package render

import (
	"fmt"
	"html"
	"strings"
)

// An image cannot know the colour of its page, so cards bring their own ground.
const (
	cardInk      = "#1f2430"
	cardFaintInk = "#626b7a"
	shuffleInk   = "#d98200"
)

// taskColours gives the steps of one task one edge and one ground.
var taskColours = [][2]string{
	{"#3d85d8", "#eaf2fc"}, {"#2e9e6b", "#e8f6ef"}, {"#8e62c9", "#f2edfa"}, {"#d0568b", "#fbecf2"}, {"#1c9aa8", "#e5f5f7"}, {"#8f8a2b", "#f6f5e4"},
}

func (g *graph) svg() string {
	svg := &strings.Builder{}
	fmt.Fprintf(svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="11">`, g.width, g.height)
	var labels strings.Builder // go over all else
	for _, c := range g.cards {
		for i := range c.node.Inputs {
			g.drawEdge(svg, &labels, c, i)
		}
	}
	for _, c := range g.cards {
		c.draw(svg)
	}
	return svg.String() + labels.String() + "</svg>"
}

func (g *graph) drawEdge(svg, labels *strings.Builder, into *card, input int) {
	const arrow, labelHeight = 6, 17
	edge := into.node.Inputs[input]
	from, label := g.cards[edge.From], g.labelOf(into, edge)
	x1, y1 := from.x+cardWidth/2, from.y+from.height
	x2, y2 := into.x+cardWidth*(input+1)/(len(into.node.Inputs)+1), into.y-arrow
	ink, thickness := neutralInk, 1.25
	if edge.Ship != "" && edge.Ship != "FORWARD" {
		ink, thickness = shuffleInk, 2
	}
	bend := (y1 + y2) / 2
	fmt.Fprintf(svg, `<path d="M%d %dC%[1]d %[3]d %[4]d %[3]d %[4]d %[5]d" fill="none" stroke="%[6]s" stroke-width="%[7]g"/>`, x1, y1, bend, x2, y2, ink, thickness)
	fmt.Fprintf(svg, `<path d="M%d %dh8l-4 %dz" fill="%s"/>`, x2-4, y2, arrow, ink)
	if label == "" {
		return
	}
	middle, wide := float64(x1+x2)/2, float64(width(label))*glyphWidth+2*arrow
	fmt.Fprintf(labels, `<rect x="%.1f" y="%d" width="%.1f" height="%d" rx="8" fill="#fff" stroke="%s"/>`, middle-wide/2, bend-labelHeight/2, wide, labelHeight, ink)
	fmt.Fprintf(labels, `<text x="%.1f" y="%d" text-anchor="middle" fill="%s">%s</text>`, middle, bend+4, cardInk, html.EscapeString(label))
}

func (c *card) draw(svg *strings.Builder) {
	colours := [2]string{"#8993a4", "#f4f6f9"}
	if c.node.Task > 0 {
		colours = taskColours[(c.node.Task-1)%len(taskColours)]
	}
	fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" rx="6" stroke="%s" fill="%s"/>`, c.x, c.y, cardWidth, c.height, colours[0], colours[1])
	write := func(x, line int, look, text string) {
		fmt.Fprintf(svg, `<text x="%d" y="%d" %s>%s</text>`, x, c.y+2+(line+1)*cardLeading, look, html.EscapeString(text))
	}
	plain, faint := `fill="`+cardInk+`"`, `fill="`+cardFaintInk+`"`
	write(c.x+cardPadding, 0, plain+` font-weight="bold"`, cut(c.node.Name, cardColumns))
	if c.hasRoomInHeading() {
		write(c.x+cardWidth-cardPadding, 0, faint+` text-anchor="end"`, c.node.Summary())
	}
	for i, line := range c.lines {
		look := plain
		if line.faint {
			look = faint
		}
		write(c.x+cardPadding, i+1, look, line.text)
	}
}
