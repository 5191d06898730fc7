package agg

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Slots accumulates calls in places that the caller numbers, for what has no
// fixed key: a session that may merge with another, or a moving frame. Its
// methods take the slot of each row by position.
type Slots struct {
	groups *Changelog
	saved  *batch.Batch
}

// NewSlots returns empty slots. It ignores the Keys of spec.
func NewSlots(spec Spec) *Slots {
	spec.Keys = nil
	return &Slots{groups: NewChangelog(spec), saved: batch.New(types.TypesOf(spec.SavedColumns()))}
}

// Grow makes room for the slots below limit.
func (s *Slots) Grow(limit int) { s.groups.grow(limit) }

// Add takes in rows.
func (s *Slots) Add(b *batch.Batch, rows, slots []int32) { s.groups.add(b, rows, slots) }

// Run takes in the rows of b. It returns, for each call, the result after each
// row by position.
func (s *Slots) Run(b *batch.Batch, slots []int32) []*batch.Vector {
	s.groups.run(b, slots)
	return s.groups.running
}

// Rows returns the number of rows in a slot that have not been retracted.
func (s *Slots) Rows(slot int32) int64 { return s.groups.rows[slot] }

// Clear empties a slot.
func (s *Slots) Clear(slot int32) { s.groups.clear(slot) }

// Move adds what one slot holds to another, and empties it.
func (s *Slots) Move(from, to int32) {
	s.saved.Reset(0)
	s.Save([]int32{from}, s.saved.Columns)
	s.Merge(s.saved.Columns, batch.All(1), []int32{to})
	s.Clear(from)
}

// Results appends the result of each call to columns.
func (s *Slots) Results(slots []int32, columns []*batch.Vector) { s.groups.Results(slots, columns) }

// SavedColumns describes the rows of Save.
func (s *Slots) SavedColumns() []types.Field { return s.groups.spec.SavedColumns() }

// Save appends the state of slots to columns.
func (s *Slots) Save(slots []int32, columns []*batch.Vector) { s.groups.Save(slots, columns) }

// Merge adds saved state to slots.
func (s *Slots) Merge(columns []*batch.Vector, rows, slots []int32) {
	s.groups.merge(columns, rows, slots)
}

// Err tells of a result that could not be computed.
func (s *Slots) Err() error { return s.groups.Err() }

// Bytes returns the memory that the slots take.
func (s *Slots) Bytes() int64 { return s.groups.Bytes() }
