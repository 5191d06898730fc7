package state

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/runnel/runnel/engine/internal/batch"
)

// cachedSlots is the size up to which an index stays in a core's own cache.
const cachedSlots = 1 << 16

// index is an open-addressing hash table from tags to ids. A tag is a hash of a
// key, so several slots may share it. Its leading bits say where it belongs.
type index struct {
	slots []slot // a power of two, at most half of them used
	shift uint
	used  int
	// fetched keeps the compiler from dropping loads that only warm the cache.
	fetched int32
}

type slot struct {
	tag uint32
	ref int32 // the id plus one; zero in an empty slot
}

func tagOfBytes(key []byte) uint32 { return uint32(xxh3.Hash(key)) }

func (x *index) home(tag uint32) int { return int(tag >> (x.shift & 31)) }

func (x *index) after(at int) int { return (at + 1) & (len(x.slots) - 1) }

func (x *index) outgrowsCache() bool { return len(x.slots) > cachedSlots }

// hasRoom keeps a small index sparser, since there a collision costs more than the memory.
func (x *index) hasRoom(n int) bool {
	if len(x.slots) < cachedSlots && 4*x.used > len(x.slots) {
		return false
	}
	return 2*(x.used+n) < len(x.slots)
}

// reserve makes room for n more entries, so that probing need not check.
func (x *index) reserve(n int) {
	if x.hasRoom(n) {
		return
	}
	old, power := x.slots, bits.Len(uint(max(2*(x.used+n)+3, len(x.slots))))
	x.slots, x.shift = batch.Allocate[slot](1<<power), uint(32-power)
	touch(x.slots)
	for _, s := range old {
		if s.ref != 0 {
			*x.vacancy(s.tag) = s
		}
	}
}

// vacancy returns the empty slot where a new key with a tag belongs.
func (x *index) vacancy(tag uint32) *slot {
	at := x.home(tag)
	for x.slots[at].ref != 0 {
		at = x.after(at)
	}
	return &x.slots[at]
}

// prefetch loads the slots of some tags. Nothing here waits for a load, so the
// cache misses overlap, as they cannot while probing.
func (x *index) prefetch(tags []uint32) {
	if !x.outgrowsCache() {
		return
	}
	var sum int32
	for _, tag := range tags {
		sum += x.slots[x.home(tag)].ref
	}
	x.fetched = sum
}

// probeBytes returns the slot of a key that is kept in keys, or the empty one where it belongs.
func (x *index) probeBytes(tag uint32, key []byte, keys *blobs) *slot {
	for at := x.home(tag); ; at = x.after(at) {
		if s := &x.slots[at]; s.ref == 0 || s.tag == tag && bytes.Equal(keys.get(s.ref-1), key) {
			return s
		}
	}
}

func (x *index) fill(s *slot, tag uint32, id int32) {
	*s = slot{tag: tag, ref: id + 1}
	x.used++
}

// remove empties the slot of id, and moves back the entries that had probed
// past it, so that no tombstone is needed.
func (x *index) remove(tag uint32, id int32) {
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

func (x *index) bytes() int64 { return int64(8 * len(x.slots)) }
