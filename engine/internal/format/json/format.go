// Package json reads and writes JSON objects as rows. The objects may be on a
// line each, spread over lines, or the elements of an array.
package json

import (
	"bytes"
	"math/bits"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/bitmap"
	"github.com/runnel/runnel/engine/internal/format/field"
)

// Format is one table's kind of JSON.
type Format struct {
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

// Cut measures the records that surely end within data. A block starts with a
// comma exactly if it starts within an array of records.
func (f *Format) Cut(data []byte) int {
	s := scanner{data: data}
	if s.peek() == ',' || s.atArrayOfRecords() {
		if n := cutElements(data); n > 0 || f.recordsKey != "" {
			return n
		}
	}
	if f.recordsKey != "" {
		return 0
	}
	return cutLines(data)
}

// cutLines finds the last line that starts an object where no value is due.
func cutLines(data []byte) int {
	for end := len(data); ; {
		end = bytes.LastIndexAny(data[:end], "\r\n")
		if end < 0 {
			return 0
		}
		s, next := scanner{data: data, at: end}, end+1
		for end > 0 && isSpace(data[end-1]) {
			end--
		}
		if s.peek() == '{' && (end == 0 || data[end-1] != '[' && data[end-1] != ',' && data[end-1] != ':') {
			return next
		}
	}
}

// cutElements finds the last object of an array that a comma follows. It counts
// the braces that are outside strings.
func cutElements(data []byte) (length int) {
	const quotes, backslashes, opening, closing = 0, 1, 2, 3
	var scratch [64]bitmap.Masks
	var inside, escapesNext uint64
	depth := 0
	for at := 0; at < len(data); {
		masks, _ := bitmap.Find(data[at:min(at+len(scratch)*bitmap.Width, len(data))], [4]byte{'"', '\\', '{', '}'}, scratch[:0])
		for _, w := range masks {
			var escaped uint64
			escaped, escapesNext = findEscaped(w[backslashes], escapesNext)
			strings := bitmap.Between(w[quotes]&^escaped) ^ inside
			inside = uint64(int64(strings) >> 63)
			for braces := (w[opening] | w[closing]) &^ strings; braces != 0; braces &= braces - 1 {
				if braces&-braces&w[opening] != 0 {
					depth++
				} else if depth--; depth == 0 {
					end := at + bits.TrailingZeros64(braces) + 1
					if s := (scanner{data: data, at: end}); s.peek() != ',' {
						return length
					}
					length = end
				}
			}
			at += bitmap.Width
		}
	}
	return length
}

// findEscaped returns the bits that follow an unescaped backslash, and the same
// for the first bit of the next word.
func findEscaped(backslashes, first uint64) (escaped, next uint64) {
	escaped = first
	for backslashes &^= first; backslashes != 0; backslashes &^= escaped {
		lowest := backslashes & -backslashes
		escaped, next = escaped|lowest<<1, lowest>>63
		backslashes &^= lowest
	}
	return escaped, next
}
