package state

import "github.com/runnel/runnel/engine/internal/batch"

// Rows keeps whole rows, encoded, so that fetching one costs one cache miss
// however many columns it has.
type Rows struct {
	ids
	encoded blobs
	// A store that takes retractions keeps equal rows once, and counts them.
	retractable bool
	index       index
	copies      []int32
}

// NewRows returns an empty store. Only a retractable one can Find.
func NewRows(retractable bool) *Rows { return &Rows{retractable: retractable} }

// IsRetractable reports whether the store keeps equal rows once.
func (r *Rows) IsRetractable() bool { return r.retractable }

// Add adds a copy of an encoded row, and reports whether its id is new.
func (r *Rows) Add(row []byte) (id int32, isNew bool) {
	if !r.retractable {
		id = r.take()
		r.encoded.set(id, row)
		return id, true
	}
	r.index.reserve(1)
	tag := tagOfBytes(row)
	s := r.index.probeBytes(tag, row, &r.encoded)
	if isNew = s.ref == 0; isNew {
		r.index.fill(s, tag, r.take())
		r.encoded.set(s.ref-1, row)
		r.copies = Extend(r.copies, r.Limit())
	}
	r.copies[s.ref-1]++
	return s.ref - 1, isNew
}

// Find returns the id of an encoded row, or None.
func (r *Rows) Find(row []byte) int32 {
	r.index.reserve(0)
	return r.index.probeBytes(tagOfBytes(row), row, &r.encoded).ref - 1
}

// Copies returns how often a row is present.
func (r *Rows) Copies(id int32) int32 {
	if !r.retractable {
		return 1
	}
	return r.copies[id]
}

// Remove takes away one copy of a row, and reports whether it was the last.
func (r *Rows) Remove(id int32) (gone bool) {
	if r.retractable {
		if r.copies[id]--; r.copies[id] > 0 {
			return false
		}
		r.index.remove(tagOfBytes(r.encoded.get(id)), id)
	}
	r.encoded.remove(id)
	r.release(id)
	return true
}

// Read appends the rows with the given ids to columns. None gives NULLs.
func (r *Rows) Read(ids []int32, columns []*batch.Vector) { r.encoded.read(ids, columns) }

// Dump appends each copy of the rows with the given ids to columns, and
// returns the id of each row that it appended.
func (r *Rows) Dump(ids []int32, columns []*batch.Vector) []int32 {
	var repeated []int32
	for _, id := range ids {
		for range r.Copies(id) {
			repeated = append(repeated, id)
		}
	}
	r.Read(repeated, columns)
	return repeated
}

// Bytes returns the memory that the rows take.
func (r *Rows) Bytes() int64 { return r.encoded.bytes() + r.index.bytes() + int64(4*cap(r.copies)) }
