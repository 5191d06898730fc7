package physical

import (
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

// Planner plans the queries of one job.
type Planner struct {
	// Parallelism is that of steps on Go records, and TableParallelism that of
	// the others. Spread is that of steps before which the user has asked for
	// records to be redistributed.
	Parallelism, TableParallelism, Spread int
	// FinalRecords makes the steps on Go records emit only final results.
	FinalRecords bool
	Job          *task.Job
	// StateTTL is how long steps of SQL keep state that time does not free, or 0.
	StateTTL time.Duration
	// KeepsPositions gives each split of a stream to one subtask, which can then say
	// how far it has been read.
	KeepsPositions bool

	streaming bool
	// shared holds the steps on Go records, which run once however many
	// queries read them.
	shared map[*plan.Node]*Step
}

// order is how much of its input's order a step depends on. The less, the more
// cores can read.
type order uint8

const (
	anyOrder   order = iota
	splitOrder       // that within each file or partition
	totalOrder       // one sequence, the same in every run
)

// Plan returns the last step of a query. It asks the sources for their splits.
func (p *Planner) Plan(q opt.Query) (*Step, error) {
	p.streaming = q.Streaming
	return p.plan(q.Root, splitOrder)
}

func (p *Planner) plan(n *plan.Node, want order) (*Step, error) {
	if !n.HasRecords() {
		return p.choose(n, want)
	}
	if step, ok := p.shared[n]; ok {
		return step, nil
	}
	step, err := p.choose(n, totalOrder)
	if p.shared == nil {
		p.shared = map[*plan.Node]*Step{}
	}
	p.shared[n] = step
	return step, err
}

func (p *Planner) choose(n *plan.Node, want order) (*Step, error) {
	step := &Step{Node: n, Columns: n.Fields(), Streaming: p.streaming, Updating: p.streaming && n.Updating}
	if tuning := n.Tuning(); tuning != nil {
		step.Tuning = *tuning
	}
	if scan, ok := n.Op.(*plan.Scan); ok {
		return step, p.scan(step, scan, want)
	}
	if onRecords(n) {
		return step, p.records(step)
	}
	inputs := make([]*Step, len(n.Inputs))
	for i, input := range n.Inputs {
		var err error
		if inputs[i], err = p.plan(input, p.inputOrder(n, want)); err != nil {
			return nil, err
		}
	}
	if step = p.relational(step, inputs); MustRunAlone(n) {
		step.gather(inputs...)
	}
	return step, nil
}

func (p *Planner) scan(step *Step, op *plan.Scan, want order) (err error) {
	limit, chosen := p.TableParallelism, step.Tuning.Parallelism
	switch {
	case chosen > 0:
		limit, want = chosen, anyOrder
	case op.Traits.Parallel:
		limit, want = p.Parallelism, splitOrder
	case want == totalOrder:
		limit = 1
	}
	if step.Splits, err = op.Source.Splits(connector.Scan{Columns: op.Read, Conditions: op.Conditions, Limit: op.Limit, Clock: p.Job.Clock, Job: p.Job, Parallelism: limit}); err != nil {
		return diag.At(step.Node.Span, diag.IO, err)
	}
	step.SharedSplits = want == anyOrder && op.Traits.Bytes > 0 && (!p.KeepsPositions || !p.streaming)
	if step.Parallelism, step.Distributed = limit, chosen > 0; !step.SharedSplits && chosen == 0 {
		step.Parallelism = max(1, min(limit, len(step.Splits)))
	}
	step.Interleaved = len(step.Splits) > step.Parallelism
	return nil
}

// writesVariable reports whether a step calls a Go function that changes a
// variable outside itself.
func writesVariable(n *plan.Node) bool {
	isSerial := func(call agg.Call) bool { return call.Binding.Serial }
	return callsWriter(n.Funcs()) || slices.ContainsFunc(n.AggregateCalls(), isSerial) || slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool {
		return e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Binding.Serial })
	})
}

// count returns the numbers below n.
func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
