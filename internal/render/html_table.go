package render

import (
	"slices"
	"strconv"

	"github.com/runnel/runnel/engine"
)

const (
	cssCell = "padding:3px 10px;vertical-align:top;"
	// widestHTMLCell keeps one huge value from swamping a notebook.
	widestHTMLCell = 1000
	// widestUnwrapped is the width up to which a value stays on one line.
	widestUnwrapped = 40
)

func (t *Table) writeHTML(p *page) {
	p.within("div", "max-height:440px;overflow:auto", func() { t.writeGrid(p) })
	t.Footer.writeHTML(p)
}

func (t *Table) writeGrid(p *page) {
	p.within("table", "border-collapse:collapse;margin:0;font-size:13px", func() {
		p.within("thead", "border-bottom:1px solid "+cssNeutral, func() {
			p.within("tr", "", func() { t.writeHeadings(p) })
		})
		p.within("tbody", "", func() {
			for _, row := range t.Rows {
				p.within("tr", "", func() { t.writeCells(p, row) })
			}
		})
	})
}

func alignment(column engine.Column) string {
	if column.Numeric {
		return "text-align:right;"
	}
	return "text-align:left;"
}

func (t *Table) writeHeadings(p *page) {
	if t.Changes {
		p.element("th", cssCell+"text-align:left", "op")
	}
	for _, column := range t.Columns {
		p.within("th", cssCell+alignment(column)+"white-space:pre", func() {
			p.element("div", "", Safe(column.Name))
			if column.Type != "" {
				p.element("div", cssFaint+"font-size:10px;font-weight:normal", cut(Safe(column.Type), widestUnwrapped))
			}
		})
	}
}

func (t *Table) writeCells(p *page, row Row) {
	if t.Changes {
		p.element("td", cssCell+cssMono+"font-weight:bold;text-align:left;"+changeLook(row.Kind), row.Kind.String())
	}
	for c, cell := range row.Cells {
		text, style := cut(Safe(cell.Text), widestHTMLCell), cssCell+alignment(t.Columns[c])
		if width(text) <= widestUnwrapped {
			style += "white-space:pre;"
		} else {
			style += "white-space:pre-wrap;min-width:20em;word-break:break-word;"
		}
		if cell.Null {
			style += cssFaint + "font-style:italic"
		} else if t.Changes && row.Kind.Retracts() {
			style += cssFaint
		}
		p.element("td", style, text)
	}
}

func changeLook(kind engine.ChangeKind) string {
	switch kind {
	case engine.Insert:
		return "color:#2e9e55;background-color:rgba(46,158,85,0.14)"
	case engine.UpdateAfter:
		return "color:#3d85d8;background-color:rgba(61,133,216,0.14)"
	case engine.UpdateBefore:
		return "color:#d0761c;background-color:rgba(208,118,28,0.14)"
	default:
		return "color:#dd4b4b;background-color:rgba(221,75,75,0.14)"
	}
}

// TableAndChanges is the table of an updating query, beside the newest of the
// changes that made it.
type TableAndChanges struct{ Table, Changes *Table }

// NewestChanges returns the newest limit changes of the query.
func (l *Live) NewestChanges(limit int) *Table {
	rows, total := l.Changes()
	t := &Table{Columns: l.Columns(), Changes: true, Footer: Footer{Count(total, "change")}}
	for _, row := range rows[max(len(rows)-limit, 0):] {
		t.Rows = append(t.Rows, RowOf(row))
	}
	if t.Truncated = int64(len(t.Rows)) < total; t.Truncated {
		t.Footer[0] = "last " + strconv.Itoa(len(t.Rows)) + " of " + t.Footer[0]
	}
	return t
}

// Text implements Output.
func (both TableAndChanges) Text(s Style) string { return both.Table.Text(s) + both.Changes.Text(s) }

// writeHTML puts the footers below both, or their changing length would move
// the second table about. Neither scrolls by itself, since each redrawing would
// send it back to the top.
func (both TableAndChanges) writeHTML(p *page) {
	for _, t := range []*Table{both.Table, both.Changes} {
		p.within("div", "display:inline-block;vertical-align:top;margin:0 32px 4px 0", func() { t.writeGrid(p) })
	}
	state := min(2, len(both.Table.Footer)) // the state and the number of rows
	slices.Concat(both.Table.Footer[:state], both.Changes.Footer, both.Table.Footer[state:]).writeHTML(p)
}
