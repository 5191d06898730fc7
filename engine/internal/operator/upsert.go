package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// upsertSink takes every change kind, and tells a sink with a key what each key
// now holds: its newest row, or a deletion.
//
// Unless the query is known to have one row for each key, it remembers all rows.
// After a shuffle, the new row of a key may overtake the retraction of its old
// one, which must then not delete it.
type upsertSink struct {
	sink
	columns []types.Field
	key     []int
	unique  bool

	keys *state.Keys
	rows *state.Rows
	live [][]int32 // by key: the ids of its rows, oldest first

	encoder state.Encoder
	picked  []*batch.Vector
	out     *batch.Batch
}

func newSink(step *physical.Step, op *plan.Sink, env *Env) Operator {
	key := op.Sink.Traits().Key
	if key == nil || !step.Updating {
		return &sink{env: env}
	}
	input := step.Node.Inputs[0]
	return &upsertSink{
		sink: sink{env: env}, columns: input.Fields(), key: key, unique: groupsBy(input, key),
		keys: state.NewKeys(types.TypesOf(input.Pick(key).Fields())), rows: state.NewRows(true), out: newBatch(input.Fields()),
	}
}

// groupsBy reports whether the given columns are exactly the keys of the step
// that makes n's rows.
func groupsBy(n *plan.Node, columns []int) bool {
	sorted := slices.Sorted(slices.Values(columns))
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		return slices.Equal(sorted, plan.Leading(len(op.Keys)))
	case *plan.Normalize:
		return slices.Equal(sorted, slices.Sorted(slices.Values(op.Keys)))
	case *plan.Project:
		for k, c := range sorted {
			e := op.Exprs[c].Unretyped()
			if e.Name == "NOT_NULL" {
				e = e.Args[0].Unretyped()
			}
			if sorted[k] = e.Index; e.Op != expr.OpColumn {
				return false
			}
		}
		return groupsBy(n.Inputs[0], sorted)
	default:
		return false
	}
}

func (u *upsertSink) Push(_ int, b *batch.Batch) error {
	if u.apply(b); u.out.Size > 0 {
		if err := u.env.Writer.Write(u.out); err != nil {
			return err
		}
	}
	u.env.Ledger.Out.Add(int64(b.Len()))
	return nil
}

// apply leaves in u.out what the sink is to be told.
func (u *upsertSink) apply(b *batch.Batch) {
	u.out.Reset(0)
	rows := b.Rows()
	if u.unique { // the new row of an update is sure to follow
		u.out.Append(b, slices.DeleteFunc(slices.Clone(rows), func(i int32) bool { return b.Kind(i) == batch.UpdateBefore }))
		return
	}
	u.picked = b.Pick(u.key, u.picked)
	keys := u.keys.Insert(u.picked, rows)
	u.live = state.Extend(u.live, u.keys.Limit())
	u.encoder.Encode(b.Columns, rows)
	for k, i := range rows {
		key := keys[i]
		if !b.Kind(i).Retracts() {
			id, _ := u.rows.Add(u.encoder.Row(k))
			u.live[key] = append(u.live[key], id)
			u.emit(batch.UpdateAfter, id)
			continue
		}
		replaced := k+1 < len(rows) && keys[rows[k+1]] == key && !b.Kind(rows[k+1]).Retracts()
		u.retract(key, u.rows.Find(u.encoder.Row(k)), replaced, b, i)
	}
	for _, i := range rows {
		if key := keys[i]; len(u.live[key]) == 0 && u.keys.Has(key) {
			u.keys.Remove(key)
		}
	}
}

// retract forgets a row, or the key's oldest if it has no such row: a column
// such as NOW() differs between a row and its retraction.
func (u *upsertSink) retract(key, id int32, replaced bool, b *batch.Batch, i int32) {
	live := u.live[key]
	at := max(slices.Index(live, id), 0)
	if len(live) > 0 {
		u.rows.Remove(live[at])
		live = slices.Delete(live, at, at+1)
	}
	switch u.live[key] = live; {
	case replaced:
	case len(live) == 0:
		for c, column := range u.out.Columns {
			column.Append(b.Columns[c], []int32{i})
		}
		u.out.Size, u.out.Kinds = u.out.Size+1, append(u.out.Kinds, batch.Delete)
	case at == len(live):
		u.emit(batch.UpdateAfter, live[at-1])
	}
}

func (u *upsertSink) emit(kind batch.Kind, id int32) {
	u.rows.Read([]int32{id}, u.out.Columns)
	u.out.Size, u.out.Kinds = u.out.Size+1, append(u.out.Kinds, kind)
}

func (u *upsertSink) State() []state.Table {
	if u.unique {
		return nil
	}
	return []state.Table{{
		Name: "rows by key", Columns: u.columns, Keys: u.key,
		Size: func() (int64, int64) { return int64(u.rows.Len()), u.keys.Bytes() + u.rows.Bytes() },
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(u.columns)
			for ids := range slices.Chunk(slices.Concat(u.live...), u.env.BatchRows) {
				out.Reset(0)
				u.rows.Read(ids, out.Columns)
				out.Size = len(ids)
				if err := emit(out); err != nil {
					return err
				}
			}
			return nil
		},
		Load: func(b *batch.Batch) error {
			u.apply(b)
			return nil
		},
	}}
}
