package physical

import (
	"cmp"
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Choice is why a step is as it is.
type Choice struct {
	Estimate opt.Estimate
	Layout   Layout
	// Cost is that of the step and all before it. Its unit is about the time that
	// one row takes through a simple step.
	Cost float64
	// Candidates lists all the ways that were tried for its node, cheapest first.
	Candidates []*Step
}

// What a row costs in each place, and a byte on an edge.
const (
	readCost    = 4
	lookUpCost  = 2
	keepCost    = 6
	compareCost = 0.5
	routeCost   = 1
	byteCost    = 1.0 / 16
	// subtaskCost makes a narrow plan the cheaper one for a handful of rows.
	subtaskCost = 10
	// localGroups is how many groups a pre-aggregation gathers before it sends them on.
	localGroups = 1 << 15
)

// prune costs the candidates for a node, and keeps the cheapest, and each other
// that has an interesting property which the cheaper ones lack. The readers of a
// shared node must agree, so they get no choice.
func (p *Planner) prune(n *plan.Node, candidates []*Step) (kept []*Step) {
	for _, candidate := range candidates {
		assess(candidate)
	}
	slices.SortStableFunc(candidates, func(a, b *Step) int { return cmp.Compare(a.Cost, b.Cost) })
	for _, candidate := range candidates {
		if candidate.Node == n {
			candidate.Candidates = candidates
		}
		isBeaten := slices.ContainsFunc(kept, func(cheaper *Step) bool { return p.demands[n].offersAsMuch(cheaper, candidate) })
		if len(kept) == 0 || !isBeaten && !p.isShared(n) {
			kept = append(kept, candidate)
		}
	}
	return kept
}

// offersAsMuch reports whether a has each interesting property of b.
func (in Interests) offersAsMuch(a, b *Step) bool {
	lacksKey := func(keys []int) bool { return b.Layout.keepsTogether(keys) && !a.Layout.keepsTogether(keys) }
	lacksOrder := func(keys []plan.SortKey) bool { return b.Layout.isSortedBy(keys) && !a.Layout.isSortedBy(keys) }
	return a.Parallelism >= b.Parallelism && !slices.ContainsFunc(in.Keys, lacksKey) && !slices.ContainsFunc(in.Orders, lacksOrder)
}

// assess sets the cost and the layout of a step, and of the new ones before it.
func assess(step *Step) {
	if step.Cost > 0 {
		return
	}
	work := workOf(step)
	for _, edge := range step.Inputs {
		assess(edge.From)
		step.Cost += edge.From.Cost + shippingCost(edge, step)
	}
	subtasks := float64(step.Parallelism)
	if step.Cost += work/subtasks + subtaskCost*subtasks; !onRecords(step.Node) {
		step.Layout = layoutOf(step)
	}
}

// received returns how many rows all subtasks of a step get over an edge.
func received(edge Edge, into *Step) float64 {
	if edge.Ship == plan.Broadcast {
		return edge.From.Estimate.Rows * float64(into.Parallelism)
	}
	return edge.From.Estimate.Rows
}

func shippingCost(edge Edge, into *Step) float64 {
	if edge.Ship == plan.Forward {
		return 0
	}
	sent := edge.From.Estimate
	return received(edge, into) * (routeCost + byteCost*sent.Bytes()/sent.Rows) / float64(edge.From.Parallelism)
}

// workOf returns the cost of what all subtasks of a step do.
func workOf(step *Step) float64 {
	in, out := 0.0, step.Estimate.Rows
	for _, edge := range step.Inputs {
		in += received(edge, step)
	}
	if step.Builds() {
		build := step.Inputs[step.BuildSide]
		kept := received(build, step)
		return kept*(keepCost+byteCost*build.From.Estimate.Bytes()/build.From.Estimate.Rows) + (in-kept)*lookUpCost + out
	}
	switch step.Strategy {
	case MergeJoin:
		return in*lookUpCost + out
	case HashAggregate, Combine:
		return in*lookUpCost + out*keepCost
	case SortAggregate:
		return in*lookUpCost + out
	case MergeSort:
		return in * (keepCost + compareCost*math.Log2(out+1))
	}
	if len(step.Inputs) == 0 {
		return out * readCost
	}
	return max(in, out)
}

// condensedRows returns how many rows the subtasks of a step send on if each
// first gathers its own into so many groups.
func condensedRows(input *Step, groups float64) float64 {
	rows := input.Estimate.Rows
	if groups > localGroups { // a group is sent before most of its rows have come
		return max(groups, rows*(1-localGroups/groups))
	}
	return min(rows, groups*float64(input.Parallelism))
}
