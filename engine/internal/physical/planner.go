package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// Planner plans the queries of one job.
type Planner struct {
	// Parallelism is that of steps on Go records, and TableParallelism that of
	// the others.
	Parallelism, TableParallelism int
	// FinalRecords makes every Reduce emit only its final results.
	FinalRecords bool
	Clock        clock.Clock

	streaming bool
	// records holds the steps on Go records, which run once however many
	// queries read them.
	records map[*plan.Node]*Step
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
	if step, ok := p.records[n]; ok {
		return step, nil
	}
	step, err := p.choose(n, totalOrder)
	if p.records == nil {
		p.records = map[*plan.Node]*Step{}
	}
	p.records[n] = step
	return step, err
}

func (p *Planner) choose(n *plan.Node, want order) (*Step, error) {
	inputs := make([]*Step, len(n.Inputs))
	for i, input := range n.Inputs {
		var err error
		if inputs[i], err = p.plan(input, p.inputOrder(n, want)); err != nil {
			return nil, err
		}
	}
	step := &Step{Node: n, Columns: n.Fields(), Streaming: p.streaming, Updating: p.streaming && n.Updating}
	switch op := n.Op.(type) {
	case *plan.Scan:
		return step, p.scan(step, op, want)
	case *plan.Reduce:
		p.reduce(step, op, inputs[0])
	case *plan.Sink:
		if step.forward(inputs...); op.Ordered {
			step.gather(inputs...)
		}
	default:
		step = p.relational(step, inputs)
	}
	if mustRunAlone(n) {
		step.gather(inputs...)
	}
	return step, nil
}

func (p *Planner) scan(step *Step, op *plan.Scan, want order) (err error) {
	if step.Splits, err = op.Source.Splits(connector.Scan{Columns: op.Read, Clock: p.Clock}); err != nil {
		return diag.At(step.Node.Span, diag.IO, err)
	}
	switch {
	case want == anyOrder && op.Traits.Bytes > 0:
		step.Parallelism, step.SharedSplits = p.TableParallelism, true
	case want == totalOrder:
		step.Parallelism = 1
	default:
		step.Parallelism = max(1, min(p.TableParallelism, len(step.Splits)))
	}
	return nil
}

func (p *Planner) reduce(step *Step, op *plan.Reduce, input *Step) {
	if step.Strategy = RunningReduce; op.Final || p.FinalRecords {
		step.Strategy = FinalReduce
	}
	step.partition(p.Parallelism, input, count(len(input.Columns))[1:])
}

// mustRunAlone reports whether a step calls a Go function that changes a
// variable outside itself.
func mustRunAlone(n *plan.Node) bool {
	var f *gofn.Func
	switch op := n.Op.(type) {
	case *plan.Apply:
		f = op.Func
	case *plan.Extract:
		f = op.Extractor.Func
	case *plan.Reduce:
		f = op.Reducer.Func
	}
	if f != nil {
		_, writes := f.Writes()
		return writes
	}
	return slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool {
		return e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Binding.Serial })
	})
}

// forward connects inputs without redistributing their rows, which keeps their order.
func (s *Step) forward(inputs ...*Step) {
	for _, input := range inputs {
		s.Inputs = append(s.Inputs, Edge{From: input, Ship: Forward})
		s.Parallelism = max(s.Parallelism, input.Parallelism)
	}
}

// gather makes s a single subtask.
func (s *Step) gather(inputs ...*Step) {
	s.Inputs = nil
	for _, input := range inputs {
		s.partition(1, input, nil)
	}
}

// partition adds an input whose rows meet by key.
func (s *Step) partition(parallelism int, input *Step, keys []int) {
	edge := Edge{From: input, Ship: Hash, Keys: keys}
	if s.Parallelism = parallelism; parallelism == 1 || len(keys) == 0 {
		s.Parallelism, edge = 1, Edge{From: input, Ship: Gather}
		if input.Parallelism == 1 {
			edge.Ship = Forward
		}
	}
	s.Inputs = append(s.Inputs, edge)
}

// count returns the numbers below n.
func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
