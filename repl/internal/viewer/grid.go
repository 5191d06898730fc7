package viewer

import (
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

const (
	// headHeight is the lines of the names, the types and the rule below them.
	headHeight = 3
	// gap is what a column takes beside its text: a bar and two spaces.
	gap       = 3
	kindWidth = len("+I")
	// textWidth bounds a column of text, unless the window has room to spare.
	textWidth = 32
	// sliver is the least of a column of text that is worth showing at the edge.
	sliver = 8
)

// cell is safe text and its look.
type cell struct {
	text string
	look tty.Look
}

// grid is the part of the table that is on the screen.
type grid struct {
	*model
	// cells has every column of each row on the screen.
	cells [][]cell
	// shown is the widths of the columns on the screen, from left on.
	shown []int
}

// layOut scrolls until the selection is on the screen.
func (m *model) layOut() grid {
	height := m.bodyHeight()
	m.top = max(min(m.top, m.row, len(m.rows)-height), m.row-height+1, 0)
	g := grid{model: m}
	for c, column := range m.columns {
		m.widths[c] = max(m.widths[c], tty.Width(m.heading(c)), tty.Width(render.Safe(column.Type)))
	}
	for _, row := range m.rows[m.top:min(m.top+height, len(m.rows))] {
		cells := make([]cell, len(m.columns))
		for c := range cells {
			cells[c] = m.cellOf(row, c)
			m.widths[c] = max(m.widths[c], tty.Width(tty.Cut(cells[c].text, m.width)))
		}
		g.cells = append(g.cells, cells)
	}
	m.left = min(m.left, m.column)
	for m.left > 0 && m.left-1+len(m.fit(m.left-1, false)) == len(m.columns) {
		m.left-- // the window has grown
	}
	for m.left+len(m.fit(m.left, false)) <= m.column {
		m.left++
	}
	g.shown = m.fit(m.left, true)
	return g
}

func (m *model) heading(column int) string {
	name := render.Safe(m.columns[column].Name)
	switch m.order {
	case order{column, ascending}:
		return name + " ↑"
	case order{column, descending}:
		return name + " ↓"
	default:
		return name
	}
}

func (m *model) cellOf(row engine.Row, column int) cell {
	text, look := row.Text(column), tty.Plain
	if m.search != "" && strings.Contains(strings.ToLower(text), strings.ToLower(m.search)) {
		look = tty.Bold.With(tty.Yellow)
	} else if row.IsNull(column) {
		look = tty.Faint
	}
	return cell{render.Safe(text), look}
}

// fit returns the widths of the columns that fit, from left on. A number is cut
// only if it is wider than the window, since it would read as another number.
func (m *model) fit(left int, withSliver bool) (widths []int) {
	room := m.width + 1 // the last column has no bar
	if m.changelog {
		room -= kindWidth + gap
	}
	for c := left; c < len(m.columns); c++ {
		width, numeric := m.widths[c], m.columns[c].Numeric
		if !numeric {
			width = min(width, textWidth)
		}
		if width+gap > room {
			if c == left || withSliver && !numeric && room-gap >= sliver {
				return append(widths, max(room-gap, 1))
			}
			return widths
		}
		widths, room = append(widths, width), room-width-gap
	}
	for i := range widths {
		more := min(m.widths[left+i]-widths[i], room)
		widths[i], room = widths[i]+more, room-more
	}
	return widths
}

func (g grid) draw() []string {
	names, types := make([]cell, len(g.columns)), make([]cell, len(g.columns))
	for c, column := range g.columns {
		names[c], types[c] = cell{g.heading(c), tty.Bold}, cell{render.Safe(column.Type), tty.Faint}
	}
	names[g.column].look = tty.Bold.With(tty.Cyan).With(tty.Reverse)
	lines := []string{g.line(cell{"op", tty.Bold}, names, false), g.line(cell{"  ", tty.Plain}, types, false), g.rule()}
	for i, cells := range g.cells {
		kind := g.rows[g.top+i].Kind()
		look := tty.Green
		if kind.Retracts() {
			look = tty.Red
		}
		lines = append(lines, g.line(cell{kind.String(), look}, cells, g.top+i == g.row))
	}
	return lines
}

func (g grid) line(kind cell, cells []cell, selected bool) string {
	paint := g.painter.Paint
	if selected {
		paint = func(_ tty.Look, text string) string { return g.painter.Paint(tty.Reverse, text) }
	}
	var parts []string
	if g.changelog {
		parts = append(parts, paint(kind.look, " "+kind.text+" "))
	}
	for i, width := range g.shown {
		c := cells[g.left+i]
		if g.columns[g.left+i].Numeric {
			c.text = strings.Repeat(" ", max(width-tty.Width(c.text), 0)) + c.text
		}
		parts = append(parts, paint(c.look, " "+tty.Pad(c.text, width)+" "))
	}
	return strings.Join(parts, paint(tty.Faint, "│"))
}

func (g grid) rule() string {
	var parts []string
	if g.changelog {
		parts = append(parts, strings.Repeat("─", kindWidth+2))
	}
	for _, width := range g.shown {
		parts = append(parts, strings.Repeat("─", width+2))
	}
	rule := strings.Join(parts, "┼")
	return g.painter.Paint(tty.Faint, rule+strings.Repeat("─", max(g.width-tty.Width(rule), 0)))
}
