package render

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/runnel/runnel/engine"
)

// rowsForWidths is how many rows decide the widths of a box that is written as
// it comes. A later value that is wider pushes the bars aside; none is cut.
const rowsForWidths = 10_000

type boxEncoder struct {
	out   *bytes.Buffer
	style Style
	// eager lays the box out at the first rows, since more may be slow to come.
	eager bool
	held  Table
	grid  *grid
}

func (e *boxEncoder) rows(rows []engine.Row) {
	for _, row := range rows {
		e.held.Rows = append(e.held.Rows, RowOf(row))
	}
	if e.grid != nil || e.eager || len(e.held.Rows) >= rowsForWidths {
		e.release(false)
	}
}

func (e *boxEncoder) end() { e.release(true) }

func (e *boxEncoder) release(last bool) {
	var text strings.Builder
	if e.grid == nil {
		e.grid = newGrid(&e.held, e.style)
		e.grid.writeHead(&text)
	}
	for _, row := range e.held.Rows {
		e.grid.writeRow(&text, row)
	}
	if e.held.Rows = e.held.Rows[:0]; last {
		e.grid.writeRule(&text, "└", "┴", "┘")
	}
	e.out.WriteString(text.String())
}

type jsonEncoder struct {
	out     *bytes.Buffer
	changes bool
}

func (e jsonEncoder) rows(rows []engine.Row) {
	for _, row := range rows {
		object, _ := row.MarshalJSON() // every value has a form
		if e.changes {
			e.out.WriteString(`{"op":"` + row.Kind().String() + `","row":`)
			object = append(object, '}')
		}
		e.out.Write(append(object, '\n'))
	}
}

func (jsonEncoder) end() {}

type markdownEncoder struct {
	out     *bytes.Buffer
	changes bool
}

func newMarkdownEncoder(out *bytes.Buffer, columns []engine.Column, changes bool) markdownEncoder {
	var names, rules []string
	if changes {
		names, rules = []string{"op"}, []string{"---"}
	}
	for _, column := range columns {
		rule := "---"
		if column.Numeric {
			rule = "---:"
		}
		names, rules = append(names, markdownText(column.Name)), append(rules, rule)
	}
	e := markdownEncoder{out, changes}
	e.line(names)
	e.line(rules)
	return e
}

func (e markdownEncoder) rows(rows []engine.Row) {
	for _, row := range rows {
		var cells []string
		if e.changes {
			cells = append(cells, row.Kind().String())
		}
		for i := range row.Len() {
			if row.IsNull(i) {
				cells = append(cells, "*NULL*")
			} else {
				cells = append(cells, markdownText(row.Text(i)))
			}
		}
		e.line(cells)
	}
}

func (e markdownEncoder) line(cells []string) {
	e.out.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

// end leaves a blank line, without which the next table would join this one.
func (e markdownEncoder) end() { e.out.WriteByte('\n') }

func markdownText(text string) string {
	var escaped strings.Builder
	for _, r := range Safe(text) {
		if strings.ContainsRune("\\`*_[]<>&|~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

type transcriptEncoder struct {
	out  *bytes.Buffer
	line struct {
		Columns []string    `json:"columns"`
		Types   []string    `json:"types"`
		Rows    [][]*string `json:"rows"`
	}
}

func newTranscriptEncoder(out *bytes.Buffer, columns []engine.Column) *transcriptEncoder {
	e := &transcriptEncoder{out: out}
	e.line.Rows = [][]*string{}
	for _, column := range columns {
		e.line.Columns, e.line.Types = append(e.line.Columns, column.Name), append(e.line.Types, column.Type)
	}
	return e
}

func (e *transcriptEncoder) rows(rows []engine.Row) {
	for _, row := range rows {
		values := append(make([]*string, 0, row.Len()+1), new(row.Kind().String()))
		for i := range row.Len() {
			var value *string
			if !row.IsNull(i) {
				value = new(row.Text(i))
			}
			values = append(values, value)
		}
		e.line.Rows = append(e.line.Rows, values)
	}
}

func (e *transcriptEncoder) end() {
	lines := json.NewEncoder(e.out)
	lines.SetEscapeHTML(false)
	_ = lines.Encode(e.line) // strings always encode
}
