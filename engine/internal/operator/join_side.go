package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// joinSide is one input of a join, with the rows of it that the join keeps.
type joinSide struct {
	columns    []types.Field
	keyColumns []int
	// strict lists the key columns in which NULL matches nothing.
	strict []int
	outer  bool

	rows  *state.Rows
	byKey state.Lists
	// matches counts, by row, the rows of the other side that it is paired
	// with. Only an outer side keeps it.
	matches []int64

	encoder state.Encoder
	key     []*batch.Vector
	keyed   []int32
}

func newJoinSides(step *physical.Step, op *plan.Join) (sides [2]*joinSide, keys *state.Keys) {
	var keyTypes []types.Type
	for side := range sides {
		input := step.Inputs[side].From
		s := &joinSide{columns: input.Columns, keyColumns: op.KeyColumns(side)}
		// A join that only looks for matches counts those of each left row, and
		// keeps equal right rows once.
		s.outer = op.Outer[side] || op.Kind != plan.Pairs && side == plan.Left
		s.rows = state.NewRows(input.Updating || step.TTL[side] > 0 || op.Kind != plan.Pairs && side == plan.Right)
		keyTypes = nil
		for _, key := range op.Keys {
			keyTypes = append(keyTypes, s.columns[key.Columns[side]].Type)
			if !key.NullMatches {
				s.strict = append(s.strict, key.Columns[side])
			}
		}
		sides[side] = s
	}
	return sides, state.NewKeys(keyTypes)
}

// keyOf returns the key columns of b, and the rows whose key could match.
func (s *joinSide) keyOf(b *batch.Batch) (key []*batch.Vector, rows []int32) {
	rows = b.Rows()
	for _, c := range s.strict {
		rows = b.Columns[c].WithoutNulls(rows, &s.keyed)
	}
	s.key = b.Pick(s.keyColumns, s.key)
	return s.key, rows
}

// add keeps the k-th row that was last encoded.
func (s *joinSide) add(key int32, k int) int32 {
	id, isNew := s.rows.Add(s.encoder.Row(k))
	if isNew {
		s.byKey.Add(key, id)
	}
	if s.outer {
		s.matches = state.Extend(s.matches, s.rows.Limit())
	}
	return id
}

// remove takes back the k-th row that was last encoded, if it is there.
func (s *joinSide) remove(key int32, k int) (found bool) {
	id := s.rows.Find(s.encoder.Row(k))
	if id != state.None && s.rows.Remove(id) {
		s.byKey.Remove(key, id)
	}
	return id != state.None
}

// addAll keeps the given rows of b, and returns their ids if the side is outer.
func (s *joinSide) addAll(keys *state.Keys, b *batch.Batch, rows []int32) (ids []int32) {
	s.key = b.Pick(s.keyColumns, s.key)
	found := keys.Insert(s.key, rows)
	s.encoder.Encode(b.Columns[:len(s.columns)], rows)
	for k, i := range rows {
		if id := s.add(found[i], k); s.outer {
			ids = append(ids, id)
		}
	}
	return ids
}

// table presents the kept rows, each followed by its number of matches.
func (s *joinSide) table(name string, keys *state.Keys) state.Table {
	width := len(s.columns)
	columns := append(slices.Clip(s.columns), types.Field{Name: "matches", Type: types.BigInt})
	return state.Table{
		Name: name, Columns: columns, Keys: s.keyColumns,
		Size: func() (int64, int64) {
			return int64(s.rows.Len()), s.rows.Bytes() + s.byKey.Bytes() + int64(8*cap(s.matches)) + keys.Bytes()/2
		},
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(columns)
			return s.rows.Each(batch.DefaultRows, func(ids []int32) error {
				out.Reset(0)
				ids = s.rows.Dump(ids, out.Columns[:width])
				s.appendMatches(ids, out.Columns[width])
				out.Size = len(ids)
				return emit(out)
			})
		},
		Load: func(b *batch.Batch) error {
			for k, id := range s.addAll(keys, b, b.Rows()) {
				s.matches[id] = b.Columns[width].Ints[b.Rows()[k]]
			}
			return nil
		},
	}
}

func (s *joinSide) appendMatches(ids []int32, column *batch.Vector) {
	if !s.outer {
		column.AppendNulls(len(ids))
		return
	}
	for _, id := range ids {
		appendRepeated(column, s.matches[id], 1)
	}
}
