package operator

import (
	"cmp"
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// runningOver takes every change kind, and remembers every row. For each change
// it computes the calls over the row's partition with the row and without it,
// and updates the rows whose results differ. So a change takes time in
// proportion to the size of its partition.
type runningOver struct {
	defaults
	env *Env
	ranking
	calls *overCalls
	// with and without are the partition in those two forms, each row followed
	// by its results.
	with, without, out *batch.Batch
	ids                []int32
}

func newRunningOver(step *physical.Step, op *plan.Over, env *Env) *runningOver {
	o := &runningOver{env: env, with: newBatch(step.Columns), without: newBatch(step.Columns), out: newBatch(step.Columns)}
	o.init(step.Inputs[0].From, op.Partitioning, false, math.MaxInt64)
	o.calls = newOverCalls(o.columns, op)
	return o
}

func (o *runningOver) Push(_ int, b *batch.Batch) error {
	sets := o.begin(b)
	for k, i := range b.Rows() {
		var err error
		if !b.Kind(i).Retracts() {
			err = o.change(sets[i], int(o.keep(sets[i], k, b, i)), batch.Insert)
		} else if id := o.find(k); id != state.None {
			err = o.change(sets[i], int(o.rank(sets[i], id)), batch.Delete)
			o.forget(sets[i], id)
		} else {
			o.env.drop(account.Absent, b, []int32{i})
		}
		if err != nil {
			return err
		}
	}
	o.forgetEmpty(sets, b.Rows())
	return nil
}

// change emits what follows from inserting or deleting the kept row at a rank.
func (o *runningOver) change(set int32, rank int, kind batch.Kind) error {
	o.ids = o.ids[:0]
	o.ranked.Each(set, func(id int32, copies int64) {
		for range copies {
			o.ids = append(o.ids, id)
		}
	})
	if err := o.compute(o.with, o.ids); err != nil {
		return err
	}
	if err := o.compute(o.without, slices.Delete(o.ids, rank, rank+1)); err != nil {
		return err
	}
	o.out.Reset(0)
	o.emit(o.with, rank, kind)
	results := len(o.columns)
	for i := range o.without.Size {
		j := i
		if i >= rank {
			j++
		}
		switch {
		case batch.CompareRows(o.without.Columns[results:], i, o.with.Columns[results:], j) == 0:
		case kind == batch.Insert:
			o.emit(o.without, i, batch.UpdateBefore)
			o.emit(o.with, j, batch.UpdateAfter)
		default:
			o.emit(o.with, j, batch.UpdateBefore)
			o.emit(o.without, i, batch.UpdateAfter)
		}
	}
	return cmp.Or(o.env.Context.Err(), o.env.Emit(o.out))
}

func (o *runningOver) compute(partition *batch.Batch, ids []int32) error {
	partition.Reset(0)
	o.rows.Read(ids, partition.Columns[:len(o.columns)])
	partition.Size = len(ids)
	o.calls.begin(partition)
	results, err := o.calls.next(partition.Rows())
	for c, result := range results {
		partition.Columns[len(o.columns)+c].Append(result, partition.Rows())
	}
	return err
}

func (o *runningOver) emit(partition *batch.Batch, i int, kind batch.Kind) {
	for c, column := range o.out.Columns {
		column.Append(partition.Columns[c], partition.Rows()[i:i+1])
	}
	o.out.Kinds, o.out.Size = append(o.out.Kinds, kind), o.out.Size+1
}

func (o *runningOver) State() []state.Table { return o.tables() }
