package operator

import (
	"slices"
	"sort"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// sortedOver takes inserts. When they end it sorts them by partition and order,
// and emits each with the results of the calls.
type sortedOver struct {
	defaults
	env       *Env
	partition []int
	sorter    *sorter // nil if there is nothing to sort by
	calls     *overCalls
	// pending holds sorted rows. Its last partition may be incomplete.
	pending, copies *batch.Batch
	out             batch.Batch
}

func newSortedOver(step *physical.Step, op *plan.Over, env *Env) *sortedOver {
	columns := step.Inputs[0].From.Columns
	o := &sortedOver{env: env, partition: op.Partition, calls: newOverCalls(columns, op), pending: newBatch(columns), copies: newBatch(columns)}
	if keys := slices.Concat(o.calls.partition, op.Order); len(keys) > 0 {
		sorted := *env
		sorted.Emit = o.collect
		o.sorter = newSort(&physical.Step{Columns: columns}, &plan.Sort{Keys: keys, Limit: plan.NoLimit}, &sorted)
	}
	return o
}

func (o *sortedOver) Push(_ int, b *batch.Batch) error {
	if o.sorter != nil {
		return o.sorter.Push(0, b)
	}
	o.pending.Append(&batch.Batch{Columns: b.Columns}, b.Rows())
	return nil
}

// collect takes sorted rows, and emits the partitions that they complete.
func (o *sortedOver) collect(b *batch.Batch) error {
	if err := o.env.Context.Err(); err != nil || b.Size == 0 {
		return err
	}
	last := b.Size - 1
	first := sort.Search(last, func(i int) bool { return o.calls.partition.compare(b.Columns, i, b.Columns, last) == 0 })
	o.pending.Append(b, b.Rows()[:first])
	if o.pending.Size > 0 && o.calls.partition.compare(o.pending.Columns, o.pending.Size-1, b.Columns, last) != 0 {
		if err := o.flush(); err != nil {
			return err
		}
	}
	o.pending.Append(b, b.Rows()[first:])
	return nil
}

func (o *sortedOver) flush() error {
	o.calls.begin(o.pending)
	for rows := range slices.Chunk(o.pending.Rows(), o.env.BatchRows) {
		results, err := o.calls.next(rows)
		if err != nil {
			return err
		}
		o.copies.Reset(0)
		o.copies.Append(o.pending, rows)
		o.out.Columns = append(append(o.out.Columns[:0], o.copies.Columns...), results...)
		if err := o.env.Emit(withColumns(&o.out, o.copies)); err != nil {
			return err
		}
	}
	o.pending.Reset(0)
	return nil
}

func (o *sortedOver) End(int) error {
	if o.sorter != nil {
		if err := o.sorter.End(0); err != nil {
			return err
		}
	}
	return o.flush()
}

func (o *sortedOver) State() []state.Table {
	table := batchesTable("rows", o.calls.columns, func() []*batch.Batch { return []*batch.Batch{o.pending} })
	if o.sorter != nil {
		table = o.sorter.State()[0]
	}
	table.Keys, table.Load = o.partition, func(b *batch.Batch) error { return o.Push(0, b) }
	return []state.Table{table}
}
