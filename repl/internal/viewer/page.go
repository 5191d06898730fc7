package viewer

import (
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// page is a list of entries that covers the table: a row's detail, or the keys.
type page struct {
	title   string
	entries []entry
	top     int
}

// entry's name and note are safe for a terminal; its text is not yet.
type entry struct {
	name, note, text string
	look             tty.Look
}

func (m *model) detailPage(row engine.Row) *page {
	p := &page{title: "row"}
	if m.changelog {
		p.title = "change " + row.Kind().String()
	}
	for c, column := range m.columns {
		e := entry{name: render.Safe(column.Name), note: render.Safe(column.Type), text: row.Text(c)}
		if row.IsNull(c) {
			e.look = tty.Faint
		}
		p.entries = append(p.entries, e)
	}
	return p
}

func helpPage() *page {
	return &page{title: "keys", entries: []entry{
		{name: "↑ ↓", note: "k j", text: "Select a row. Going up pauses rows that stream past."},
		{name: "PgUp PgDn", note: "Ctrl-B Ctrl-F", text: "Move by a screen."},
		{name: "Home End", note: "g G", text: "Go to the first or the last row."},
		{name: "← →", note: "h l", text: "Select a column; 0 is the first and $ the last."},
		{name: "Space", note: "p", text: "Pause or resume the picture. The query goes on."},
		{name: "Tab", note: "c", text: "Switch between the table and its changelog."},
		{name: "s", text: "Sort by the column: up, down, or not at all."},
		{name: "/", text: "Show only the rows that hold a text; Esc shows all."},
		{name: "Enter", text: "Show the row's values in full."},
		{name: "w", text: "Save the rows, as they are sorted and searched."},
		{name: "q", note: "Esc Ctrl-C", text: "Leave. Ctrl-C also skips the rest of the cell."},
	}}
}

func (m *model) pressInPage(key string) {
	if step, ok := m.verticalStep(key, len(m.page.lines(m.painter, m.width))); ok {
		m.page.top = max(m.page.top+step, 0)
	} else if key == "esc" || key == "q" || key == "enter" || key == "?" {
		m.page = nil
	}
}

func (p *page) lines(painter tty.Painter, width int) (lines []string) {
	var nameWidth, noteWidth int
	for _, e := range p.entries {
		nameWidth, noteWidth = max(nameWidth, tty.Width(e.name)), max(noteWidth, tty.Width(e.note))
	}
	nameWidth, noteWidth = min(nameWidth, width/3), min(noteWidth, width/4)
	for _, e := range p.entries {
		label := " " + painter.Paint(tty.Bold, tty.Pad(e.name, nameWidth)) + "  " + painter.Paint(tty.Faint, tty.Pad(e.note, noteWidth)) + "  "
		blank := strings.Repeat(" ", tty.Width(label))
		for line := range strings.SplitSeq(e.text, "\n") {
			for _, part := range tty.Wrap(render.Safe(line), width-len(blank)-1) {
				lines, label = append(lines, label+painter.Paint(e.look, part)), blank
			}
		}
	}
	return lines
}

// draw returns at most height lines.
func (p *page) draw(painter tty.Painter, width, height int) []string {
	lines, room := p.lines(painter, width), max(height-2, 1)
	p.top = max(min(p.top, len(lines)-room), 0)
	title := p.title
	if p.top+room < len(lines) {
		title += " (more below)"
	}
	head := []string{" " + painter.Paint(tty.Bold, title), painter.Paint(tty.Faint, strings.Repeat("─", width))}
	return append(head, lines[p.top:min(p.top+room, len(lines))]...)
}
