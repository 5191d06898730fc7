package csv

import (
	"github.com/runnel/runnel/engine/internal/bitmap"
)

// The words of a bitmap.Masks.
const (
	delimiters = iota
	lineFeeds
	returns
	quotes
)

// stretchBytes is the text whose bitmaps are made at once. Both stay in the
// first-level cache.
const stretchBytes = 128 * bitmap.Width

// marker finds the separators that lie outside quotes. That takes counting
// quotes, which is right only if each one starts or ends a field or is doubled,
// so the marker checks that too.
type marker struct {
	sought [4]byte
	masks  [stretchBytes / bitmap.Width]bitmap.Masks

	// What the previous byte was, in the lowest bit. Within quotes, inside has all bits set.
	inside, afterSeparator, afterClosing, afterReturn uint64
	// What the text has had, in any bit.
	irregular, quoted, doubled, returns uint64
	ascii                               bool
}

func (m *marker) reset(d *dialect) {
	m.sought = [4]byte{delimiters: d.delimiter, lineFeeds: '\n', returns: '\r', quotes: d.quote}
	m.inside, m.afterSeparator, m.afterClosing, m.afterReturn = 0, 1, 0, 0
	m.irregular, m.quoted, m.doubled, m.returns, m.ascii = 0, 0, 0, 0, true
}

// mark returns the bitmaps of the next stretch of text, in which the delimiters
// and line feeds within quotes are cleared.
func (m *marker) mark(stretch []byte) []bitmap.Masks {
	masks, ascii := bitmap.Find(stretch, m.sought, m.masks[:0])
	m.ascii = m.ascii && ascii
	if m.sought[quotes] == 0 {
		for i := range masks {
			masks[i][quotes] = 0
		}
	}
	special := m.inside | m.afterClosing | m.afterReturn
	for i := range masks {
		special |= masks[i][quotes] | masks[i][returns]
	}
	if special == 0 {
		last := &masks[len(masks)-1]
		m.afterSeparator = (last[delimiters] | last[lineFeeds]) >> 63
		return masks
	}
	whole := len(stretch) / bitmap.Width
	m.clearQuoted(masks[:whole], 1<<bitmap.Width-1)
	m.clearQuoted(masks[whole:], 1<<(len(stretch)%bitmap.Width)-1)
	return masks
}

// clearQuoted does the work of mark. In each word, present has the bits that stand for bytes.
func (m *marker) clearQuoted(masks []bitmap.Masks, present uint64) {
	for i := range masks {
		w := &masks[i]
		inside := bitmap.Between(w[quotes]) ^ m.inside
		opening, closing := w[quotes]&inside, w[quotes]&^inside
		w[delimiters] &^= inside
		w[lineFeeds] &^= inside
		separators, carriage := w[delimiters]|w[lineFeeds], w[returns]&^inside

		afterClosing := closing<<1 | m.afterClosing
		strayOpening := opening &^ (separators<<1 | m.afterSeparator | afterClosing)
		strayClosing := afterClosing &^ (separators | carriage | opening)
		loneReturn := (carriage<<1 | m.afterReturn) &^ w[lineFeeds]
		m.irregular |= (strayOpening | strayClosing | loneReturn) & present
		m.quoted |= opening
		m.doubled |= afterClosing & opening
		m.returns |= carriage

		m.inside = uint64(int64(inside) >> 63)
		m.afterSeparator, m.afterClosing, m.afterReturn = separators>>63, closing>>63, carriage>>63
	}
}

// suitsBitmaps reports whether data is free of all that only the scanner knows.
func (d *dialect) suitsBitmaps(data []byte) bool {
	return !d.comments && !d.padded && !contains(data, d.escape)
}

// index locates the fields of a block whose records all have the same number.
type index struct {
	marker
	// starts holds the offset of each field, and then that of the block's end.
	// A field ends one byte before the next starts.
	starts      []uint32
	rows, width int
}

// build indexes data, which ends with a line feed, or reports that it is not regular.
func (x *index) build(d *dialect, data []byte) bool {
	if !d.suitsBitmaps(data) {
		return false
	}
	x.reset(d)
	x.starts, x.rows = append(x.starts[:0], 0), 0
	for at := 0; at < len(data) && x.irregular == 0; at += stretchBytes {
		var rows int
		x.starts, rows = bitmap.AppendOffsets(x.starts, x.mark(data[at:min(at+stretchBytes, len(data))]), uint32(at)+1)
		x.rows += rows
	}
	fields := len(x.starts) - 1
	if x.irregular != 0 || x.inside != 0 || x.rows == 0 || fields%x.rows != 0 {
		return false
	}
	// If every record's last separator is a line feed, no other can be.
	x.width = fields / x.rows
	for i := x.width; i <= fields; i += x.width {
		if data[x.starts[i]-1] != '\n' {
			return false
		}
	}
	return true
}
