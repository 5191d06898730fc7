// Package csv reads and writes delimited text.
//
// A block is read in two steps: its fields are located, and then the wanted
// columns are converted one after another. Most blocks are located from bitmaps
// (index.go). The rest go through the scanner, which defines the grammar.
package csv

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
)

// dialect is the grammar of a file.
type dialect struct {
	delimiter byte
	// quote and escape are 0 if there is none.
	quote, escape byte
	// comments skips lines that start with #, and with them blank lines and indents.
	comments bool
	// padded skips spaces before a field.
	padded bool
}

// Format is one table's kind of CSV.
type Format struct {
	dialect
	columns        []field.Column
	arraySeparator string
	nullLiteral    string
	hasNullLiteral bool
	// lenient drops malformed records, and reads bad fields as NULL.
	lenient bool

	skipLines int
	header    bool
	// names is the header that every file must have. Nil accepts any.
	names []string

	// guessed is set for a table that nobody declared: blank rows are skipped,
	// and empty fields are NULL unless they are quoted text.
	guessed bool
	// sheet is set if each bare field with a point is a real number.
	sheet bool
	// padRows reads the fields that a short record lacks as NULL.
	padRows bool

	writer field.Writer
}

// Preamble measures the title lines and the header.
func (f *Format) Preamble(head *format.Block) (int, error) {
	if f.skipLines == 0 && !f.header {
		return 0, nil
	}
	s := scanner{dialect: f.dialect, data: head.Data}
	for i := 0; i < f.skipLines && s.more(); i++ {
		s.skipLine()
	}
	var cells []field.Cell
	for f.header && len(cells) == 0 && s.more() {
		if cells, _ = s.record(cells); f.guessed && s.extent(cells) == 0 {
			cells = cells[:0]
		}
	}
	if !head.Last && (s.at >= len(s.data) || s.ranOut) {
		return format.NeedMore, nil
	}
	if f.names != nil && len(cells) > 0 {
		if names := s.names(cells); !slices.EqualFunc(names, f.names, strings.EqualFold) {
			return 0, head.Errorf(int(cells[0].Start), int(cells[len(cells)-1].End), "this header differs from that of the first file, which has %s",
				format.Quote(strings.Join(f.names, ", "))).Hintf("read files with different columns as separate tables")
		}
	}
	return s.at, nil
}
