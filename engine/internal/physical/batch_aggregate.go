package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/plan"
)

// batchAggregates returns the ways to aggregate a bounded input that the settings leave.
func (p *Planner) batchAggregates(n *plan.Node, op *plan.Aggregate, input *Step) []*Step {
	newAggregate := func(strategy Strategy) *Step {
		step := p.newStep(n)
		step.Strategy, step.Grouping = strategy, agg.Spec{Input: n.Inputs[0].Fields(), Keys: op.Keys, Calls: op.Calls}
		return step
	}
	// inOnePhase shuffles the rows, or leaves them in the one subtask that has them all.
	inOnePhase := func(strategy Strategy) []*Step {
		spread, alone := newAggregate(strategy), newAggregate(strategy)
		if p.byKey(spread, input, op.Keys); input.Parallelism > 1 || spread.Parallelism == 1 {
			return []*Step{spread}
		}
		alone.forward(input)
		return []*Step{spread, alone}
	}
	hashes, phases := inOnePhase(HashAggregate), p.Optimizer.Settings.Optimizer.AggregatePhases
	if step := newAggregate(HashAggregate); phases != "ONE_PHASE" && canPreAggregate(step, input) && !p.liesBy(input, op.Keys) {
		if p.inTwoPhases(step, input); phases == "TWO_PHASE" {
			return []*Step{step}
		}
		hashes = append(hashes, step)
	}
	var sorts []*Step
	if len(op.Keys) > 0 && canSortBy(n.Inputs[0], op.Keys) {
		sorts = inOnePhase(SortAggregate)
	}
	for _, step := range sorts {
		p.sortInput(step, 0, op.Keys)
	}
	if allowed := slices.Concat(p.unlessDisabled(config.HashAgg, hashes), p.unlessDisabled(config.SortAgg, sorts)); len(allowed) > 0 {
		return allowed
	}
	return hashes
}
