package operator

import (
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// New returns the operator of a step. That of a scan just passes rows on.
func New(step *physical.Step, env *Env) Operator {
	switch op := step.Node.Op.(type) {
	case *plan.Scan, *plan.Union:
		return &pass{env: env}
	case *plan.Sink:
		return &sink{env: env}
	case *plan.Filter:
		return newFilter(op, env)
	case *plan.Project:
		return newProject(op, env)
	case *plan.AssignWindows:
		return newAssignWindows(step, op, env)
	case *plan.Aggregate:
		return newAggregate(step, op, env)
	case *plan.Join:
		if step.Strategy == physical.HashJoin {
			return newHashJoin(step, op, env)
		}
		return newStreamJoin(step, op, env)
	case *plan.Sort:
		return newOrder(step, op, env)
	case *plan.Over:
		if step.Strategy == physical.RunningOver {
			return newRunningOver(step, op, env)
		}
		return newSortedOver(step, op, env)
	case *plan.Rank:
		return newRank(step, op, env)
	case *plan.Unnest:
		return newUnnest(step, op, env)
	case *plan.Normalize:
		return newNormalize(step, op, env)
	case *plan.Fold:
		return newFold(step, env)
	default:
		return newForRecords(step, env)
	}
}

func newAggregate(step *physical.Step, op *plan.Aggregate, env *Env) Operator {
	switch step.Strategy {
	case physical.RunningAggregate:
		return newRunningAggregate(step, env)
	case physical.WindowAggregate:
		return newWindowAggregate(step, op, env)
	default:
		return newHashAggregate(step, env)
	}
}

func newOrder(step *physical.Step, op *plan.Sort, env *Env) Operator {
	switch step.Strategy {
	case physical.Limit:
		return &limit{env: env, spec: op}
	case physical.TopN:
		return newTopN(step, op, env)
	default:
		return newSort(step, op, env)
	}
}
