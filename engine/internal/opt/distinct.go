package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/plan"
)

// manyValues is the number of distinct values from which a step of their own pays.
const manyValues = 50_000

// splitDistinct groups by the arguments of DISTINCT calls first. That step can be
// divided among subtasks and go to disk, however few the query's own groups are.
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
		at := slices.IndexFunc(op.Calls, isDistinct)
		if at < 0 {
			return n
		}
		keys := slices.Concat(op.Keys, op.Calls[at].Args)
		if p.Estimate(n.Inputs[0]).Groups(keys) < manyValues {
			return n
		}
		return inTwoSteps(n, op, keys)
	})
}

func isDistinct(call agg.Call) bool { return call.Distinct || call.Binding.AlwaysDistinct }

// inTwoSteps returns n itself unless each call is either DISTINCT over the last
// of keys, or can be rolled up.
func inTwoSteps(n *plan.Node, op *plan.Aggregate, keys []int) *plan.Node {
	inner := &plan.Aggregate{Keys: keys, Calls: slices.DeleteFunc(slices.Clone(op.Calls), isDistinct)}
	parts := plan.New(n.Span, inner, n.Inputs[0])
	outer, partial := &plan.Aggregate{Keys: plan.Leading(len(op.Keys))}, len(keys)
	for _, call := range op.Calls {
		var ok bool
		if isDistinct(call) {
			ok = slices.Equal(call.Args, keys[len(op.Keys):]) && call.Filter == agg.NoFilter && !call.Binding.Ordered
			call.Args, call.Distinct, call.Binding.AlwaysDistinct = plan.Leading(len(keys))[len(op.Keys):], false, false
		} else {
			call, ok = call.Rollup(partial, parts.Ref(partial))
			partial++
		}
		if !ok {
			return n
		}
		outer.Calls = append(outer.Calls, call)
	}
	return plan.New(n.Span, outer, parts).Renamed(n.Names())
}
