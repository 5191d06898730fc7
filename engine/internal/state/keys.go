package state

import (
	"slices"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Keys numbers the distinct values of some columns in the order in which they come,
// so that what belongs to a key can be kept in slices. NULL is a value like any other.
type Keys struct {
	ids

	// Packed keys are in words, by id. They are found through packedIndex, or
	// through dense while that has an array.
	packer        packer
	words         []uint64
	packedIndex   index
	isInteger     bool
	dense         dense
	sinceArranged int // rows
	arena         batch.Arena

	// Loose keys are in encoded, and are found through looseIndex.
	encoder    Encoder
	encoded    blobs
	looseIndex index
	looseRows  []int32
	looseTags  []uint32

	// memo holds the ids of strings from dictionaries. It is of no use once ids are given up.
	memo    batch.Memo
	removes bool

	found []int32
}

// NewKeys returns an empty set of keys with columns of the given types.
func NewKeys(columns []types.Type) *Keys {
	return &Keys{packer: packer{width: packedWidth(columns)}, isInteger: len(columns) == 1 && columns[0].Storage() == types.StoreInt}
}

// Insert adds the keys at rows, which ascend. It returns their ids by position,
// in a slice that is valid until the next Insert or Find.
func (k *Keys) Insert(columns []*batch.Vector, rows []int32) []int32 {
	return k.look(columns, rows, true)
}

// Find is like Insert, but gives None for a key that is absent.
func (k *Keys) Find(columns []*batch.Vector, rows []int32) []int32 {
	return k.look(columns, rows, false)
}

func (k *Keys) look(columns []*batch.Vector, rows []int32, insert bool) []int32 {
	if len(rows) == 0 {
		return nil
	}
	if k.found = batch.Resize(k.found, int(rows[len(rows)-1])+1); len(columns) == 0 {
		k.lookEmpty(insert)
		return k.found
	}
	isCoded := false
	if insert && !k.removes {
		rows, isCoded = k.memo.Recall(columns, rows, k.found)
	}
	switch {
	case len(rows) == 0:
	case k.packer.width == 0:
		k.encodeLoose(columns, rows, insert)
		k.lookLoose(rows, 0, insert)
	default:
		k.lookMixed(columns, rows, insert)
	}
	if isCoded {
		k.memo.Learn(rows, k.found)
	}
	return k.found
}

// lookEmpty is for the one key of no columns, whose id is 0.
func (k *Keys) lookEmpty(insert bool) {
	if k.Len() == 0 && insert {
		k.take()
	}
	if clear(k.found); k.Len() == 0 {
		for i := range k.found {
			k.found[i] = None
		}
	}
}

// lookMixed takes turns between runs of packed and of loose keys, which keeps ids in order.
func (k *Keys) lookMixed(columns []*batch.Vector, rows []int32, insert bool) {
	if insert && k.isInteger {
		k.arrange(columns[0], rows)
	}
	if k.dense.refs != nil && !columns[0].MayHaveNulls() {
		k.reserveWords(len(rows), insert)
		k.lookDense(columns[0].Ints, rows, insert)
		return
	}
	k.packer.pack(columns, rows)
	isLoose := k.packer.isLoose
	k.looseRows = k.looseRows[:0]
	for n, loose := range isLoose {
		if loose {
			k.looseRows = append(k.looseRows, rows[n])
		}
	}
	if len(k.looseRows) > 0 {
		k.encodeLoose(columns, k.looseRows, insert)
	}
	if len(k.looseRows) < len(rows) {
		k.preparePacked(len(rows), insert)
	}
	for from, looseDone := 0, 0; from < len(rows); {
		to := len(rows)
		if len(isLoose) > 0 {
			to = endOfRun(isLoose, from)
		}
		switch {
		case len(isLoose) > 0 && isLoose[from]:
			k.lookLoose(rows[from:to], looseDone, insert)
			looseDone += to - from
		case k.dense.refs != nil:
			k.lookDense(columns[0].Ints, rows[from:to], insert)
		default:
			lookPacked[k.packer.width](k, rows[from:to], from, insert)
		}
		from = to
	}
}

func endOfRun(flags []bool, from int) int {
	if n := slices.Index(flags[from:], !flags[from]); n >= 0 {
		return from + n
	}
	return len(flags)
}

func (k *Keys) reserveWords(rows int, insert bool) {
	if insert {
		k.words = batch.Resize(k.words, (k.Limit()+rows)*k.packer.width)
	}
}

func (k *Keys) preparePacked(rows int, insert bool) {
	if k.reserveWords(rows, insert); k.dense.refs != nil {
		return
	}
	x := &k.packedIndex
	x.reserve(rows * oneIf(insert))
	k.packer.hash()
	if x.prefetch(k.packer.tags); !x.outgrowsCache() {
		return
	}
	// The keys to compare with are the next cache misses.
	var sum uint64
	for _, tag := range k.packer.tags {
		s := x.slots[x.home(tag)]
		sum += k.words[int(s.ref-1)*oneIf(s.tag == tag && s.ref != 0)*k.packer.width]
	}
	x.fetched = int32(sum)
}

func (k *Keys) packed(id int32) []uint64 { return k.words[int(id)*k.packer.width:][:k.packer.width] }

// lookPacked holds, by width, the loop for rows that the packer has from an index on.
var lookPacked = [widestPacked + 1]func(k *Keys, rows []int32, from int, insert bool){
	nil, lookArrays[[1]uint64], lookArrays[[2]uint64], lookArrays[[3]uint64], lookArrays[[4]uint64],
	lookArrays[[5]uint64], lookArrays[[6]uint64], lookArrays[[7]uint64], lookArrays[[8]uint64],
}

// lookArrays takes each key's words as one array, which is compared and copied without a loop.
func lookArrays[Key comparable](k *Keys, rows []int32, from int, insert bool) {
	x, found, tags := &k.packedIndex, k.found, k.packer.tags[from:][:len(rows)]
	keys, kept := asArrays[Key](k.packer.words)[from:][:len(rows)], asArrays[Key](k.words)
	slots, shift := x.slots, x.shift&31
	for n, i := range rows {
		tag := tags[n]
		at := int(tag >> shift)
		s := &slots[at]
		for s.ref != 0 && (s.tag != tag || keys[n] != kept[s.ref-1]) {
			at = (at + 1) & (len(slots) - 1)
			s = &slots[at]
		}
		if insert && s.ref == 0 {
			x.fill(s, tag, k.take())
			kept[s.ref-1] = keys[n]
		}
		found[i] = s.ref - 1
	}
}

func asArrays[Key any](words []uint64) []Key {
	return unsafe.Slice((*Key)(unsafe.Pointer(unsafe.SliceData(words))), uintptr(len(words))*8/unsafe.Sizeof(*new(Key)))
}

func (k *Keys) encodeLoose(columns []*batch.Vector, rows []int32, insert bool) {
	k.looseIndex.reserve(len(rows) * oneIf(insert))
	k.encoder.Encode(columns, rows)
	k.looseTags = batch.Resize(k.looseTags, len(rows))
	for n := range rows {
		k.looseTags[n] = tagOfBytes(k.encoder.Row(n))
	}
	k.looseIndex.prefetch(k.looseTags)
}

// lookLoose takes rows that the encoder has from an index on.
func (k *Keys) lookLoose(rows []int32, from int, insert bool) {
	for n, i := range rows {
		tag, key := k.looseTags[from+n], k.encoder.Row(from+n)
		s := k.looseIndex.probeBytes(tag, key, &k.encoded)
		if s.ref == 0 && insert {
			k.looseIndex.fill(s, tag, k.take())
			k.encoded.set(s.ref-1, key)
		}
		k.found[i] = s.ref - 1
	}
}

// Has reports whether id is in use.
func (k *Keys) Has(id int32) bool { return k.inUse[id] }

// Remove forgets a key. Its id will be given to another.
func (k *Keys) Remove(id int32) {
	switch k.removes = true; {
	case k.encoded.has(id):
		k.looseIndex.remove(tagOfBytes(k.encoded.get(id)), id)
		k.encoded.remove(id)
	case k.dense.refs != nil:
		k.dense.refs[k.words[id]-k.dense.base] = 0
	case k.packer.width > 0:
		k.packedIndex.remove(tagOfWords(k.packed(id)), id)
	}
	k.release(id)
}

// Read appends the keys with the given ids to columns.
func (k *Keys) Read(ids []int32, columns []*batch.Vector) {
	for len(ids) > 0 && len(columns) > 0 {
		n, isLoose := 1, k.encoded.has(ids[0])
		for n < len(ids) && k.encoded.has(ids[n]) == isLoose {
			n++
		}
		if isLoose {
			k.encoded.read(ids[:n], columns)
		} else {
			unpack(k.words, k.packer.width, ids[:n], columns, &k.arena)
		}
		ids = ids[n:]
	}
}

// Bytes returns the memory that the keys take.
func (k *Keys) Bytes() int64 {
	return k.memo.Bytes() + k.packedIndex.bytes() + k.looseIndex.bytes() + k.encoded.bytes() + int64(8*cap(k.words)+4*len(k.dense.refs))
}

// Found returns those of rows that have an id, in a list that it builds in *scratch.
func Found(ids, rows []int32, scratch *[]int32) []int32 {
	found, n := batch.Resize(*scratch, len(rows)), 0
	for _, i := range rows {
		found[n] = i
		n += oneIf(ids[i] != None)
	}
	*scratch = found
	return found[:n]
}
