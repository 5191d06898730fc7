package editor

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl/internal/tty"
)

// highlightLimit is the size of text beyond which colours would slow typing.
const highlightLimit = 32 << 10

func lookOf(class string) tty.Look {
	switch class {
	case "keyword":
		return tty.Bold.With(tty.Blue)
	case "string":
		return tty.Green
	case "number", "parameter":
		return tty.Magenta
	case "comment":
		return tty.Faint
	case "command":
		return tty.Bold.With(tty.Magenta)
	case "function":
		return tty.Cyan
	case "type":
		return tty.Yellow
	default:
		return tty.Plain
	}
}

// shown returns the form in which a line, or a part of one, is drawn.
func shown(text string) string { return render.Safe(strings.ReplaceAll(text, "\t", indent)) }

// layout breaks text into painted rows.
type layout struct {
	// first and more are the prompts.
	first, more string
	painter     tty.Painter
	// width is 0 if rows are left for the terminal to wrap.
	width  int
	tokens []interp.Token // those that do not end before the text laid out so far

	tty.Frame
	row    strings.Builder
	column int
	// run is the row's last text, which is not yet painted in look.
	run  strings.Builder
	look tty.Look
}

func (e *Editor) newLayout(width int) *layout {
	l := &layout{painter: e.terminal.Painter, width: width}
	l.first, l.more = e.prompts()
	if l.painter.Color && len(e.text) <= highlightLimit {
		l.tokens = interp.Highlight(e.text, false)
	}
	return l
}

// lines lays out the whole lines between two positions.
func (l *layout) lines(b buffer, start, end int) {
	for line := range strings.SplitSeq(b.text[start:end], "\n") {
		if start == 0 {
			l.put(tty.Bold.With(tty.Green), l.first, len(l.first))
		} else {
			l.put(tty.Faint, l.more, len(l.more))
		}
		for state := -1; line != ""; {
			var character string
			character, line, _, state = uniseg.FirstGraphemeClusterInString(line, state)
			l.character(character, start, b.cursor)
			start += len(character)
		}
		if start == b.cursor {
			l.Row, l.Column = len(l.Rows), l.column
		}
		l.endRow()
		start++
	}
}

func (l *layout) character(character string, at, cursor int) {
	text := shown(character)
	width := uniseg.StringWidth(text)
	if l.width > 0 && l.column+width > l.width && l.column > 0 {
		l.endRow()
	}
	if at <= cursor && cursor < at+len(character) {
		l.Row, l.Column = len(l.Rows), l.column
	}
	for len(l.tokens) > 0 && l.tokens[0].End <= at {
		l.tokens = l.tokens[1:]
	}
	look := tty.Plain
	if len(l.tokens) > 0 && l.tokens[0].Start <= at {
		look = lookOf(l.tokens[0].Class)
	}
	l.put(look, text, width)
}

func (l *layout) put(look tty.Look, text string, width int) {
	if look != l.look {
		l.endRun()
	}
	l.run.WriteString(text)
	l.look, l.column = look, l.column+width
}

func (l *layout) endRun() {
	l.row.WriteString(l.painter.Paint(l.look, l.run.String()))
	l.run.Reset()
}

func (l *layout) endRow() {
	l.endRun()
	l.Rows, l.column = append(l.Rows, l.row.String()), 0
	l.row.Reset()
}

// transcript returns the draft as it stays on the screen.
func (e *Editor) transcript() string {
	l := e.newLayout(0)
	l.lines(e.buffer, 0, len(strings.TrimRight(e.text, " \t\n")))
	return strings.Join(l.Rows, "\n")
}

// frame draws as much of the draft as fits, and what goes below it.
func (e *Editor) frame(width, height int) tty.Frame {
	width = max(width-1, 1) // the last column is the cursor's
	start, end := e.lineStart(e.cursor), e.lineEnd(e.cursor)
	for range height {
		start, end = e.lineStart(max(start-1, 0)), e.lineEnd(min(end+1, len(e.text)))
	}
	l := e.newLayout(width)
	l.lines(e.buffer, start, end)
	below := e.below(l.Column, width, height-min(len(l.Rows), (height+2)/3))

	// Lines before start count as a row each, so that top keeps its meaning.
	skipped, room := strings.Count(e.text[:start], "\n"), max(height-len(below), 1)
	top := max(min(e.top-skipped, l.Row, len(l.Rows)-room), l.Row-room+1, 0)
	e.top = top + skipped
	rows := l.Rows[top:min(top+room, len(l.Rows))]
	frame := tty.Frame{Rows: append(rows, below...), Row: l.Row - top, Column: l.Column}
	if e.search != nil && len(below) > 0 {
		frame.Row, frame.Column = len(rows), tty.Width(below[0])
	}
	return frame
}

// below draws the search, the menu or help, in at most height rows.
func (e *Editor) below(cursorColumn, width, height int) (rows []string) {
	switch {
	case e.search != nil:
		rows = []string{e.search.row(e.terminal.Painter, width)}
	case e.menu != nil:
		rows = e.menu.rows(e.terminal.Painter, cursorColumn-tty.Width(shown(e.text[e.menu.start:e.cursor])), width, height)
	case e.help != "":
		for line := range strings.SplitSeq(strings.TrimRight(e.help, "\n"), "\n") {
			for _, row := range tty.Wrap(shown(line), width-2) {
				rows = append(rows, e.terminal.Paint(tty.Faint, "│ ")+row)
			}
		}
		if len(rows) > height && height > 0 {
			rows[height-1] = e.terminal.Paint(tty.Faint, tty.Cut("│ … %help shows the rest", width))
		}
	case e.lacksOnlySemicolon():
		rows = []string{e.terminal.Paint(tty.Faint, tty.Cut("│ go on, or run it with ; or another Enter", width))}
	}
	return rows[:min(len(rows), height)]
}

// lacksOnlySemicolon reports whether Enter has started a line where its user may have expected a result.
func (e *Editor) lacksOnlySemicolon() bool {
	return e.lastKey == "enter" && e.cursor == len(e.text) && strings.Count(e.text, "\n") == 1 &&
		interp.NeedsMore(e.text, false) && !interp.NeedsMore(e.text+";", false)
}
