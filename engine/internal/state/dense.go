package state

import (
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
)

// Keys that are one integer often lie close together, as serial numbers do. Their
// ids are then kept in an array by value: a lookup needs no hash and no comparison,
// and neighbouring keys share a cache line.
const (
	// mostSpread is how many values the array may cover for each key.
	mostSpread = 16
	// An array within smallSpan stays in the cache, and may be sparser.
	smallSpan, mostSmallSpread = 1 << 18, 64
)

// dense holds, for each value from base on, its id plus one, or zero.
type dense struct {
	base uint64
	refs []int32
}

func (d *dense) covers(least, greatest int64) bool {
	first, last := uint64(least)-d.base, uint64(greatest)-d.base
	return first <= last && last < uint64(len(d.refs))
}

// arrange makes room for the integer keys at rows, in the array if they and those
// before are dense enough, and otherwise in the index.
func (k *Keys) arrange(column *batch.Vector, rows []int32) {
	if k.sinceArranged += len(rows); k.dense.refs == nil && k.packedIndex.hasRoom(len(rows)) {
		return
	}
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, i := range column.WithoutNulls(rows, &k.looseRows) {
		least, greatest = min(least, column.Ints[i]), max(greatest, column.Ints[i])
	}
	if least > greatest || k.dense.covers(least, greatest) {
		return
	}
	for id := range k.packedIDs {
		least, greatest = min(least, int64(k.words[id])), max(greatest, int64(k.words[id]))
	}
	span, keys := uint64(greatest-least), uint64(k.Len()+len(rows))
	isDense := span < mostSpread*keys || span < min(smallSpan, mostSmallSpread*keys)
	// Keys that keep jumping out of the array would cost a new one each time.
	if isDense && k.sinceArranged >= k.Limit()/mostSmallSpread {
		k.moveToArray(least, span)
	} else if k.dense.refs != nil {
		k.moveToIndex()
	}
	k.sinceArranged = 0
}

// moveToArray leaves more room above than below, since most numbers rise.
func (k *Keys) moveToArray(least int64, span uint64) {
	k.packedIndex, k.dense = index{}, dense{base: uint64(least) - span/4, refs: batch.Allocate[int32](int(2*span + 1))}
	touch(k.dense.refs)
	for id := range k.packedIDs {
		k.dense.refs[k.words[id]-k.dense.base] = id + 1
	}
}

func (k *Keys) moveToIndex() {
	k.dense = dense{}
	k.packedIndex.reserve(k.Len())
	for id := range k.packedIDs {
		tag := tagOfWords(k.packed(id))
		k.packedIndex.fill(k.packedIndex.vacancy(tag), tag, id)
	}
}

func (k *Keys) packedIDs(yield func(int32) bool) {
	for id := range int32(k.Limit()) {
		if k.Has(id) && !k.encoded.has(id) && !yield(id) {
			return
		}
	}
}

// lookDense takes keys that are not NULL. The array covers them all if it is to insert.
func (k *Keys) lookDense(values []int64, rows []int32, insert bool) {
	found, base, refs := k.found, k.dense.base, k.dense.refs
	for _, i := range rows {
		var ref int32
		if at := uint64(values[i]) - base; at < uint64(len(refs)) {
			if ref = refs[at]; insert && ref == 0 {
				ref = k.take() + 1
				refs[at], k.words[ref-1] = ref, uint64(values[i])
			}
		}
		found[i] = ref - 1
	}
}
