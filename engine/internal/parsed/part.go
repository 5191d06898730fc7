package parsed

import (
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// entryBytes is about what a column or a part takes beside its values.
const entryBytes = 400

// part is the values of one column in one batch. Strings are kept without
// pointers, or each collection would have to visit them all.
type part struct {
	rows int
	// values holds a column of another type. For strings it holds just the NULLs.
	values *batch.Vector
	// Strings lie in text up to their ends, or else in a dictionary.
	text       string
	ends       []int
	dictionary *dictionary
	codes      []int32
	bytes      int64
}

func (c *column) newPart(v *batch.Vector) part {
	p := part{rows: v.Len(), values: batch.NewVector(v.Type), dictionary: &c.dictionary}
	if v.Type.Storage() == types.StoreInt {
		p.values.Ints = c.ints.take(p.rows)
	}
	if v.Type.Storage() != types.StoreString {
		p.values.Append(v, batch.All(p.rows))
		(&batch.Batch{Columns: []*batch.Vector{p.values}}).Detach()
	} else if p.codes, p.bytes = c.dictionary.encode(v); p.codes == nil {
		p.text, p.ends = c.join(v)
	}
	p.values.AddNulls(v)
	p.bytes += entryBytes + int64(len(p.text)+8*len(p.ends)+4*len(p.codes)) + p.values.Bytes()
	return p
}

func (c *column) join(v *batch.Vector) (_ string, ends []int) {
	ends = c.ends.take(v.Len())
	size := 0
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			size += len(s)
		}
		ends[i] = size
	}
	text := c.text.take(size)[:0]
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			text = append(text, s...)
		}
	}
	return unsafe.String(unsafe.SliceData(text), size), ends // a slab gives no byte twice
}

// read fills an empty vector with n values, from one on.
func (p *part) read(v *batch.Vector, from, n int) {
	switch {
	case p.codes != nil:
		v.Grow(n)
		v.Place(p.dictionary.snapshot(v.Type), p.codes[from:from+n], batch.All(n))
	case p.ends != nil:
		v.Grow(n)
		start, text, values := 0, p.text, v.Strings[:n]
		if from > 0 {
			start = p.ends[from-1]
		}
		for i, end := range p.ends[from : from+n] {
			values[i], start = text[start:end], end
		}
	default:
		v.Append(p.values, batch.All(from + n)[from:])
		return
	}
	for i := 0; i < n && p.values.MayHaveNulls(); i++ {
		if p.values.IsNull(from + i) {
			v.SetNull(i)
		}
	}
}
