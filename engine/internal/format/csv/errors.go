package csv

import (
	"fmt"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/internal/diag"
)

// setting spells an option for the kind of table in hand.
func (f *Format) setting(declared, guessed string) string {
	if f.guessed {
		return "use read_csv(..., " + guessed + ")"
	}
	return "set " + declared
}

func (f *Format) ignoreErrors() string {
	return f.setting("'csv.ignore-parse-errors' = 'true'", "ignore_errors => true")
}

// malformed describes a record that breaks the grammar or has the wrong length.
func (d *decoder) malformed(record []field.Cell, found flaw) *diag.Error {
	if found != (flaw{}) {
		return d.block.Errorf(found.at, found.at+1, "%s", found.message).
			Hintf("double each quote within a quoted field, or if quotes are ordinary text, %s",
				d.setting("'csv.disable-quote-character' = 'true'", "quote => ''"))
	}
	width, first, last := len(d.columns), record[0], record[len(record)-1]
	counts := fmt.Sprintf("this record has %s, but the table has %s", plural(len(record), "field"), plural(width, "column"))
	switch {
	case len(record) > width:
		return d.block.Errorf(int(record[width].Start), int(last.End), "%s", counts).
			Hintf("quote any field that holds a %q, or to skip such records, %s", d.delimiter, d.ignoreErrors())
	case first.Start == last.End:
		return d.block.Errorf(int(first.Start), int(last.End), "this line is blank, but the table has %s", plural(width, "column")).
			Hintf("remove it, or set 'csv.allow-comments' = 'true', which skips blank lines")
	case len(record) == 1 && d.block.First && first.Start == 0 && !d.guessed:
		return d.block.Errorf(0, int(last.End), "%s", counts).
			Hintf("if %q does not separate the fields, set 'csv.field-delimiter'", d.delimiter)
	}
	return d.block.Errorf(int(last.End), int(last.End), "%s: %q is missing", counts, d.columns[len(record)].Name).
		Hintf("to read missing fields as NULL, %s", d.setting("'csv.ignore-parse-errors' = 'true'", "null_padding => true"))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// unreadable describes a field that holds no value of its column.
func (d *decoder) unreadable(bad badField) *diag.Error {
	name, cell, first := d.columns[bad.position].Name, d.rawCell(bad.position, bad.row), d.rawCell(0, bad.row)
	if cell == field.Null {
		cell = first
	}
	if bad.parser == nil && !d.columns[bad.position].Type.NotNull {
		return d.block.Errorf(int(cell.Start), int(cell.End), "this record ends before column %q", name)
	}
	if bad.parser == nil {
		return d.block.Errorf(int(cell.Start), int(cell.End), "column %q is NOT NULL, but this record has no value for it", name).
			Hintf("mend the record, or let the column be NULL")
	}
	err := d.block.Errorf(int(cell.Start), int(cell.End), "column %q: %s", name, bad.parser.Complaint(bad.text))
	switch {
	case d.guessed:
		return err.Hintf("%s", bad.parser.Remedy("read_csv", name, bad.text))
	case !utf8.Valid(bad.text):
		return err.Hintf("save the file as UTF-8, or read it with read_csv, which knows other encodings")
	case len(bad.text) == 0:
		return err.Hintf("to read empty fields as NULL, set 'csv.null-literal' = ''")
	case d.block.First && first.Start == 0 && !d.header && !startsWithDigit(bad.text):
		return err.Hintf("if this line is a header, set 'csv.ignore-first-line' = 'true'")
	}
	return err.Hintf("mend the field or the column's type, or to read such fields as NULL, %s", d.ignoreErrors())
}

func startsWithDigit(text []byte) bool { return text[0]-'0' <= 9 }
