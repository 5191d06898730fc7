package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/insight"
)

// panelRows is how many changes, and rows of the result, a frame shows.
const panelRows = 10

// Frame is the job at the last of some frames of a stepper.
type Frame struct {
	Frames  []*insight.Frame
	Columns []string
}

// panel is a table with a title.
type panel struct {
	title string
	*Table
}

func (f Frame) last() *insight.Frame { return f.Frames[len(f.Frames)-1] }

func firstOf(shown int, total int64) string {
	if int64(shown) < total {
		return fmt.Sprintf(" (%d of %s)", shown, Number(total))
	}
	return ""
}

func (f Frame) state() (panels []panel) {
	for _, state := range f.last().State {
		panels = append(panels, panel{state.Step + ": " + state.Name + firstOf(len(state.Rows), state.Total), Listing(state.Columns, state.Rows)})
	}
	return panels
}

// why says which input has caused a retraction, and which had added the row.
func why(change insight.Change) string {
	if !change.Retracts() {
		return ""
	}
	return fmt.Sprintf("%s undoes step %d", change.Cause, change.TakesBack)
}

func (f Frame) results() (panels []panel) {
	if changes := f.last().Changes; len(changes) > 0 {
		headings, retracts := f.Columns, f.last().Events&insight.Retraction != 0
		var rows [][]string
		for _, change := range changes[:min(len(changes), panelRows)] {
			if rows = append(rows, change.Cells); retracts {
				rows[len(rows)-1] = append(append([]string{}, change.Cells...), why(change))
			}
		}
		if retracts {
			headings = append(append([]string{}, headings...), "because")
		}
		t := Listing(headings, rows)
		for i := range t.Rows {
			t.Changes, t.Rows[i].Kind = true, kindNamed(changes[i].Kind)
		}
		panels = append(panels, panel{"Changes" + firstOf(len(rows), int64(len(changes))), t})
	}
	rows, title := insight.Table(f.Frames), "Result"
	if len(rows) > panelRows {
		title, rows = fmt.Sprintf("Result (last %d of %s)", panelRows, Number(int64(len(rows)))), rows[len(rows)-panelRows:]
	}
	return append(panels, panel{title, Listing(f.Columns, rows)})
}

func kindNamed(name string) engine.ChangeKind {
	for _, kind := range []engine.ChangeKind{engine.UpdateBefore, engine.UpdateAfter, engine.Delete} {
		if kind.String() == name {
			return kind
		}
	}
	return engine.Insert
}

// Story tells what has just happened.
func (f Frame) Story(s Style) string {
	look := bold
	if f.last().Events&insight.Late != 0 {
		look = bold + ";" + red
	}
	lines := strings.Split(s.wrap(Safe(Redact(f.last().Story))), "\n")
	for i, line := range lines {
		lines[i] = s.paint(look, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

// Text implements Output. It leaves out the story.
func (f Frame) Text(s Style) string {
	return Diagram{oneLineEach(f.last().Graph, s.Width)}.tree(s) + "\n" + sideBySide(f.panels(), s)
}

// panels puts the changes first, as they are the news.
func (f Frame) panels() []panel {
	results := f.results()
	return slices.Insert(results, len(results)-1, f.state()...)
}

// oneLineEach shortens a graph's texts, so that it keeps its shape from step to step.
func oneLineEach(graph *engine.Plan, columns int) *engine.Plan {
	const widestAside, branches, narrowest = 27, 8, 77
	if columns < narrowest {
		return graph
	}
	short := &engine.Plan{Nodes: slices.Clone(Diagram{graph}.harmless().Nodes)}
	for i := range short.Nodes {
		node := &short.Nodes[i]
		node.Detail = cut(node.Detail, max(columns-widestAside-branches-width(node.Name), 1))
		for p := range node.Properties {
			node.Properties[p].Text = cut(node.Properties[p].Text, widestAside)
		}
	}
	return short
}

// sideBySide puts as many panels into a row as fit.
func sideBySide(panels []panel, s Style) string {
	const gap = 2
	var text strings.Builder
	var row []string
	used := 0
	flush := func() {
		for _, line := range row {
			text.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		row, used = nil, 0
	}
	for _, p := range panels {
		plain, painted := p.lines(Style{Width: s.Width}), p.lines(s)
		wide := max(width(plain[0]), width(plain[1]))
		if used > 0 && (s.Width == 0 || used+wide > s.Width) {
			flush()
		}
		for len(row) < len(painted) {
			row = append(row, strings.Repeat(" ", used))
		}
		for i := range row {
			if i < len(painted) {
				row[i] += painted[i] + strings.Repeat(" ", max(wide-width(plain[i]), 0)+gap)
			} else {
				row[i] += strings.Repeat(" ", wide+gap)
			}
		}
		used += wide + gap
	}
	flush()
	return text.String()
}

func (p panel) lines(s Style) []string {
	return strings.Split(s.paint(bold, Safe(p.title))+"\n"+strings.TrimSuffix(p.Text(s), "\n"), "\n")
}
