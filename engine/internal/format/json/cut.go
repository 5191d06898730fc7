package json

import (
	"bytes"
	"math/bits"

	"github.com/runnel/runnel/engine/internal/bitmap"
	"github.com/runnel/runnel/engine/internal/format"
)

// Cut measures the records that surely end within b. A cut within an array of
// records is made just before a comma, and any other at the start of a line. That
// is all a decoder needs to know of the blocks around its own.
func (f *Format) Cut(b *format.Block) int {
	data := b.Data
	if r := f.records(b, nil); !r.inArray && !r.atArrayOfRecords() && !r.wrapped {
		return cutLines(data)
	}
	length, stop := cutElements(data)
	if f.recordsKey == "" && stop < len(data) {
		if n := cutLines(data); n > stop {
			return n
		}
	}
	return length
}

// cutLines finds the last line that starts a record.
func cutLines(data []byte) int {
	for end := len(data); ; {
		if end = bytes.LastIndexAny(data[:end], "\r\n"); end < 0 {
			return 0
		}
		if startsRecord(data, end+1) {
			return end + 1
		}
		end = afterText(data[:end])
	}
}

// startsRecord reports whether the line at an offset opens an object or array
// where no value is due, which it cannot do within a well-formed record.
func startsRecord(data []byte, line int) bool {
	s := scanner{data: data, at: line}
	if c := s.peek(); c != '{' && c != '[' {
		return false
	}
	end := afterText(data[:line])
	return end == 0 || data[end-1] != '[' && data[end-1] != ',' && data[end-1] != ':'
}

// afterText returns the length of data without the spaces at its end.
func afterText(data []byte) int { return len(bytes.TrimRight(data, " \t\r\n")) }

// cutElements finds the last object of an array that a comma follows, by counting
// the braces outside strings. It also returns where it lost sight of the array.
func cutElements(data []byte) (length, stop int) {
	const quotes, backslashes, opening, closing = 0, 1, 2, 3
	var scratch [64]bitmap.Masks
	var inside, escapesNext uint64
	// gap is where the text between two objects starts.
	depth, gap := 0, bytes.IndexAny(data, "[,")+1
	for at := 0; at < len(data); {
		masks, _ := bitmap.Find(data[at:min(at+len(scratch)*bitmap.Width, len(data))], [4]byte{'"', '\\', '{', '}'}, scratch[:0])
		for _, w := range masks {
			var escaped uint64
			escaped, escapesNext = findEscaped(w[backslashes], escapesNext)
			strings := bitmap.Between(w[quotes]&^escaped) ^ inside
			inside = uint64(int64(strings) >> 63)
			for braces := (w[opening] | w[closing]) &^ strings; braces != 0; braces &= braces - 1 {
				brace := at + bits.TrailingZeros64(braces)
				if data[brace] == '{' {
					if depth++; depth == 1 && gap < brace && bytes.ContainsAny(data[gap:brace], "[]") {
						return length, brace
					}
				} else if depth--; depth == 0 {
					s := scanner{data: data, at: brace + 1}
					if s.peek() != ',' {
						return length, s.at
					}
					length, gap = brace+1, s.at+1
				}
			}
			at += bitmap.Width
		}
	}
	if depth == 0 {
		return length, gap
	}
	return length, len(data)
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
