package diagram

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"
)

// Part is a kind of text in a tree, which a terminal may set off.
type Part uint8

// The parts.
const (
	Plain Part = iota
	Heading
	Shuffle // an edge on which rows change their subtask
	Aside
	Active  // the name of a step that has just done something
	Warning // a remark on rows that are lost
)

const (
	// widestLeft is where details wrap, and narrowestText the least room that they get.
	widestLeft    = 76
	narrowestText = 24
	gap           = 2
)

// line is a line of a tree: its branches, a text that may start with a name, and an aside.
type line struct {
	branches, name, text, aside string
	part                        Part
	active                      bool
}

type tree struct {
	plan  *Plan
	lines []line
	left  int // the width of all but the asides
	// beside is set if there is room for the asides on the lines of their nodes.
	beside  bool
	readers []int
	// marks numbers the shared nodes that have been drawn.
	marks map[int]int
}

// String draws the plan as a tree, with its sinks at the top.
func (p *Plan) String() string { return Tree(p, 0, func(_ Part, text string) string { return text }) }

// Tree is like String, for a window of some width, or 0 for any.
func Tree(p *Plan, width int, paint func(Part, string) string) string {
	t := &tree{plan: p, left: widestLeft, readers: make([]int, len(p.Nodes)), marks: map[int]int{}}
	widestAside := 0
	for _, n := range p.Nodes {
		widestAside = max(widestAside, uniseg.StringWidth(n.Summary()))
		for _, edge := range n.Inputs {
			t.readers[edge.From]++
		}
	}
	t.beside = width == 0 || width-widestAside-gap >= 2*narrowestText
	if width > 0 {
		if t.left = width; t.beside {
			t.left -= widestAside + gap
		}
	}
	for _, n := range p.Nodes {
		if t.readers[n.ID] > 0 {
			continue
		}
		if len(t.lines) > 0 {
			t.lines = append(t.lines, line{})
		}
		t.node(n, "", "")
	}
	for i, note := range p.Notes {
		if i == 0 {
			t.lines = append(t.lines, line{})
		}
		t.add(line{text: note.Text, part: Aside}, "  ", cmp.Or(width, widestLeft+widestAside))
	}
	if p.Stage == "" {
		return t.text(paint)
	}
	return paint(Heading, p.Title()) + "\n" + t.text(paint)
}

// node draws n after the branches first, and all further lines after rest.
func (t *tree) node(n Node, first, rest string) {
	if mark, isDrawn := t.marks[n.ID]; isDrawn {
		t.lines = append(t.lines, line{branches: first + "○ ", text: fmt.Sprintf("%s [%d], as above", n.Name, mark), part: Aside})
		return
	}
	head, hanging := line{branches: first + "● ", name: n.Name, text: n.Detail}, rest+"│   "
	if n.Active {
		head.branches, head.active = first+"▶ ", true
	}
	if t.readers[n.ID] > 1 {
		t.marks[n.ID] = len(t.marks) + 1
		head.name += fmt.Sprintf(" [%d]", t.marks[n.ID])
	}
	if len(n.Inputs) == 0 {
		hanging = rest + "    "
	}
	if t.beside {
		head.aside = n.Summary()
	}
	if t.add(head, hanging, t.left); !t.beside && len(n.Properties) > 0 {
		t.add(line{branches: hanging, text: n.Summary(), part: Aside}, hanging, t.left)
	}
	for _, remark := range n.Remarks {
		part := Aside
		if remark.Alarming {
			part = Warning
		} else if remark.Name == "step" {
			part = Plain
		}
		t.add(line{branches: hanging, text: remark.Text, part: part}, hanging+"  ", t.left)
	}
	t.inputs(n, rest)
}

// inputs keeps a single input in its reader's column, so that only branches indent.
func (t *tree) inputs(n Node, rest string) {
	for i, edge := range n.Inputs {
		from, label := t.plan.Nodes[edge.From], line{text: edge.Label(), part: Shuffle}
		if edge.Ship == "FORWARD" || edge.Ship == "" {
			label.part = Aside
		}
		fork, below := "├─", rest+"│ "
		if i == len(n.Inputs)-1 {
			fork, below = "└─", rest+"  "
		}
		switch isChained := edge.Label() == "FORWARD" && from.Task == n.Task; {
		case len(n.Inputs) == 1 && (label.text == "" || isChained):
			t.node(from, rest, rest)
		case len(n.Inputs) == 1:
			label.branches = rest + "↑ "
			t.add(label, rest+"│   ", t.left)
			t.node(from, rest, rest)
		case label.text == "":
			t.node(from, rest+fork, below)
		default:
			label.branches = rest + fork + "╮ "
			t.add(label, below+"│   ", t.left)
			t.node(from, below, below)
		}
	}
}

// add breaks a line's text between words, and starts its further lines with hanging.
func (t *tree) add(l line, hanging string, width int) {
	words := strings.Split(l.text, " ")
	l.text = ""
	for i, word := range words {
		room := max(width-uniseg.StringWidth(l.branches+l.name)-1, narrowestText)
		if i > 0 && uniseg.StringWidth(l.text+" "+word) > room {
			t.lines, l = append(t.lines, l), line{branches: hanging, part: l.part}
		} else if i > 0 {
			l.text += " "
		}
		l.text += word
	}
	t.lines = append(t.lines, l)
}

func (t *tree) text(paint func(Part, string) string) string {
	widthOf := func(l line) int { return uniseg.StringWidth(l.branches + strings.TrimSpace(l.name+" "+l.text)) }
	column := 0
	for _, l := range t.lines {
		if l.aside != "" || l.branches != "" && l.part == Plain {
			column = max(column, min(widthOf(l), t.left))
		}
	}
	var text strings.Builder
	for _, l := range t.lines {
		heading := Heading
		if l.active {
			heading = Active
		}
		text.WriteString(paint(Aside, l.branches) + paint(heading, l.name))
		if l.name != "" && l.text != "" {
			text.WriteByte(' ')
		}
		if text.WriteString(paint(l.part, l.text)); l.aside != "" {
			text.WriteString(strings.Repeat(" ", max(column-widthOf(l), 0)+gap) + paint(Aside, l.aside))
		}
		text.WriteByte('\n')
	}
	return text.String()
}
