package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// normalize takes every change kind, and remembers the latest row of each key.
// An added row inserts or updates its key, and any retraction deletes it. An
// old row of an update is dropped, as in Flink: the new one follows.
type normalize struct {
	defaults
	env     *Env
	columns []types.Field
	key     []int

	keys   *state.Keys
	rows   *state.Rows
	latest []int32 // by key: the id of its row, plus one

	encoder state.Encoder
	picked  []*batch.Vector
	out     *batch.Batch
}

func newNormalize(step *physical.Step, op *plan.Normalize, env *Env) *normalize {
	keyTypes := make([]types.Type, len(op.Keys))
	for i, c := range op.Keys {
		keyTypes[i] = step.Columns[c].Type
	}
	return &normalize{
		env: env, columns: step.Columns, key: op.Keys,
		keys: state.NewKeys(keyTypes), rows: state.NewRows(true), out: newBatch(step.Columns),
	}
}

func (z *normalize) Push(_ int, b *batch.Batch) error {
	if z.apply(b); z.out.Size == 0 {
		return nil
	}
	return z.env.Emit(z.out)
}

// apply leaves in z.out the changes that b makes.
func (z *normalize) apply(b *batch.Batch) {
	z.out.Reset(0)
	z.picked = b.Pick(z.key, z.picked)
	keys := z.keys.Insert(z.picked, b.Rows())
	z.encoder.Encode(b.Columns, b.Rows())
	for k, i := range b.Rows() {
		z.latest = state.Extend(z.latest, int(keys[i])+1)
		z.change(b, i, keys[i], z.encoder.Row(k))
	}
	for _, i := range b.Rows() {
		if key := keys[i]; z.latest[key] == 0 && z.keys.Has(key) {
			z.keys.Remove(key)
		}
	}
}

func (z *normalize) change(b *batch.Batch, i, key int32, row []byte) {
	old, kind := z.latest[key]-1, b.Kind(i)
	switch {
	case kind == batch.UpdateBefore, kind == batch.Delete && old < 0, kind != batch.Delete && old >= 0 && z.rows.Find(row) == old:
		z.env.drop(account.Filtered, b, []int32{i})
		return
	case kind == batch.Delete:
		z.emit(batch.Delete, old, b, i)
		z.rows.Remove(old)
		z.latest[key] = 0
		return
	case old >= 0:
		z.emit(batch.UpdateBefore, old, b, i)
		z.rows.Remove(old)
		kind = batch.UpdateAfter
	default:
		kind = batch.Insert
	}
	id, _ := z.rows.Add(row)
	z.latest[key] = id + 1
	z.emit(kind, id, b, i)
}

// emit adds a stored row to z.out, as a result of row i of b.
func (z *normalize) emit(kind batch.Kind, id int32, b *batch.Batch, i int32) {
	z.rows.Read([]int32{id}, z.out.Columns)
	z.out.Size, z.out.Kinds = z.out.Size+1, append(z.out.Kinds, kind)
	if len(b.Marks) > 0 {
		z.out.Marks = append(z.out.Marks, b.Marks[i])
	}
}

func (z *normalize) State() []state.Table {
	return []state.Table{{
		Name: "latest rows", Columns: z.columns, Keys: z.key,
		Size: func() (int64, int64) { return int64(z.rows.Len()), z.keys.Bytes() + z.rows.Bytes() },
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(z.columns)
			return z.rows.Each(z.env.BatchRows, func(ids []int32) error { return emit(dumpRows(out, z.rows, ids)) })
		},
		Load: func(b *batch.Batch) error {
			z.apply(b)
			return nil
		},
	}}
}

func (z *normalize) forgetKeys(_ int, keys *batch.Batch) {
	for _, key := range z.keys.Find(keys.Columns, keys.Rows()) {
		if key != state.None {
			z.rows.Remove(z.latest[key] - 1)
			z.latest[key] = 0
			z.keys.Remove(key)
		}
	}
}
