package operator

import (
	"time"

	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// New returns the operator of a step. That of a scan just passes rows on.
func New(step *physical.Step, env *Env) Operator {
	op := newOperator(step, env)
	if step.TTL != [2]time.Duration{} {
		return newExpiring(step, op.(forgetful), env)
	}
	return op
}

func newOperator(step *physical.Step, env *Env) Operator {
	if step.Strategy == physical.Combine {
		return newCombiner(step, env)
	}
	switch op := step.Node.Op.(type) {
	case *plan.Scan, *plan.Union:
		return &pass{env: env}
	case *plan.Sink:
		return newSink(step, op, env)
	case *plan.Lookup:
		return newLookup(step, op, env)
	case *plan.Filter:
		return newFilter(op, env)
	case *plan.Project:
		return newProject(op, env)
	case *plan.AssignWindows:
		if step.Strategy == physical.Sessions {
			return newSessionWindows(step, op, env)
		}
		return newAssignWindows(step, op, env)
	case *plan.Clock:
		return newClockTime(step, op, env)
	case *plan.Match:
		return newMatch(step, op, env)
	case *plan.Aggregate:
		return newAggregate(step, op, env)
	case *plan.Join:
		return newJoin(step, op, env)
	case *plan.Sort:
		return newOrder(step, op, env)
	case *plan.Over:
		return newOver(step, op, env)
	case *plan.Rank:
		return newRanking(step, op, env)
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
	case physical.SortAggregate:
		return newSortAggregate(step, env)
	case physical.SessionAggregate:
		return newSessionAggregate(step, env)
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
		return newTopN(step, op, env).orRising(step)
	case physical.TimeSort:
		return newTimeSort(step, op, env)
	default:
		return newSort(step, op, env)
	}
}

func newJoin(step *physical.Step, op *plan.Join, env *Env) Operator {
	switch {
	case step.Strategy == physical.HashJoin:
		return newHashJoin(step, op, env)
	case step.Strategy == physical.MergeJoin:
		return newMergeJoin(step, op, env)
	case op.Timing == plan.Windowed:
		return newWindowJoin(step, op, env)
	case op.Timing == plan.Interval:
		return newIntervalJoin(step, op, env)
	case op.Timing == plan.Temporal:
		return newTemporalJoin(step, op, env)
	default:
		return newStreamJoin(step, op, env)
	}
}

func newOver(step *physical.Step, op *plan.Over, env *Env) Operator {
	switch step.Strategy {
	case physical.RunningOver:
		return newRunningOver(step, op, env)
	case physical.TimeOver:
		return newTimeOver(step, op, env)
	default:
		return newSortedOver(step, op, env)
	}
}

func newRanking(step *physical.Step, op *plan.Rank, env *Env) Operator {
	switch step.Strategy {
	case physical.WindowRank:
		return newWindowRank(step, op, env)
	case physical.FirstRow:
		return newFirstRow(step, op, env)
	default:
		return newRank(step, op, env).orRising(step)
	}
}
