package csv

import (
	"math/bits"
	"slices"

	"github.com/runnel/runnel/engine/internal/format/bitmap"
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
}

func (m *marker) reset(d *dialect) {
	m.sought = [4]byte{delimiters: d.delimiter, lineFeeds: '\n', returns: '\r', quotes: d.quote}
	m.inside, m.afterSeparator, m.afterClosing, m.afterReturn = 0, 1, 0, 0
	m.irregular, m.quoted, m.doubled, m.returns = 0, 0, 0, 0
}

// mark returns the bitmaps of the next stretch of text, in which the delimiters
// and line feeds within quotes are cleared.
func (m *marker) mark(stretch []byte) []bitmap.Masks {
	masks := bitmap.Find(stretch, m.sought, m.masks[:0])
	special := m.inside | m.afterClosing | m.afterReturn
	for i := range masks {
		if m.sought[quotes] == 0 {
			masks[i][quotes] = 0
		}
		special |= masks[i][quotes] | masks[i][returns]
	}
	if special == 0 {
		last := &masks[len(masks)-1]
		m.afterSeparator = (last[delimiters] | last[lineFeeds]) >> 63
		return masks
	}
	for i := range masks {
		present := ^uint64(0)
		if rest := len(stretch) - i*bitmap.Width; rest < bitmap.Width {
			present = 1<<rest - 1
		}
		m.clearQuoted(&masks[i], present)
	}
	return masks
}

func (m *marker) clearQuoted(w *bitmap.Masks, present uint64) {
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

// suitsBitmaps reports whether data is free of all that only the scanner knows.
func (d *dialect) suitsBitmaps(data []byte) bool {
	return !d.comments && !d.padded && !contains(data, d.escape)
}

// cutByBitmap is Cut for regular text. It reports false for any other.
func (d *dialect) cutByBitmap(data []byte) (length int, ok bool) {
	if !d.suitsBitmaps(data) {
		return 0, false
	}
	var m marker
	m.reset(d)
	for at := 0; at < len(data) && m.irregular == 0; at += stretchBytes {
		masks := m.mark(data[at:min(at+stretchBytes, len(data))])
		for i := len(masks) - 1; i >= 0; i-- {
			if ends := masks[i][lineFeeds]; ends != 0 {
				length = at + i*bitmap.Width + bits.Len64(ends)
				break
			}
		}
	}
	return length, m.irregular == 0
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
		x.addStarts(x.mark(data[at:min(at+stretchBytes, len(data))]), uint32(at))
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

// addStarts lists the offsets after separators. It writes eight at a time,
// needed or not, since a loop over each would be mispredicted.
func (x *index) addStarts(masks []bitmap.Masks, offset uint32) {
	n, rows := len(x.starts), 0
	starts := slices.Grow(x.starts, stretchBytes+8)
	starts = starts[:cap(starts)]
	for i := range masks {
		separators := masks[i][delimiters] | masks[i][lineFeeds]
		rows += bits.OnesCount64(masks[i][lineFeeds])
		end, base := n+bits.OnesCount64(separators), offset+uint32(i*bitmap.Width)+1
		for ; n < end; n += 8 {
			out := (*[8]uint32)(starts[n:])
			out[0], separators = lowest(base, separators)
			out[1], separators = lowest(base, separators)
			out[2], separators = lowest(base, separators)
			out[3], separators = lowest(base, separators)
			out[4], separators = lowest(base, separators)
			out[5], separators = lowest(base, separators)
			out[6], separators = lowest(base, separators)
			out[7], separators = lowest(base, separators)
		}
		n = end
	}
	x.starts, x.rows = starts[:n], x.rows+rows
}

// lowest returns the offset of the lowest set bit, and the other bits.
func lowest(base uint32, set uint64) (uint32, uint64) {
	return base + uint32(bits.TrailingZeros64(set|1<<63)), set & (set - 1)
}
