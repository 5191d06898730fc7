package physical

import (
	"cmp"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

func (p *Planner) overStrategy(op *plan.Over) Strategy {
	switch {
	case !p.streaming:
		return SortedOver
	case op.Pace == plan.AtOnce:
		return RunningOver
	default:
		return TimeOver
	}
}

func (p *Planner) rankStrategy(op *plan.Rank) Strategy {
	switch {
	case !p.streaming:
		return FinalRank
	case op.Pace == plan.ByWindow:
		return WindowRank
	case op.Pace == plan.ByWatermark:
		return FirstRow
	default:
		return RunningRank
	}
}

// risingRows returns the columns that identify the rows of n, if these are groups
// that never leave, change their partition or fall in an order. Otherwise it is nil.
func risingRows(n *plan.Node, p plan.Partitioning) []int {
	switch op := n.Op.(type) {
	case *plan.Project:
		if slices.ContainsFunc(p.Columns(), func(c int) bool { return op.Exprs[c].Op != expr.OpColumn }) {
			return nil
		}
		identity := risingRows(n.Inputs[0], p.Renumber(func(c int) int { return op.Exprs[c].Index }))
		for i, c := range identity {
			if identity[i] = op.PlaceOf(c); identity[i] < 0 {
				return nil
			}
		}
		return identity
	case *plan.Aggregate:
		mayFall := func(key plan.SortKey) bool {
			return key.Column >= len(op.Keys) && !rises(op.Calls[key.Column-len(op.Keys)], key)
		}
		if n.Updating && !n.Inputs[0].Updating && len(op.Keys) > 0 && len(p.Order) > 0 && !slices.ContainsFunc(p.Order, mayFall) &&
			!slices.ContainsFunc(p.Partition, func(c int) bool { return c >= len(op.Keys) }) {
			return plan.Leading(len(op.Keys))
		}
	}
	return nil
}

// rises reports whether more rows can only move a result forward in an order.
// MIN and MAX may start as NULL.
func rises(call agg.Call, key plan.SortKey) bool {
	if call.Binding.Ordered { // a user's function may have any name
		return false
	}
	if key.Descending {
		return call.Name == "COUNT" || call.Name == "MAX" && !key.NullsFirst
	}
	return call.Name == "MIN" && !key.NullsFirst
}

// limitLifetime gives a TTL to the steps whose state time does not free.
func (p *Planner) limitLifetime(step *Step) {
	var hints [2]*time.Duration
	switch op := step.Node.Op.(type) {
	case *plan.Aggregate:
		hints[0] = op.TTL
	case *plan.Join:
		hints = op.TTL
	}
	_, normalizes := step.Node.Op.(*plan.Normalize)
	if !normalizes && !slices.Contains([]Strategy{RunningAggregate, StreamJoin, TopN, RunningRank, FirstRow, RunningOver, TimeOver}, step.Strategy) {
		return
	}
	for input := range step.Inputs {
		step.TTL[input] = *cmp.Or(hints[input], &p.StateTTL)
	}
}
