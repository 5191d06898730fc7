package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/insight"
)

// Trace is a stretch of a stepper's frames: those from one on, of all up to the last.
type Trace struct {
	Frame
	From   int
	Footer Footer
}

// Text implements Output. It tells each step with the state that it has changed, and
// then draws the job after the last.
func (t Trace) Text(s Style) string {
	const margin = "      "
	var text strings.Builder
	narrower := Style{Width: max(s.Width-len(margin), 0), Color: s.Color}
	for at := t.From; at < len(t.Frames); at++ {
		lines := []string{strings.TrimSuffix(Frame{Frames: t.Frames[:at+1]}.Story(narrower), "\n")}
		for _, line := range t.details(at) {
			lines = append(lines, s.paint(faint, narrower.wrap(Safe(line))))
		}
		fmt.Fprintf(&text, "%4d  %s\n", at, strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n"+margin))
	}
	return text.String() + "\n" + t.Frame.Text(s) + t.Footer.Text(s)
}

func tuple(cells []string) string { return "(" + strings.Join(cells, ", ") + ")" }

func (t Trace) details(at int) (lines []string) {
	frame := t.Frames[at]
	for _, state := range frame.State {
		if at == 0 || !slices.Contains(t.Frames[at-1].State, state) {
			rows := make([]string, len(state.Rows))
			for i, row := range state.Rows {
				rows[i] = tuple(row)
			}
			name := state.Name + " " + tuple(state.Columns) + firstOf(len(rows), state.Total)
			if slices.ContainsFunc(frame.State, func(other *insight.State) bool { return other.Step != state.Step }) {
				name = state.Step + ", " + name
			}
			lines = append(lines, name+": "+strings.Join(rows, " "))
		}
	}
	for _, change := range frame.Changes {
		lines = append(lines, strings.TrimSuffix(change.Kind+" "+tuple(change.Cells)+": "+why(change), ": "))
	}
	return lines
}

// TraceOf returns the frames of a walk from one on, up to where it is.
func TraceOf(walk *insight.Walk, from int) Trace {
	t := Trace{Frame: Frame{Frames: walk.Frames()[:walk.At+1], Columns: walk.Columns()}, From: from, Footer: Footer{fmt.Sprint("the job is at step ", walk.At)}}
	if watermark := walk.Frame().Watermark; watermark != "" && walk.Frame().Events&insight.End == 0 {
		t.Footer = append(t.Footer, "watermark "+watermark)
	}
	if walk.Frame().Events&insight.End != 0 {
		t.Footer = append(t.Footer, "the end")
	}
	return t
}
