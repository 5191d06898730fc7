package parsed

import (
	"strings"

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

func newPart(v *batch.Vector, d *dictionary) part {
	p := part{rows: v.Len(), values: batch.NewVector(v.Type), dictionary: d}
	if v.Type.Storage() != types.StoreString {
		p.values.Append(v, batch.All(p.rows))
		(&batch.Batch{Columns: []*batch.Vector{p.values}}).Detach()
	} else if p.codes, p.bytes = d.encode(v); p.codes == nil {
		p.join(v)
	}
	p.values.AddNulls(v)
	p.bytes += entryBytes + int64(len(p.text)+8*len(p.ends)+4*len(p.codes)) + p.values.Bytes()
	return p
}

func (p *part) join(v *batch.Vector) {
	p.ends = make([]int, p.rows)
	size := 0
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			size += len(s)
		}
		p.ends[i] = size
	}
	var text strings.Builder
	text.Grow(size)
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			text.WriteString(s)
		}
	}
	p.text = text.String()
}

// read fills an empty vector with n values, from one on.
func (p *part) read(v *batch.Vector, from, n int) {
	switch {
	case p.codes != nil:
		v.Grow(n)
		v.Place(p.dictionary.snapshot(v.Type), p.codes[from:from+n], batch.All(n))
	case p.ends != nil:
		v.Grow(n)
		start := 0
		if from > 0 {
			start = p.ends[from-1]
		}
		for i, end := range p.ends[from : from+n] {
			v.Strings[i], start = p.text[start:end], end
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
