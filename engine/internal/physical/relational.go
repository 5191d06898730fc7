package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/plan"
)

// relational returns the ways to compute a step of SQL from given inputs.
func (p *Planner) relational(n *plan.Node, inputs []*Step) []*Step {
	if !p.streaming && !p.Optimizer.Resumable && !MustRunAlone(n) {
		switch op := n.Op.(type) {
		case *plan.Join:
			return p.batchJoins(n, op, [2]*Step(inputs))
		case *plan.Aggregate:
			return p.batchAggregates(n, op, inputs[0])
		}
	}
	step := p.onlyWay(p.newStep(n), inputs)
	if MustRunAlone(n) {
		step.gather(inputs...)
	}
	return []*Step{step}
}

// onlyWay plans a step that leaves nothing to costs, and returns the step that stands for it.
func (p *Planner) onlyWay(step *Step, inputs []*Step) *Step {
	defer p.limitLifetime(step)
	switch op := step.Node.Op.(type) {
	case *plan.AssignWindows:
		if op.Window.Kind != plan.Session {
			step.forward(inputs...)
			break
		}
		step.Strategy = Sessions
		p.byKey(step, inputs[0], op.Partition)
	case *plan.Match:
		p.byKey(step, inputs[0], op.Partition)
	case *plan.Aggregate:
		p.aggregate(step, op, inputs[0])
	case *plan.Join:
		p.join(step, op, inputs)
	case *plan.Sort:
		return p.sort(step, op, inputs[0])
	case *plan.Over:
		step.Strategy = p.overStrategy(op)
		p.byKey(step, inputs[0], op.Partition)
	case *plan.Rank:
		if step.Strategy = p.rankStrategy(op); step.Strategy == RunningRank {
			step.Identity = risingRows(step.Node.Inputs[0], op.Partitioning)
		}
		p.byKey(step, inputs[0], op.Partition)
	case *plan.Sink:
		if key := op.Sink.Traits().Key; key != nil {
			step.partition(inputs[0].Parallelism, inputs[0], key)
		} else {
			step.forward(inputs...)
		}
	case *plan.Normalize:
		p.byKey(step, inputs[0], op.Keys)
	case *plan.Fold:
		step.gather(inputs...)
	default:
		step.forward(inputs...)
	}
	return step
}

// inputOrder returns the order that a step needs, if want is asked of it.
func (p *Planner) inputOrder(n *plan.Node, want order) order {
	switch op := n.Op.(type) {
	case *plan.Sink:
		if op.Ordered {
			return totalOrder
		}
	case *plan.Sort:
		if len(op.Keys) == 0 {
			return totalOrder
		}
		return p.orderForState()
	case *plan.Aggregate:
		if dependsOnOrder(op.Calls) {
			return splitOrder
		}
		return p.orderForState()
	case *plan.Over, *plan.Rank, *plan.Match: // equal rows keep their order of arrival
		return splitOrder
	case *plan.Join:
		return p.orderForState()
	}
	return want
}

func dependsOnOrder(calls []agg.Call) bool {
	return slices.ContainsFunc(calls, func(call agg.Call) bool { return call.Binding.Ordered })
}

func (p *Planner) orderForState() order {
	if p.streaming {
		return splitOrder
	}
	return anyOrder
}

func (p *Planner) aggregate(step *Step, op *plan.Aggregate, input *Step) {
	rows := step.Node.Inputs[0]
	step.Grouping = agg.Spec{Input: rows.Fields(), Keys: op.Keys, Calls: op.Calls, Retracts: input.Updating}
	switch window := op.WindowOf(rows); {
	case !p.streaming || comesAtTheEnd(rows):
		step.Strategy = HashAggregate
	case window == nil:
		step.Strategy = RunningAggregate
	default:
		p.windowAggregate(step, window, input)
	}
	if canPreAggregate(step, input) && !p.liesBy(input, step.Grouping.Keys) {
		p.inTwoPhases(step, input)
	} else {
		p.byKey(step, input, step.Grouping.Keys)
	}
}

func (p *Planner) inTwoPhases(step, input *Step) {
	local := *step
	local.Phase, local.Columns = Local, step.Grouping.SavedColumns()
	if step.Strategy == WindowAggregate {
		local.Columns = append(local.Columns, PaneColumns...)
	}
	local.forward(input)
	local.Estimate.Rows = condensedRows(input, step.Estimate.Rows)
	step.Phase = Global
	step.partition(p.TableParallelism, &local, plan.Leading(len(step.Grouping.Keys)))
}

// comesAtTheEnd reports whether a step's rows are those of a finished table.
func comesAtTheEnd(n *plan.Node) bool {
	if _, ok := n.Op.(*plan.Project); ok {
		return comesAtTheEnd(n.Inputs[0])
	}
	_, ok := n.Op.(*plan.Fold)
	return ok
}

// canPreAggregate reports whether subtasks can condense their rows before
// the shuffle. They cannot if each change must be seen, or if a retraction may
// reach another subtask than its row did. DISTINCT would ship its values anyway.
func canPreAggregate(step, input *Step) bool {
	if step.Strategy == SessionAggregate || step.Strategy == WindowAggregate && step.Node.Inputs[0].Columns[step.WindowEnd].Window.ByClock {
		return false
	}
	return input.Parallelism > 1 && step.Strategy != RunningAggregate && !input.Updating &&
		!slices.ContainsFunc(step.Grouping.Calls, func(call agg.Call) bool { return call.Distinct || call.Binding.NoMerge || call.Binding.Serial })
}

func (p *Planner) join(step *Step, op *plan.Join, inputs []*Step) {
	if op.Timing == plan.Regular {
		step.Strategy = StreamJoin
	}
	if !p.streaming {
		step.Strategy, step.BuildSide = HashJoin, plan.Right
		if inputs[plan.Left].Estimate.Bytes() < inputs[plan.Right].Estimate.Bytes() {
			step.BuildSide = plan.Left
		}
	}
	for side, input := range inputs {
		p.byKey(step, input, op.KeyColumns(side))
	}
}

func (p *Planner) sort(step *Step, op *plan.Sort, input *Step) *Step {
	switch {
	case op.Optional && p.streaming:
		return input
	case len(op.Keys) == 0 && !input.Updating, len(op.Keys) > 0 && input.Parallelism == 1 && input.Layout.isSortedBy(op.Keys):
		step.Strategy = Limit
	case op.Pace != plan.AtOnce:
		step.Strategy = TimeSort
	case p.streaming && !op.Final:
		step.Strategy, step.Identity = TopN, risingRows(step.Node.Inputs[0], plan.Partitioning{Order: op.Keys})
	default:
		step.Strategy = MergeSort
		if input.Parallelism > 1 && op.Limit != plan.NoLimit {
			local := *step
			local.forward(input)
			local.Phase, step.Phase, input = Local, Global, &local
		}
	}
	step.gather(input)
	return step
}
