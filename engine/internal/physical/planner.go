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
	// Apart is set if subtasks run in different processes, and so can share no split.
	Apart bool

	// Optimizer is the one that has rewritten the queries.
	Optimizer *opt.Optimizer

	streaming bool
	// demands and planned are by node, which is planned once however many read it.
	demands map[*plan.Node]*demand
	planned map[*plan.Node][]*Step
}

// order is how much of its input's order a step depends on. The less, the more
// cores can read.
type order uint8

const (
	anyOrder   order = iota
	splitOrder       // that within each file or partition
	totalOrder       // one sequence, the same in every run
)

// Plan returns the last step of each query. It asks the sources for their splits.
func (p *Planner) Plan(queries ...opt.Query) ([]*Step, error) {
	p.planned = map[*plan.Node][]*Step{}
	p.findDemands(queries)
	sinks := make([]*Step, len(queries))
	for i, q := range queries {
		p.streaming = q.Streaming
		var err error
		if sinks[i], err = p.cheapest(q.Root); err != nil {
			return nil, err
		}
	}
	p.noteReuse(sinks)
	return sinks, nil
}

func (p *Planner) cheapest(n *plan.Node) (*Step, error) {
	candidates, err := p.plan(n)
	if err != nil {
		return nil, err
	}
	return candidates[0], nil
}

// plan returns the ways to compute a node that are worth keeping, cheapest first.
func (p *Planner) plan(n *plan.Node) ([]*Step, error) {
	if candidates, ok := p.planned[n]; ok {
		return candidates, nil
	}
	candidates, err := p.enumerate(n)
	if err != nil {
		return nil, err
	}
	p.planned[n] = p.prune(n, candidates)
	return p.planned[n], nil
}

func (p *Planner) newStep(n *plan.Node) *Step {
	step := &Step{Node: n, Columns: n.Fields(), Streaming: p.streaming, Updating: p.streaming && n.Updating}
	step.Estimate = p.Optimizer.Estimate(n)
	if tuning := n.Tuning(); tuning != nil {
		step.Tuning = *tuning
	}
	return step
}

func (p *Planner) enumerate(n *plan.Node) (candidates []*Step, err error) {
	if scan, ok := n.Op.(*plan.Scan); ok {
		step := p.newStep(n)
		return []*Step{step}, p.scan(step, scan, p.demands[n].order)
	}
	if onRecords(n) {
		step := p.newStep(p.withFlatUnions(n))
		err := p.records(step)
		if process, ok := n.Op.(*plan.Process); ok && err == nil && process.Pairing != nil {
			return p.recordJoins(step, process), nil
		}
		return []*Step{step}, err
	}
	choices := make([][]*Step, len(n.Inputs))
	for i, input := range n.Inputs {
		if choices[i], err = p.plan(input); err != nil {
			return nil, err
		}
	}
	for _, inputs := range combinations(choices) {
		candidates = append(candidates, p.relational(n, inputs)...)
	}
	return candidates, nil
}

// combinations picks one candidate for each input, in every way. A union of
// many makes no use of their properties, and takes the cheapest.
func combinations(choices [][]*Step) [][]*Step {
	all := [][]*Step{nil}
	for _, candidates := range choices {
		if len(choices) > 2 {
			candidates = candidates[:1]
		}
		var longer [][]*Step
		for _, picked := range all {
			for _, candidate := range candidates {
				longer = append(longer, append(slices.Clip(picked), candidate))
			}
		}
		all = longer
	}
	return all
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
	step.SharedSplits = want == anyOrder && op.Traits.Bytes > 0 && (!p.KeepsPositions || !p.streaming) && !p.Apart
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
