package render

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine"
)

// Text draws the table in a box. If that is too wide, it shortens the widest
// columns, and then leaves out the last ones.
func (t *Table) Text(s Style) string {
	if parts := t.folded(s); parts != nil {
		var text strings.Builder
		for _, part := range parts {
			text.WriteString(part.Text(s))
		}
		return text.String() + t.Footer.Text(s)
	}
	g := newGrid(t, s)
	var text strings.Builder
	g.writeHead(&text)
	for _, row := range t.Rows {
		for _, line := range g.linesOf(row) {
			g.writeRow(&text, line)
		}
	}
	g.writeRule(&text, "└", "┴", "┘")
	footer := t.Footer
	if hidden := len(t.Columns) - len(g.columns); hidden > 0 {
		footer = slices.Insert(slices.Clone(footer), min(1, len(footer)), Count(int64(hidden), "more column")+" not shown")
	}
	return text.String() + footer.Text(s)
}

// Fits reports whether Text shows every column and value whole.
func (t *Table) Fits(s Style) bool {
	whole := newGrid(t, Style{})
	return s.Width == 0 || whole.total(whole.widths) <= s.Width || t.folded(s) != nil
}

// folded divides the columns among tables that fit, each of which starts with the first
// column. It returns nil if the table is better drawn as one.
func (t *Table) folded(s Style) (parts []*Table) {
	const mostLines, boxLines = 40, 5
	if !t.Folds || t.Truncated || len(newGrid(t, s).columns) == len(t.Columns) {
		return nil
	}
	for first := 1; first < len(t.Columns); {
		end := first
		for end < len(t.Columns) && t.part(first, end+1).Fits(s) {
			end++
		}
		if end == first || (len(parts)+1)*(len(t.Rows)+boxLines) > mostLines {
			return nil
		}
		parts, first = append(parts, t.part(first, end)), end
	}
	return parts
}

// part returns the first column, and a range of the others.
func (t *Table) part(first, end int) *Table {
	part := &Table{Columns: slices.Concat(t.Columns[:1], t.Columns[first:end]), Changes: t.Changes}
	for _, row := range t.Rows {
		part.Rows = append(part.Rows, Row{Kind: row.Kind, Cells: slices.Concat(row.Cells[:1], row.Cells[first:end])})
	}
	return part
}

// grid is the layout of a table's box.
type grid struct {
	style   Style
	columns []engine.Column
	widths  []int
	changes bool
}

const (
	// narrowest is the width below which a column is not worth showing.
	narrowest = 12
	// frame is what a column takes beside its text: a bar and two spaces.
	frame     = 3
	kindWidth = len("+I")
)

func newGrid(t *Table, s Style) *grid {
	g := &grid{style: s, columns: t.Columns, changes: t.Changes, widths: make([]int, len(t.Columns))}
	least := make([]int, len(t.Columns))
	for c, column := range t.Columns {
		for _, row := range t.Rows {
			g.widths[c] = max(g.widths[c], width(Safe(row.Cells[c].Text)))
		}
		// A number that is cut would read as another number.
		if least[c] = narrowest; column.Numeric {
			least[c] = max(narrowest, g.widths[c])
		}
		g.widths[c] = max(g.widths[c], width(Safe(column.Name)), width(Safe(column.Type)))
		least[c] = min(least[c], g.widths[c])
	}
	if s.Width > 0 {
		g.fit(least)
	}
	return g
}

func (g *grid) fit(least []int) {
	for len(least) > 1 && g.total(least) > g.style.Width {
		least = least[:len(least)-1]
	}
	g.columns, g.widths = g.columns[:len(least)], g.widths[:len(least)]
	for c := range g.widths {
		g.widths[c] = min(g.widths[c], max(g.style.Width, least[c]))
	}
	for g.total(g.widths) > g.style.Width {
		widest := -1
		for c, w := range g.widths {
			if w > least[c] && (widest < 0 || w > g.widths[widest]) {
				widest = c
			}
		}
		if widest < 0 {
			return
		}
		g.widths[widest]--
	}
}

func (g *grid) total(widths []int) int {
	total := 1
	if g.changes {
		total += kindWidth + frame
	}
	for _, w := range widths {
		total += w + frame
	}
	return total
}

func (g *grid) writeHead(text *strings.Builder) {
	g.writeRule(text, "┌", "┬", "┐")
	g.writeLine(text, g.style.paint(bold, "op"), func(c int) (string, string) { return g.columns[c].Name, bold })
	if !g.isListing() {
		g.writeLine(text, "  ", func(c int) (string, string) { return g.columns[c].Type, faint })
	}
	g.writeRule(text, "├", "┼", "┤")
}

func (g *grid) isListing() bool {
	return !slices.ContainsFunc(g.columns, func(c engine.Column) bool { return c.Type != "" })
}

// linesOf lets a list in the last column of a listing go on in further lines, since no
// viewer would show its end.
func (g *grid) linesOf(row Row) []Row {
	last := len(g.columns) - 1
	if !g.isListing() || g.changes || g.style.Width == 0 || last < 0 {
		return []Row{row}
	}
	lines := []Row{{Cells: append(slices.Clone(row.Cells[:last]), Cell{})}}
	for _, item := range strings.SplitAfter(row.Cells[last].Text, ", ") {
		if text := lines[len(lines)-1].Cells[last].Text; text != "" && width(Safe(strings.TrimSpace(text+item))) > g.widths[last] {
			lines[len(lines)-1].Cells[last].Text = strings.TrimSpace(text)
			lines = append(lines, Row{Cells: make([]Cell, last+1)})
		}
		lines[len(lines)-1].Cells[last].Text += item
	}
	return lines
}

func (g *grid) writeRow(text *strings.Builder, row Row) {
	look := green
	if row.Kind.Retracts() {
		look = red
	}
	g.writeLine(text, g.style.paint(look, row.Kind.String()), func(c int) (string, string) {
		if row.Cells[c].Null {
			return row.Cells[c].Text, faint
		}
		return row.Cells[c].Text, ""
	})
}

func (g *grid) writeLine(text *strings.Builder, kind string, cell func(column int) (value, look string)) {
	bar := g.style.paint(faint, "│")
	if g.changes {
		text.WriteString(bar + " " + kind + " ")
	}
	for c, column := range g.columns {
		value, look := cell(c)
		if value = Safe(value); g.style.Width > 0 {
			value = cut(value, g.widths[c])
		}
		padding := strings.Repeat(" ", max(g.widths[c]-width(value), 0))
		if value = g.style.paint(look, value); column.Numeric {
			value, padding = padding, value
		}
		text.WriteString(bar + " " + value + padding + " ")
	}
	text.WriteString(bar + "\n")
}

func (g *grid) writeRule(text *strings.Builder, left, middle, right string) {
	var parts []string
	if g.changes {
		parts = append(parts, strings.Repeat("─", kindWidth+2))
	}
	for _, w := range g.widths {
		parts = append(parts, strings.Repeat("─", w+2))
	}
	text.WriteString(g.style.paint(faint, left+strings.Join(parts, middle)+right) + "\n")
}
