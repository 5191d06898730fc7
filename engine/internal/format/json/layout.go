package json

import (
	"encoding/binary"
	"math/bits"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format/field"
)

// Most files repeat one layout: the same keys in the same order, with the same
// spaces. Records that follow the layout are only cut into cells, which are then
// converted a column at a time, as those of CSV are. Whatever is unusual about a
// record or a value leaves it to the general decoder, which defines the meaning.

// layout is the text around the values of a record.
type layout struct {
	members []member
	closing literal
	// absent lists the vectors of the wanted columns that it lacks.
	absent []int
}

type member struct {
	before literal
	// column is nil if the value is not wanted.
	column *node
	cells  []field.Cell // by row
}

// literal is a text whose first two words are ready to be compared.
type literal struct {
	text         string
	words, masks [2]uint64
}

func newLiteral(text []byte) literal {
	l := literal{text: string(text)}
	for i, c := range text[:min(len(text), 16)] {
		l.words[i/8] |= uint64(c) << (i % 8 * 8)
		l.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	return l
}

// isAt reads beyond the end of data, into a block's slack.
func (l *literal) isAt(data []byte, at int) bool {
	head := (*[16]byte)(data[at : at+16])
	differs := (binary.LittleEndian.Uint64(head[:8])^l.words[0])&l.masks[0] | (binary.LittleEndian.Uint64(head[8:])^l.words[1])&l.masks[1]
	return differs == 0 && at+len(l.text) <= len(data)
}

// learnLayout returns that of the record at hand, or nil if it needs the general decoder.
func (d *decoder) learnLayout() *layout {
	s, l, seen := scanner{data: d.data, at: d.at}, &layout{}, map[string]bool{}
	end := s.at
	for more := s.peek() == '{' && s.open('}'); more; more = s.next('}') {
		key := string(s.key())
		s.peek()
		m := member{before: newLiteral(s.data[end:s.at])}
		k, known := d.root.byName[key]
		if seen[key] || !known && d.guessed {
			return nil
		}
		if known && d.root.parts[k].vector >= 0 {
			m.column = d.root.parts[k]
		}
		s.skipValue()
		seen[key], l.members, end = true, append(l.members, m), s.at
	}
	if s.flaw != "" || len(l.members) == 0 {
		return nil
	}
	for _, part := range d.root.parts {
		switch {
		case part.vector < 0:
		case seen[part.Name] && (part.parser == nil || part.Type.IsBinary()), !seen[part.Name] && (d.failOnMissing || part.Type.NotNull):
			return nil
		case !seen[part.Name]:
			l.absent = append(l.absent, part.vector)
		}
	}
	l.closing = newLiteral(s.data[end:s.at])
	return l
}

// Runs of records that follow a layout pay if they are fewestInRun long. After each
// shorter one the general decoder takes more records, up to longestPause.
const (
	fewestInRun  = 4
	longestPause = 1024
)

// readRun reads the record at hand and those after it, as far as they follow one
// layout, into the rows from first up to limit. It returns how many it read.
func (d *decoder) readRun(b *batch.Batch, first, limit int) int {
	if d.paused > 0 {
		d.paused--
		return 0
	}
	if d.layout == nil {
		d.layout = d.learnLayout()
	}
	n := 0
	if d.layout != nil {
		start := d.records
		if n = d.cutRun(first, limit); n > 0 && !d.convertRun(b, first, n) {
			d.records, d.paused = start, n
			return 0
		}
	}
	if n >= min(fewestInRun, limit-first) || n > 0 && afterSpaces(d.data, d.at) == len(d.data) {
		d.pause = 0
	} else if d.pause = min(2*d.pause+1, longestPause); d.pause > 1 { // one odd record is no reason to change
		d.layout, d.paused = nil, d.pause/2
	}
	return n
}

// cutRun stops just after the last record that follows the layout.
func (d *decoder) cutRun(first, limit int) (n int) {
	for k := range d.layout.members {
		if m := &d.layout.members[k]; m.column != nil {
			m.cells = batch.Resize(m.cells, limit)
		}
	}
	// Between records lies a comma in an array, and otherwise nothing but spaces.
	for at := d.at; first+n < limit; n++ {
		end := d.cutRecord(at, first+n)
		if end < 0 {
			break
		}
		d.at, at = end, afterSpaces(d.data, end)
		if d.inArray {
			if at == len(d.data) || d.data[at] != ',' {
				return n + 1
			}
			at = afterSpaces(d.data, at+1)
		}
	}
	return n
}

func afterSpaces(data []byte, at int) int {
	for at < len(data) && data[at] <= ' ' && isSpace(data[at]) {
		at++
	}
	return at
}

// cutRecord finds the cells of a row in the record at an offset, and returns its end or -1.
func (d *decoder) cutRecord(at, row int) int {
	data, members := d.data, d.layout.members
	for k := range members {
		m := &members[k]
		if !m.before.isAt(data, at) || len(m.before.text) > 16 && string(data[at:at+len(m.before.text)]) != m.before.text {
			return -1
		}
		if at += len(m.before.text); at == len(data) {
			return -1
		}
		var cell field.Cell
		if data[at] == '"' {
			end := nextSpecial(data, at+1)
			if cell = (field.Cell{Start: uint32(at + 1), End: uint32(end)}); end < len(data) && data[end] == '"' {
				at = end + 1
			} else if at, cell = d.cutOther(at, m.column); at < 0 {
				return -1
			}
		} else if digits := shortInteger(data, at); digits > 0 && at+digits <= len(data) {
			cell, at = field.Cell{Start: uint32(at), End: uint32(at + digits)}, at+digits
		} else if at, cell = d.cutOther(at, m.column); at < 0 {
			return -1
		}
		if m.column != nil {
			m.cells[row] = cell
		}
	}
	if closing := &d.layout.closing; !closing.isAt(data, at) || len(closing.text) > 16 {
		return -1
	}
	return at + len(d.layout.closing.text)
}

// shortInteger measures a number of up to seven digits and nothing else, or returns 0.
func shortInteger(data []byte, at int) int {
	const zeros, tops = 0x3030303030303030, 0x8080808080808080
	word := binary.LittleEndian.Uint64(data[at : at+8])
	digits := bits.TrailingZeros64((word|((word^zeros)&^tops+0x7676767676767676))&tops) / 8
	if next := byte(word >> (8 * digits & 63)); digits == 8 || next == '.' || next|0x20 == 'e' || digits > 1 && byte(word) == '0' {
		return 0
	}
	return digits
}

// cutOther takes any value that is not wanted, or else a literal. It returns its end or -1.
func (d *decoder) cutOther(at int, column *node) (int, field.Cell) {
	first := d.data[at]
	if first <= ' ' || column != nil && (first == '"' || first == '{' || first == '[' || first == 'n' && column.Type.NotNull) {
		return -1, field.Null
	}
	s := scanner{data: d.data, at: at, depth: 1, nonFinite: d.nonFinite}
	if s.skipValue(); s.flaw != "" {
		return -1, field.Null
	}
	if first == 'n' {
		return s.at, field.Null
	}
	return s.at, field.Cell{Start: uint32(at), End: uint32(s.at)}
}

// convertRun reports false if some value is not stored, and then leaves the rows to be overwritten.
func (d *decoder) convertRun(b *batch.Batch, first, n int) bool {
	for _, m := range d.layout.members {
		if m.column == nil {
			continue
		}
		v := b.Columns[m.column.vector]
		v.ClearNull(first) // a record that was dropped may have been here
		if _, outcome := m.column.parser.Fill(d.data, d.valid, m.cells[:first+n], v, first); outcome != field.Stored {
			return false
		}
	}
	for _, vector := range d.layout.absent {
		for i := range n {
			b.Columns[vector].SetNull(first + i)
		}
	}
	return true
}
