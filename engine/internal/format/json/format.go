// Package json reads and writes JSON objects as rows. The objects may be on a
// line each, spread over lines, or the elements of an array.
package json

import (
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
)

// Format is one table's kind of JSON.
type Format struct {
	// name is the value of 'format', with which the keys of its options start.
	name    string
	columns []field.Column
	// lenient drops malformed records, and reads bad values as NULL.
	lenient       bool
	failOnMissing bool
	// guessed is set for a table that nobody declared. A key that it lacks is
	// an error, since nobody chose to leave it out.
	guessed bool
	// recordsKey is set if each file is one object, with the rows in an array under this key.
	recordsKey string

	writer         field.Writer
	omitNulls      bool
	nullKeyMode    string
	nullKeyLiteral string
}

// Columns returns the table's columns.
func (f *Format) Columns() []field.Column { return f.columns }

// Preamble measures what precedes the array under the records' key.
func (f *Format) Preamble(head *format.Block) (int, error) {
	if f.recordsKey == "" {
		return 0, nil
	}
	s := scanner{data: head.Data}
	if s.peek() == '{' {
		for more := s.open('}'); more; more = s.next('}') {
			if string(s.key()) == f.recordsKey && s.peek() == '[' {
				return s.at, nil
			}
			s.skipValue()
		}
	}
	if s.at >= len(s.data) && !head.Last {
		return format.NeedMore, nil
	}
	if s.flaw != "" {
		return 0, s.malformed(head)
	}
	return 0, head.Errorf(0, 1, "this file is not an object with an array under the key %q", f.recordsKey).
		Hintf("name the key that holds the rows with read_json(..., records => 'key'), or '' for none")
}
