package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runnel/runnel/engine"
)

// csvEncoder leaves NULL empty and quotes the empty string, to keep them apart.
type csvEncoder struct {
	out                     *bytes.Buffer
	columns                 []engine.Column
	changes, forSpreadsheet bool
	field                   []byte
}

func newCSVEncoder(out *bytes.Buffer, columns []engine.Column, changes, forSpreadsheet bool) *csvEncoder {
	e := &csvEncoder{out: out, columns: columns, changes: changes, forSpreadsheet: forSpreadsheet}
	if changes {
		out.WriteString("op,")
	}
	for i, column := range columns {
		if i > 0 {
			out.WriteByte(',')
		}
		e.write([]byte(column.Name), false)
	}
	out.WriteByte('\n')
	return e
}

func (e *csvEncoder) rows(rows []engine.Row) {
	for _, row := range rows {
		if e.changes {
			e.field = append(e.field[:0], row.Kind().String()...)
			e.write(e.field, false)
			e.out.WriteByte(',')
		}
		if !e.changes && isAllNull(row) {
			e.out.WriteString(`""`) // readers skip a blank row
		}
		for i := range row.Len() {
			if i > 0 {
				e.out.WriteByte(',')
			}
			if !row.IsNull(i) {
				e.field = row.AppendText(e.field[:0], i)
				e.write(e.field, e.columns[i].Numeric)
			}
		}
		e.out.WriteByte('\n')
	}
}

func isAllNull(row engine.Row) bool {
	for i := range row.Len() {
		if !row.IsNull(i) {
			return false
		}
	}
	return true
}

func (e *csvEncoder) write(field []byte, numeric bool) {
	needQuotes := ",\"\r\n"
	if e.forSpreadsheet {
		needQuotes = ",\"\r\n;\t" // a spreadsheet may split at these too
		if isNumber := numeric && string(field) != "-Infinity"; !isNumber && looksLikeFormula(field) {
			field = append([]byte{'\''}, field...)
		}
	}
	if len(field) > 0 && !bytes.ContainsAny(field, needQuotes) {
		e.out.Write(field)
		return
	}
	e.out.WriteByte('"')
	e.out.Write(bytes.ReplaceAll(field, []byte(`"`), []byte(`""`)))
	e.out.WriteByte('"')
}

// looksLikeFormula allows for spreadsheets that skip blanks, or that take the
// full-width signs too.
func looksLikeFormula(text []byte) bool {
	first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

func (*csvEncoder) end() {}
