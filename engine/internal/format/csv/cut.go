package csv

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/runnel/runnel/engine/internal/bitmap"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
)

// Cut measures the records that surely end within b.
func (f *Format) Cut(b *format.Block) int {
	data := bytes.TrimSuffix(b.Data, []byte("\r")) // a line feed may follow
	if n := f.cutByLastQuote(data); n > 0 {
		return n
	}
	if !contains(data, f.quote) && !contains(data, f.escape) {
		return afterLastLine(data)
	}
	if n, ok := f.cutByBitmap(data); ok {
		return n
	}
	s := scanner{dialect: f.dialect, data: data}
	var cells []field.Cell
	length := 0
	for s.more() {
		if cells, _ = s.record(cells[:0]); !s.ranOut {
			length = s.at
		}
	}
	return length
}

// cutByLastQuote looks near the end of data for a line whose last quote follows
// ordinary text. Such a quote ends a field or is ordinary itself, so whatever came
// before, the line ends a record.
func (d *dialect) cutByLastQuote(data []byte) int {
	const reach = 4 << 10
	if d.escape != 0 || !contains(data[max(len(data)-reach, 0):], d.quote) {
		return 0
	}
	for end := afterLastLine(data); end > max(len(data)-reach, 0); {
		start := afterLastLine(bytes.TrimSuffix(data[:end-1], []byte("\r")))
		line := data[start:end]
		if last := bytes.LastIndexByte(line, d.quote); last > 0 {
			if before := line[last-1]; before > ' ' && before != d.quote && before != d.delimiter {
				return end
			}
		}
		end = start
	}
	return 0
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
		for i, w := range slices.Backward(masks) {
			if ends := w[lineFeeds]; ends != 0 {
				length = at + i*bitmap.Width + bits.Len64(ends)
				break
			}
		}
	}
	return length, m.irregular == 0
}

func contains(data []byte, c byte) bool { return c != 0 && bytes.IndexByte(data, c) >= 0 }

func afterLastLine(data []byte) int {
	n := len(data)
	for n > 0 && !isLineEnd(data[n-1]) {
		n--
	}
	return n
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }
