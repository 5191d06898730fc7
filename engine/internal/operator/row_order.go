package operator

import (
	"encoding/binary"
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// rowOrder compares rows as an ORDER BY does.
type rowOrder []plan.SortKey

func (o rowOrder) compare(a []*batch.Vector, i int, b []*batch.Vector, j int) int {
	for _, key := range o {
		x, y := a[key.Column], b[key.Column]
		order := batch.Compare(x, i, y, j)
		switch {
		case order == 0:
			continue
		case x.IsNull(i) || y.IsNull(j):
			if !key.NullsFirst {
				order = -order
			}
		case key.Descending:
			order = -order
		}
		return order
	}
	return 0
}

// prefixes returns the sortPrefix of each row of b by position, in a list built on scratch.
func (o rowOrder) prefixes(b *batch.Batch, scratch []uint64) []uint64 {
	prefixes := batch.Resize(scratch, b.Size)
	if len(o) == 0 {
		clear(prefixes)
		return prefixes
	}
	key, v := o[0], b.Columns[o[0].Column]
	if v.Type.Storage() != types.StoreInt || v.MayHaveNulls() {
		for _, i := range b.Rows() {
			prefixes[i] = sortPrefix(key, v, int(i))
		}
		return prefixes
	}
	flipped := uint64(1 << 63)
	if key.Descending {
		flipped = ^flipped
	}
	for _, i := range b.Rows() {
		prefixes[i] = uint64(v.Ints[i]) ^ flipped
	}
	return prefixes
}

// sortPrefix returns a number that never decreases along the key's order.
func sortPrefix(key plan.SortKey, v *batch.Vector, i int) uint64 { return sortPrefixAt(key, v, i, 0) }

// sortPrefixAt is sortPrefix among strings that agree in their first bytes, up to depth.
func sortPrefixAt(key plan.SortKey, v *batch.Vector, i, depth int) uint64 {
	var prefix uint64
	switch {
	case v.IsNull(i) && key.NullsFirst:
		return 0
	case v.IsNull(i):
		return math.MaxUint64
	case v.Type.Storage() == types.StoreInt:
		prefix = uint64(v.Ints[i]) ^ 1<<63
	case v.Type.Storage() == types.StoreString:
		var first [8]byte
		copy(first[:], v.Strings[i][min(depth, len(v.Strings[i])):])
		prefix = binary.BigEndian.Uint64(first[:])
	case v.Type.Storage() == types.StoreBool:
		prefix = uint64(number(v.Bools[i]))
	case v.Type.Storage() == types.StoreDecimal:
		prefix = decimalPrefix(v.Decimals[i])
	case v.Type.Storage() == types.StoreFloat:
		prefix = floatPrefix(v.Floats[i])
	}
	if key.Descending {
		return ^prefix
	}
	return prefix
}

func floatPrefix(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	default:
		return math.Float64bits(f) | 1<<63 // the same for both zeros
	}
}

func decimalPrefix(d decimal.Value) uint64 {
	switch n, isShort := d.Int64(); {
	case isShort:
		return uint64(n) ^ 1<<63
	case d.Sign() < 0:
		return 0
	default:
		return math.MaxUint64
	}
}
