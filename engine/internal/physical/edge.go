package physical

import (
	"strings"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
)

// Edge carries rows from one step to the next.
type Edge struct {
	From *Step
	Ship plan.Ship
	Keys []int // the columns of a Hash edge
	// Route chooses the subtask of each record, on a Custom or Range edge.
	Route *gofn.Func
	// Side names the side output that it carries. It has no type for the main one.
	Side task.Tag
	// Reused is set on a Forward edge whose rows already lie by key. If that rests
	// on the user's word, Keys is set too, and the rows are checked.
	Reused bool
}

// forward connects inputs without redistributing their rows, which keeps their order.
func (s *Step) forward(inputs ...*Step) {
	for _, input := range inputs {
		s.Inputs = append(s.Inputs, Edge{From: input, Ship: plan.Forward})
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
	edge := Edge{From: input, Ship: plan.Hash, Keys: keys}
	if s.Parallelism = parallelism; parallelism == 1 || len(keys) == 0 {
		s.Parallelism, edge = 1, Edge{From: input}.intoOne()
	}
	s.Inputs = append(s.Inputs, edge)
}

// intoOne returns e as it feeds a single subtask, where nothing is left to choose.
func (e Edge) intoOne() Edge {
	e.Ship, e.Keys, e.Route = plan.Gather, nil, nil
	if e.From.Parallelism == 1 {
		e.Ship = plan.Forward
	}
	return e
}

// hasOneSender reports whether each subtask of a step hears from at most one of e's.
func (e Edge) hasOneSender() bool { return e.Ship == plan.Forward || e.From.Parallelism == 1 }

// String names the ship strategy, with its keys.
func (e Edge) String() string {
	if e.Ship != plan.Hash {
		return string(e.Ship)
	}
	names := make([]string, len(e.Keys))
	for i, key := range e.Keys {
		names[i] = e.From.Columns[key].Name
	}
	return "HASH(" + strings.Join(names, ", ") + ")"
}
