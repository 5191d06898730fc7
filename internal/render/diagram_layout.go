package render

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine"
)

// The measures of a graph, in pixels. Text is in a font of fixed width.
const (
	cardColumns = 40
	glyphWidth  = 6.7
	cardPadding = 10
	cardWidth   = 290
	cardLeading = 15
	laneWidth   = cardWidth + 24
	chainGap    = 14 // between the steps of one task
	edgeGap     = 46 // where an edge has a label
	graphMargin = 8
	// mostCardLines is how many lines one text may take on a card.
	mostCardLines = 4
)

// card is the box of a node.
type card struct {
	node         engine.PlanNode
	lines        []cardLine
	x, y, height int
}

type cardLine struct {
	text  string
	faint bool
}

// graph has a card for each node, with sources at the top. A node's first reader
// draws it in lanes of its own; a further one only adds an edge.
type graph struct {
	cards         []*card
	width, height int
	lanes         int
}

func layOut(plan *engine.Plan) *graph {
	g := &graph{}
	for _, n := range plan.Nodes {
		g.cards = append(g.cards, newCard(n))
	}
	// Each card lies as low as its readers allow, so y first counts up from the bottom.
	isRead := make([]bool, len(g.cards))
	for _, c := range slices.Backward(g.cards) {
		g.height = max(g.height, c.y+c.height)
		for _, edge := range c.node.Inputs {
			input := g.cards[edge.From]
			input.y, isRead[edge.From] = max(input.y, c.y+c.height+g.gapOf(c, edge)), true
		}
	}
	for i, c := range g.cards {
		if c.y = graphMargin + g.height - c.y - c.height; !isRead[i] {
			g.place(c)
		}
	}
	g.width, g.height = 2*graphMargin+g.lanes*laneWidth-(laneWidth-cardWidth), g.height+2*graphMargin
	return g
}

// place puts a card beneath the middle of the inputs that have no place yet.
func (g *graph) place(c *card) {
	var inputs []*card
	for _, edge := range c.node.Inputs {
		if input := g.cards[edge.From]; input.x == 0 {
			g.place(input)
			inputs = append(inputs, input)
		}
	}
	if inputs == nil {
		c.x, g.lanes = graphMargin+g.lanes*laneWidth, g.lanes+1
	} else {
		c.x = (inputs[0].x + inputs[len(inputs)-1].x) / 2
	}
}

// labelOf leaves out what goes without saying within a task.
func (g *graph) labelOf(into *card, edge engine.PlanEdge) string {
	if edge.Label() == "FORWARD" && g.cards[edge.From].node.Task == into.node.Task {
		return ""
	}
	return cut(edge.Label(), cardColumns)
}

func (g *graph) gapOf(into *card, edge engine.PlanEdge) int {
	switch {
	case len(into.node.Inputs) > 1:
		return edgeGap + chainGap
	case g.labelOf(into, edge) != "":
		return edgeGap
	default:
		return chainGap
	}
}

func newCard(n engine.PlanNode) *card {
	c := &card{node: n}
	c.write(n.Detail, false)
	for _, remark := range n.Remarks {
		c.write(remark.Text, remark.Name != "step")
	}
	if !c.hasRoomInHeading() {
		c.write(n.Summary(), true)
	}
	c.height = (1+len(c.lines))*cardLeading + cardPadding + 2
	return c
}

func (c *card) hasRoomInHeading() bool { return width(c.node.Name+c.node.Summary())+3 <= cardColumns }

func (c *card) write(text string, faint bool) {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && (width(lines[last]+" "+word) <= cardColumns || len(lines) == mostCardLines) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for _, line := range lines {
		c.lines = append(c.lines, cardLine{cut(line, cardColumns), faint})
	}
}
