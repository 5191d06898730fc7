package state

import (
	"github.com/zeebo/xxh3"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Keys numbers the distinct values of some columns, so that what belongs to a
// key can be kept in slices. NULL is a value like any other.
type Keys struct {
	ids
	index index

	// A key that is one integer is its own tag, which spares encoding, hashing
	// and comparing it. Its NULL, and the key of no columns, stay out of the index.
	isWord  bool
	words   []int64
	outside int32

	encoder Encoder
	encoded blobs
	hashes  []uint64

	found []int32
}

// NewKeys returns an empty set of keys with columns of the given types.
func NewKeys(columns []types.Type) *Keys {
	return &Keys{outside: None, isWord: len(columns) == 1 && columns[0].Storage() == types.StoreInt}
}

// Insert adds the keys at rows, which ascend. It returns their ids by position,
// in a slice that is valid until the next Insert or Find.
func (k *Keys) Insert(columns []*batch.Vector, rows []int32) []int32 {
	k.index.reserve(len(rows))
	return k.look(columns, rows, true)
}

// Find is like Insert, but gives None for a key that is absent.
func (k *Keys) Find(columns []*batch.Vector, rows []int32) []int32 {
	k.index.reserve(0)
	return k.look(columns, rows, false)
}

func (k *Keys) look(columns []*batch.Vector, rows []int32, insert bool) []int32 {
	if len(rows) == 0 {
		return nil
	}
	k.found = batch.Resize(k.found, int(rows[len(rows)-1])+1)
	switch {
	case len(columns) == 0:
		id := k.lookOutside(insert)
		for _, i := range rows {
			k.found[i] = id
		}
	case k.isWord:
		k.lookWords(columns[0], rows, insert)
	default:
		k.lookEncoded(columns, rows, insert)
	}
	return k.found
}

func (k *Keys) lookOutside(insert bool) int32 {
	if k.outside == None && insert {
		k.outside = k.take()
	}
	return k.outside
}

func (k *Keys) lookWords(column *batch.Vector, rows []int32, insert bool) {
	for _, i := range rows {
		if column.IsNull(int(i)) {
			k.found[i] = k.lookOutside(insert)
			continue
		}
		word := column.Ints[i]
		s := k.index.probe(uint64(word))
		if s.ref == 0 && insert {
			k.index.fill(s, uint64(word), k.take())
			k.words = Extend(k.words, k.Limit())
			k.words[s.ref-1] = word
		}
		k.found[i] = s.ref - 1
	}
}

func (k *Keys) lookEncoded(columns []*batch.Vector, rows []int32, insert bool) {
	k.encoder.Encode(columns, rows)
	// Hashing first leaves a short probing loop, whose cache misses overlap.
	k.hashes = batch.Resize(k.hashes, len(rows))
	for n := range rows {
		k.hashes[n] = xxh3.Hash(k.encoder.Row(n))
	}
	for n, i := range rows {
		key := k.encoder.Row(n)
		s := k.index.probeBytes(k.hashes[n], key, &k.encoded)
		if s.ref == 0 && insert {
			k.index.fill(s, k.hashes[n], k.take())
			k.encoded.set(s.ref-1, key)
		}
		k.found[i] = s.ref - 1
	}
}

// Has reports whether id is in use.
func (k *Keys) Has(id int32) bool { return k.inUse[id] }

// Remove forgets a key. Its id will be given to another.
func (k *Keys) Remove(id int32) {
	switch {
	case id == k.outside:
		k.outside = None
	case k.isWord:
		k.index.remove(uint64(k.words[id]), id)
	default:
		k.index.remove(xxh3.Hash(k.encoded.get(id)), id)
		k.encoded.remove(id)
	}
	k.release(id)
}

// Read appends the keys with the given ids to columns.
func (k *Keys) Read(ids []int32, columns []*batch.Vector) {
	switch {
	case len(columns) == 0:
	case k.isWord:
		column := columns[0]
		first := column.Grow(len(ids))
		for n, id := range ids {
			if id == k.outside {
				column.SetNull(first + n)
			} else {
				column.Ints[first+n] = k.words[id]
			}
		}
	default:
		k.encoded.read(ids, columns)
	}
}

// Bytes returns the memory that the keys take.
func (k *Keys) Bytes() int64 { return k.index.bytes() + k.encoded.bytes() + int64(8*cap(k.words)) }
