package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// manyValues is the number of distinct values from which a step of their own pays.
const manyValues = 50_000

// splitDistinct groups by the arguments of DISTINCT calls first. That step can be
// divided among subtasks and go to disk, however few the query's own groups are.
// Calls with different arguments each get such a step.
//
// Streams are left alone: the first step would turn each row into an update.
func (p *pass) splitDistinct(root *plan.Node) *plan.Node {
	if p.streaming {
		return root
	}
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		op, ok := n.Op.(*plan.Aggregate)
		if !ok || n.Inputs[0].Updating || op.WindowOf(n.Inputs[0]) != nil {
			return n
		}
		parts := distinctParts(op)
		if !slices.ContainsFunc(parts, func(part *plan.Aggregate) bool { return p.Estimate(n.Inputs[0]).Groups(part.Keys) >= manyValues }) {
			return n
		}
		return inTwoSteps(n, op, parts)
	})
}

func isDistinct(call agg.Call) bool { return call.Distinct || call.Binding.AlwaysDistinct }

// distinctParts returns a first step for each list of columns that a DISTINCT call reads.
func distinctParts(op *plan.Aggregate) (parts []*plan.Aggregate) {
	for _, call := range op.Calls {
		if isDistinct(call) && partOf(call, op, parts) < 0 {
			parts = append(parts, &plan.Aggregate{Keys: slices.Concat(op.Keys, call.Columns())})
		}
	}
	return parts
}

func partOf(call agg.Call, op *plan.Aggregate, parts []*plan.Aggregate) int {
	return slices.IndexFunc(parts, func(part *plan.Aggregate) bool { return slices.Equal(part.Keys[len(op.Keys):], call.Columns()) })
}

// inTwoSteps lets the first of parts compute the calls that are not DISTINCT too. It
// returns n itself if one of those cannot be rolled up, or a call would notice the padding.
func inTwoSteps(n *plan.Node, op *plan.Aggregate, parts []*plan.Aggregate) *plan.Node {
	parts[0].Calls = slices.DeleteFunc(slices.Clone(op.Calls), isDistinct)
	steps, input := make([]*plan.Node, len(parts)), n.Inputs[0]
	if len(parts) > 1 {
		input = plan.New(n.Span, &plan.Once{Of: input}, input)
	}
	for i, part := range parts {
		steps[i] = plan.New(n.Span, part, input)
	}
	rows, starts := sideBySide(steps, len(op.Keys))
	outer, partial := &plan.Aggregate{Keys: plan.Leading(len(op.Keys))}, len(parts[0].Keys)
	for _, call := range op.Calls {
		var ok bool
		if isDistinct(call) {
			ok = !call.Binding.Ordered && (len(parts) == 1 || !call.Binding.SeesNulls)
			read, start := call.Columns(), starts[partOf(call, op, parts)]
			call = call.Renumber(func(column int) int { return start + slices.Index(read, column) })
			call.Distinct, call.Binding.AlwaysDistinct = false, false
		} else {
			call, ok = call.Rollup(partial, rows.Ref(partial))
			partial++
		}
		if !ok {
			return n
		}
		outer.Calls = append(outer.Calls, call)
	}
	return plan.New(n.Span, outer, rows).Renamed(n.Names())
}

// sideBySide unites steps that share their first columns. The rest of each get
// columns of their own, from its start on, which are NULL in the others' rows.
func sideBySide(steps []*plan.Node, shared int) (union *plan.Node, starts []int) {
	if len(steps) == 1 {
		return steps[0], []int{shared}
	}
	fields := steps[0].Fields()[:shared]
	for _, step := range steps {
		starts, fields = append(starts, len(fields)), append(fields, step.Fields()[shared:]...)
	}
	padded := make([]*plan.Node, len(steps))
	for i, step := range steps {
		values := step.Refs()[:shared]
		for c := shared; c < len(fields); c++ {
			if own := shared + c - starts[i]; own >= shared && own < len(step.Columns) {
				values = append(values, step.Ref(own))
			} else {
				values = append(values, expr.Null(fields[c].Type))
			}
		}
		padded[i] = plan.New(step.Span, &plan.Project{Exprs: values, Names: types.NamesOf(fields)}, step)
	}
	return plan.New(steps[0].Span, &plan.Union{}, padded...), starts
}
