package state

import (
	"bytes"
	"math/bits"
)

// index is an open-addressing hash table from 64-bit tags to ids. A tag is
// either the key itself or its hash; then several slots may share it.
type index struct {
	slots []slot // a power of two, at most half of them used
	shift uint
	used  int
}

type slot struct {
	tag uint64
	ref int32 // the id plus one; zero in an empty slot
}

func (x *index) home(tag uint64) int { return int(tag * 0x9e3779b97f4a7c15 >> (x.shift & 63)) }

func (x *index) after(at int) int { return (at + 1) & (len(x.slots) - 1) }

// reserve makes room for n more entries, so that probing need not check.
func (x *index) reserve(n int) {
	if x.slots != nil && 2*(x.used+n) <= len(x.slots) {
		return
	}
	old, power := x.slots, bits.Len(uint(2*(x.used+n)+3))
	x.slots, x.shift = make([]slot, 1<<power), uint(64-power)
	for _, s := range old {
		if s.ref == 0 {
			continue
		}
		at := x.home(s.tag)
		for x.slots[at].ref != 0 {
			at = x.after(at)
		}
		x.slots[at] = s
	}
}

// probe returns the slot whose key is tag, or the empty one where it belongs.
func (x *index) probe(tag uint64) *slot {
	for at := x.home(tag); ; at = x.after(at) {
		if s := &x.slots[at]; s.ref == 0 || s.tag == tag {
			return s
		}
	}
}

// probeBytes is probe for a key that is kept in keys and has the hash tag.
func (x *index) probeBytes(tag uint64, key []byte, keys *blobs) *slot {
	for at := x.home(tag); ; at = x.after(at) {
		if s := &x.slots[at]; s.ref == 0 || s.tag == tag && bytes.Equal(keys.get(s.ref-1), key) {
			return s
		}
	}
}

func (x *index) fill(s *slot, tag uint64, id int32) {
	*s = slot{tag: tag, ref: id + 1}
	x.used++
}

// remove empties the slot of id, and moves back the entries that had probed
// past it, so that no tombstone is needed.
func (x *index) remove(tag uint64, id int32) {
	gap := x.home(tag)
	for x.slots[gap].ref != id+1 {
		gap = x.after(gap)
	}
	mask := len(x.slots) - 1
	for at := x.after(gap); x.slots[at].ref != 0; at = x.after(at) {
		if (at-x.home(x.slots[at].tag))&mask >= (at-gap)&mask {
			x.slots[gap], gap = x.slots[at], at
		}
	}
	x.slots[gap] = slot{}
	x.used--
}

func (x *index) bytes() int64 { return int64(16 * len(x.slots)) }
