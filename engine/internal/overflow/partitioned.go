package overflow

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/spill"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const (
	partitions = 32
	// Beyond maxDepth, what does not fit must be the rows of a few keys.
	maxDepth = 3
)

// Partitioning is what a step needs to be worked through in partitions.
type Partitioning struct {
	Step *physical.Step
	Env  *operator.Env
	File *spill.File
	// Check is told of the state of the partition at hand, and reports whether that
	// is too large. It fails if that could not be helped.
	Check func(tables []state.Table, canDivide bool) (tooLarge bool, err error)
}

// partitioned stands in for an operator that has run out of memory. It deals that
// one's state and all further input out by key. At the end it gives each
// partition to a new operator, which may in turn run out.
type partitioned struct {
	Partitioning
	depth      int
	keys       [][]int
	inputsLeft int
	// saved holds a run for each table and partition, and waiting for each input and partition.
	saved, waiting [][]*spill.Run
	partitioner    state.Partitioner
	columns        []*batch.Vector
}

// TakeOver returns what stands in for the operator that has the tables.
func (p Partitioning) TakeOver(tables []state.Table, inputsLeft int) (operator.Operator, error) {
	return p.takeOver(tables, inputsLeft, 1)
}

func (p Partitioning) takeOver(tables []state.Table, inputsLeft, depth int) (operator.Operator, error) {
	o := &partitioned{Partitioning: p, depth: depth, keys: inputKeys(p.Step), inputsLeft: inputsLeft}
	o.partitioner = state.Partitioner{Groups: partitions, Seed: uint64(depth)}
	for _, edge := range p.Step.Inputs {
		o.waiting = append(o.waiting, p.newRuns(edge.From.Columns))
	}
	for _, table := range tables {
		runs := p.newRuns(table.Columns)
		if err := table.Dump(func(b *batch.Batch) error { return o.deal(b, table.Keys, runs) }); err != nil {
			return nil, err
		}
		if err := sealAll(runs); err != nil {
			return nil, err
		}
		o.saved = append(o.saved, runs)
	}
	return o, nil
}

func (p Partitioning) newRuns(columns []types.Field) []*spill.Run {
	runs := make([]*spill.Run, partitions)
	for i := range runs {
		runs[i] = p.File.NewRun(columns)
	}
	return runs
}

func sealAll(runs []*spill.Run) (err error) {
	for _, run := range runs {
		err = cmp.Or(err, run.Seal())
	}
	return err
}

func (o *partitioned) deal(b *batch.Batch, keys []int, runs []*spill.Run) error {
	o.columns = b.Pick(keys, o.columns)
	for k, rows := range o.partitioner.Split(o.columns, b.Rows(), partitions) {
		if err := runs[k].Write(b, rows); err != nil {
			return err
		}
	}
	return o.Env.Context.Err()
}

func (o *partitioned) Push(input int, b *batch.Batch) error {
	return o.deal(b, o.keys[input], o.waiting[input])
}
func (*partitioned) Advance(int64) error { return nil }

func (o *partitioned) End(input int) error {
	err := sealAll(o.waiting[input])
	o.inputsLeft--
	for k := 0; k < partitions && o.inputsLeft == 0 && err == nil; k++ {
		err = o.work(k)
	}
	return err
}

func (o *partitioned) work(partition int) error {
	op := operator.New(o.Step, o.Env)
	tables := op.State()
	if hooked, ok := op.(operator.Hooked); ok {
		if err := hooked.Open(); err != nil {
			return err
		}
	}
	for t, runs := range o.saved {
		if err := runs[partition].Each(o.Env.BatchRows, tables[t].Load); err != nil {
			return err
		}
	}
	inputs := o.inputOrder()
	for done, input := range inputs {
		err := o.waiting[input][partition].Each(o.Env.BatchRows, func(b *batch.Batch) error {
			if err := cmp.Or(o.Env.Context.Err(), op.Push(input, b)); err != nil || tables == nil {
				return err
			}
			canDivide := o.depth < maxDepth
			tooLarge, err := o.Check(tables, canDivide)
			if err == nil && tooLarge && canDivide {
				op, err = o.takeOver(tables, len(inputs)-done, o.depth+1)
				tables = nil
			}
			return err
		})
		if err == nil {
			err = op.End(input)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inputOrder puts first the input that is looked up in.
func (o *partitioned) inputOrder() []int {
	inputs := plan.Leading(len(o.Step.Inputs))
	if len(inputs) == 2 && (o.Step.BuildSide == 1 || o.Step.Phases != nil && o.Step.Phases[1] < o.Step.Phases[0]) {
		slices.Reverse(inputs)
	}
	return inputs
}

func (o *partitioned) State() []state.Table {
	return []state.Table{{
		Name: "partitions on disk", Size: func() (int64, int64) { return 0, 0 },
		Dump: func(func(*batch.Batch) error) error {
			return diag.Errorf(o.Step.Node.Span, diag.Unsupported, "%s runs in batch mode and has spilled to disk, so it cannot be saved", o.Step.Name()).
				Hintf("raise 'runnel.memory.limit', or run it as a job of its own")
		},
	}}
}
