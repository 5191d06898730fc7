package operator

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// onlySet is the one set that topN keeps in its state.Sorted.
const onlySet = 0

// topN takes every change kind. It inserts a row when it enters a range of
// ranks, and deletes it when it leaves. If rows can be retracted it remembers
// them all, and otherwise only those up to the end of the range.
type topN struct {
	defaults
	env       *Env
	columns   []types.Field
	order     rowOrder
	skip, end int64
	retracts  bool

	rows   *state.Rows
	ranked *state.Sorted[int32] // of ids
	// By id: the columns that order the rows, and when each arrived.
	sortColumns []*batch.Vector
	arrivals    []int64
	arrived     int64

	encoder state.Encoder
	out     *batch.Batch
}

func newTopN(step *physical.Step, op *plan.Sort, env *Env) *topN {
	t := &topN{
		env: env, columns: step.Columns, order: op.Keys, skip: op.Offset, end: op.End(), retracts: step.Inputs[0].From.Updating,
		sortColumns: batch.NewVectors(types.TypesOf(step.Columns)), out: newBatch(step.Columns),
	}
	t.rows = state.NewRows(t.retracts)
	t.ranked = state.NewSorted(func(a, b int32) int {
		return cmp.Or(t.order.compare(t.sortColumns, int(a), t.sortColumns, int(b)), cmp.Compare(t.arrivals[a], t.arrivals[b]))
	})
	return t
}

func (t *topN) Push(_ int, b *batch.Batch) error {
	t.out.Reset(0)
	t.encoder.Encode(b.Columns, b.Rows())
	for k, i := range b.Rows() {
		switch row := t.encoder.Row(k); {
		case b.Kind(i).Retracts():
			if !t.retract(row) {
				t.env.drop(account.Absent, b, []int32{i})
			}
		case t.canNeverEnter(b, i):
			t.env.drop(account.BeyondLimit, b, []int32{i})
		default:
			t.insert(t.keep(row, b, i))
		}
	}
	return t.env.Emit(t.out)
}

func (t *topN) size() int64 { return t.ranked.Len(onlySet) }

func (t *topN) canNeverEnter(b *batch.Batch, i int32) bool {
	return t.skip == t.end ||
		!t.retracts && t.size() == t.end && t.order.compare(b.Columns, int(i), t.sortColumns, int(t.ranked.At(onlySet, t.end-1))) >= 0
}

// keep adds a row to the state, and returns its rank.
func (t *topN) keep(row []byte, b *batch.Batch, i int32) int64 {
	id, isNew := t.rows.Add(row)
	if isNew {
		t.arrived++
		t.arrivals = state.Extend(t.arrivals, t.rows.Limit())
		t.arrivals[id] = t.arrived
		for _, key := range t.order {
			column := t.sortColumns[key.Column]
			column.Grow(t.rows.Limit() - column.Len())
			column.Set(int(id), b.Columns[key.Column], int(i))
		}
	}
	t.ranked.Add(onlySet, id, 1)
	return t.ranked.Rank(onlySet, id) - 1
}

// insert emits what follows from a new row at a rank: the rows after it have
// all moved down by one.
func (t *topN) insert(rank int64) {
	if rank < t.end {
		t.emitRank(t.end, batch.Delete)
		t.emitRank(max(rank, t.skip), batch.Insert)
	}
	if !t.retracts && t.size() > t.end {
		t.forget(t.ranked.At(onlySet, t.end))
	}
}

func (t *topN) retract(row []byte) (found bool) {
	id := t.rows.Find(row)
	if id == state.None {
		return false
	}
	if rank := t.ranked.Rank(onlySet, id) - 1; rank < t.end {
		t.emitRank(max(rank, t.skip), batch.Delete)
		t.emitRank(t.end, batch.Insert)
	}
	t.forget(id)
	return true
}

func (t *topN) forget(id int32) {
	t.ranked.Add(onlySet, id, -1)
	t.rows.Remove(id)
}

// emitRank emits the row at a rank, if there is one.
func (t *topN) emitRank(rank int64, kind batch.Kind) {
	if rank < t.size() {
		t.rows.Read([]int32{t.ranked.At(onlySet, rank)}, t.out.Columns)
		t.out.Kinds = append(t.out.Kinds, kind)
		t.out.Size++
	}
}

// The rows are dumped in order, so loading them keeps the order of equal ones.
func (t *topN) State() []state.Table {
	return []state.Table{{
		Name: "ranked rows", Columns: t.columns,
		Size: func() (int64, int64) { return t.size(), t.rows.Bytes() + t.ranked.Bytes() + int64(8*cap(t.arrivals)) },
		Dump: func(emit func(*batch.Batch) error) error {
			var ids []int32
			t.ranked.Each(onlySet, func(id int32, _ int64) { ids = append(ids, id) })
			out := newBatch(t.columns)
			for some := range slices.Chunk(ids, batch.DefaultRows) {
				if err := emit(dumpRows(out, t.rows, some)); err != nil {
					return err
				}
			}
			return nil
		},
		Load: func(b *batch.Batch) error {
			t.encoder.Encode(b.Columns, b.Rows())
			for k, i := range b.Rows() {
				t.keep(t.encoder.Row(k), b, i)
			}
			return nil
		},
	}}
}
