package operator

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

const (
	// Below these many rows, a simpler way to sort is the quicker.
	fewestForPrefixes = 8
	fewestForRadix    = 128
	// deepestPrefix is how far into strings prefixes are taken, before whole strings are compared.
	deepestPrefix = 128
)

// radixSort orders rows by the sortPrefix of their first key, then those that tie by
// the next, and so on. Equal rows keep their order.
type radixSort struct {
	order          rowOrder
	columns        []*batch.Vector
	entries, spare []sortEntry
	rows           []int32
}

type sortEntry struct {
	prefix uint64
	row    int32
}

// sort returns the positions of b in order, in a list that is valid until the next call.
func (s *radixSort) sort(b *batch.Batch) []int32 {
	s.columns, s.entries, s.spare, s.rows = b.Columns, batch.Resize(s.entries, b.Size), batch.Resize(s.spare, b.Size), batch.Resize(s.rows, b.Size)
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	s.refine(s.entries, s.order, 0)
	for k, e := range s.entries {
		s.rows[k] = e.row
	}
	return s.rows
}

// refine sorts entries by keys. In the first of those, strings agree up to depth.
func (s *radixSort) refine(entries []sortEntry, keys rowOrder, depth int) {
	if len(keys) == 0 {
		return
	}
	if len(entries) < fewestForPrefixes {
		s.byComparing(entries, keys)
		return
	}
	key, v := keys[0], s.columns[keys[0].Column]
	for k, e := range entries {
		entries[k].prefix = sortPrefixAt(key, v, int(e.row), depth)
	}
	s.byPrefix(entries)
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n].prefix == entries[0].prefix {
			n++
		}
		switch tied := entries[:n]; {
		case n == 1:
		case allEqual(v, tied):
			s.refine(tied, keys[1:], 0)
		case v.Type.Storage() == types.StoreString && depth < deepestPrefix && !hasNull(v, tied):
			s.refine(tied, keys, depth+8)
		default:
			s.byComparing(tied, keys)
		}
		entries = entries[n:]
	}
}

// allEqual takes entries with one prefix.
func allEqual(v *batch.Vector, tied []sortEntry) bool {
	if v.Type.Storage() == types.StoreInt && !v.MayHaveNulls() {
		return true
	}
	return !slices.ContainsFunc(tied[1:], func(e sortEntry) bool { return batch.Compare(v, int(e.row), v, int(tied[0].row)) != 0 })
}

func hasNull(v *batch.Vector, entries []sortEntry) bool {
	return v.MayHaveNulls() && slices.ContainsFunc(entries, func(e sortEntry) bool { return v.IsNull(int(e.row)) })
}

func (s *radixSort) byComparing(entries []sortEntry, keys rowOrder) {
	slices.SortFunc(entries, func(x, y sortEntry) int {
		return cmp.Or(keys.compare(s.columns, int(x.row), s.columns, int(y.row)), int(x.row-y.row))
	})
}

// byPrefix deals the entries out by each byte in which their prefixes differ, the lowest first.
func (s *radixSort) byPrefix(entries []sortEntry) {
	var differing uint64
	isSorted := true
	for k := 1; k < len(entries); k++ {
		differing |= entries[k].prefix ^ entries[0].prefix
		isSorted = isSorted && entries[k-1].prefix <= entries[k].prefix
	}
	if isSorted {
		return
	}
	if len(entries) < fewestForRadix {
		insertionSort(entries)
		return
	}
	from, to := entries, s.spare[:len(entries)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) != 0 {
			dealByByte(to, from, shift)
			from, to = to, from
		}
	}
	copy(entries, from)
}

func dealByByte(to, from []sortEntry, shift int) {
	var places [256]int32
	for _, e := range from {
		places[byte(e.prefix>>(shift&63))]++
	}
	var total int32
	for digit, count := range places {
		places[digit], total = total, total+count
	}
	for _, e := range from {
		place := &places[byte(e.prefix>>(shift&63))]
		to[*place] = e
		*place++
	}
}

func insertionSort(entries []sortEntry) {
	for k, e := range entries {
		for ; k > 0 && entries[k-1].prefix > e.prefix; k-- {
			entries[k] = entries[k-1]
		}
		entries[k] = e
	}
}
