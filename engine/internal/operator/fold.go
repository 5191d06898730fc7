package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// fold takes every change kind, and at the end inserts the rows that are left.
// An updated row takes over the id of its old version, and so keeps its place.
type fold struct {
	defaults
	env     *Env
	columns []types.Field
	rows    *state.Rows
	encoder state.Encoder
}

func newFold(step *physical.Step, env *Env) *fold {
	return &fold{env: env, columns: step.Columns, rows: state.NewRows(true)}
}

func (f *fold) Push(_ int, b *batch.Batch) error {
	f.encoder.Encode(b.Columns, b.Rows())
	for k, i := range b.Rows() {
		if row := f.encoder.Row(k); !b.Kind(i).Retracts() {
			f.rows.Add(row)
		} else if id := f.rows.Find(row); id != state.None {
			f.rows.Remove(id)
		} else {
			f.env.drop(account.Absent, b, []int32{i})
		}
	}
	return nil
}

func (f *fold) End(int) error { return f.dump(f.env.Emit) }

func (f *fold) dump(emit func(*batch.Batch) error) error {
	out := newBatch(f.columns)
	return f.rows.Each(f.env.BatchRows, func(ids []int32) error { return emit(dumpRows(out, f.rows, ids)) })
}

func (f *fold) State() []state.Table {
	return []state.Table{{
		Name: "rows", Columns: f.columns,
		Size: func() (int64, int64) { return int64(f.rows.Len()), f.rows.Bytes() },
		Dump: f.dump,
		Load: func(b *batch.Batch) error { return f.Push(0, b) },
	}}
}

// dumpRows resets out to each copy of the rows with the given ids.
func dumpRows(out *batch.Batch, rows *state.Rows, ids []int32) *batch.Batch {
	out.Reset(0)
	out.Size = len(rows.Dump(ids, out.Columns))
	return out
}
