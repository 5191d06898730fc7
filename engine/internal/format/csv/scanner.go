package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/format/field"
)

// scanner locates fields byte by byte. A quote counts only at the start of a
// field, and a line ends with LF, CRLF or CR. Its cells include their quotes.
type scanner struct {
	dialect
	data []byte
	at   int
	// ranOut is set once a record has met the end of the data.
	ranOut bool
}

// flaw is a break of the grammar. The zero flaw is none.
type flaw struct {
	at      int
	message string
}

// more reports whether a record follows, and moves to its start.
func (s *scanner) more() bool {
	for s.comments && s.at < len(s.data) {
		if s.skipSpaces(); s.at == len(s.data) || s.data[s.at] != '#' && !isLineEnd(s.data[s.at]) {
			break
		}
		s.skipLine()
	}
	return s.at < len(s.data)
}

// record appends the fields of a record to cells, and moves beyond it. After a
// flaw it moves to the next line.
func (s *scanner) record(cells []field.Cell) ([]field.Cell, flaw) {
	for {
		if s.padded {
			s.skipSpaces()
		}
		start := s.at
		if s.quote == 0 || start == len(s.data) || s.data[start] != s.quote {
			s.skipBare()
			cells = append(cells, field.Cell{Start: uint32(start), End: uint32(s.at)})
		} else {
			if !s.skipQuoted() {
				s.ranOut = true
				return cells, flaw{start, "this quote is never closed"}
			}
			cells = append(cells, field.Cell{Start: uint32(start), End: uint32(s.at)})
			s.skipSpaces()
		}
		if s.at < len(s.data) && s.data[s.at] == s.delimiter {
			s.at++
			continue
		}
		var found flaw
		if s.at < len(s.data) && !isLineEnd(s.data[s.at]) {
			found = flaw{s.at, "text follows the closing quote of a field"}
		}
		s.skipLine()
		return cells, found
	}
}

func (s *scanner) skipBare() {
	data, at := s.data, s.at
	for ; at < len(data); at++ {
		c := data[at]
		if c == s.delimiter || isLineEnd(c) {
			break
		}
		if c == s.escape && c != 0 {
			at++
		}
	}
	s.at = min(at, len(data))
}

func (s *scanner) skipQuoted() bool {
	data := s.data
	for at := s.at + 1; at < len(data); at++ {
		switch c := data[at]; {
		case c == s.quote && (at+1 == len(data) || data[at+1] != s.quote):
			s.at = at + 1
			return true
		case c == s.quote || c == s.escape && c != 0:
			at++
		}
	}
	s.at = len(data)
	return false
}

func (s *scanner) skipSpaces() {
	for s.at < len(s.data) && s.data[s.at] != s.delimiter && (s.data[s.at] == ' ' || s.data[s.at] == '\t') {
		s.at++
	}
}

func (s *scanner) skipLine() {
	for s.at < len(s.data) {
		c := s.data[s.at]
		s.at++
		if c == '\n' || c == '\r' && (s.at == len(s.data) || s.data[s.at] != '\n') {
			return
		}
	}
	s.ranOut = true
}

// extent returns the number of cells up to the last that is not blank.
func (s *scanner) extent(cells []field.Cell) int {
	n := len(cells)
	for n > 0 && s.isBlank(cells[n-1].In(s.data)) {
		n--
	}
	return n
}

// hasQuotes reports whether some cell is quoted. Such a record is never a blank row.
func (s *scanner) hasQuotes(cells []field.Cell) bool {
	return slices.ContainsFunc(cells, func(c field.Cell) bool { return s.isQuoted(c.In(s.data)) })
}

// isNullRow reports whether a record holds only a "" at its start, which is how a
// row of NULLs is kept from being blank.
func (s *scanner) isNullRow(cells []field.Cell) bool {
	return s.extent(cells) == 0 && s.hasQuotes(cells[:1]) && !s.hasQuotes(cells[1:])
}

// names returns the names in a header, without padding or empty ones at the end.
func (s *scanner) names(cells []field.Cell) []string {
	names := make([]string, s.extent(cells))
	for i := range names {
		names[i] = strings.TrimSpace(string(s.appendValue(nil, cells[i].In(s.data))))
	}
	return names
}

func (d *dialect) isQuoted(raw []byte) bool {
	return len(raw) >= 2 && raw[0] == d.quote && d.quote != 0
}

func (d *dialect) isBlank(raw []byte) bool {
	return len(bytes.Trim(raw, " \t")) == 0 || len(raw) == 2 && d.isQuoted(raw)
}

// appendValue writes the text that a field stands for, free of quotes and escapes.
func (d *dialect) appendValue(buf, raw []byte) []byte {
	quoted := d.isQuoted(raw)
	if quoted {
		raw = raw[1 : len(raw)-1]
	}
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		switch {
		case quoted && c == d.quote:
			i++
		case c == d.escape && c != 0 && i+1 < len(raw):
			i++
			c = raw[i]
			if k := strings.IndexByte("0nrt", c); k >= 0 {
				c = "\x00\n\r\t"[k]
			}
		}
		buf = append(buf, c)
	}
	return buf
}
