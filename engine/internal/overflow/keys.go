// Package overflow lets operators with keyed state go on when memory runs out.
// It needs nothing of them but their state tables. In batch mode their input is
// put aside in partitions, which are then worked through one by one. In a stream,
// state moves to Pebble, and a key's rows come back when the key does.
package overflow

import (
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// inputKeys returns, by input, the columns by which a step's work divides, or nil.
func inputKeys(step *physical.Step) [][]int {
	var keys [][]int
	switch op := step.Node.Op.(type) {
	case *plan.Aggregate:
		if keys = [][]int{step.Grouping.Keys}; step.Phase == physical.Global {
			keys[0] = plan.Leading(len(keys[0]))
		}
	case *plan.Join:
		keys = [][]int{op.KeyColumns(plan.Left), op.KeyColumns(plan.Right)}
	case *plan.Rank:
		keys = [][]int{op.Partition}
	case *plan.Over:
		keys = [][]int{op.Partition}
	case *plan.Normalize:
		keys = [][]int{op.Keys}
	case *plan.Process:
		for _, input := range step.Node.Inputs {
			keys = append(keys, plan.Leading(len(input.Columns))[1:])
		}
	}
	if step.Phase == physical.Local || slices.ContainsFunc(keys, func(key []int) bool { return len(key) == 0 }) {
		return nil
	}
	return keys
}

// dividesByKey reports whether every row of state belongs to a key of the input.
func dividesByKey(keys [][]int, tables []state.Table) bool {
	return keys != nil && !slices.ContainsFunc(tables, func(t state.Table) bool { return len(t.Keys) != len(keys[0]) && !t.Replicated })
}

// CanPartition reports whether a step in batch mode can be worked through in partitions.
func CanPartition(step *physical.Step, tables []state.Table) bool {
	if process, ok := step.Node.Op.(*plan.Process); ok {
		// Hooks would run, and Local be lost, with each partition.
		return process.Batch && dividesByKey(inputKeys(step), tables) &&
			!slices.ContainsFunc(process.Funcs, func(f *gofn.Func) bool { return f.Open != nil || f.Close != nil || f.TakesContext() })
	}
	switch step.Strategy {
	case physical.HashAggregate, physical.HashJoin, physical.FinalRank, physical.SortedOver:
		return !step.Streaming && dividesByKey(inputKeys(step), tables)
	default:
		return false
	}
}

// CanPage reports whether the state of a step of a stream can move to Pebble. That
// of SQL's steps in time cannot: they look at it when time passes, not by key.
func CanPage(step *physical.Step, tables []state.Table) bool {
	switch op := step.Node.Op.(type) {
	case *plan.Process:
		return !step.Final && !op.VisitsKeys && inputKeys(step) != nil
	case *plan.Join:
		if step.Strategy != physical.StreamJoin || op.Timing != plan.Regular {
			return false
		}
	case *plan.Normalize:
	default:
		if !slices.Contains([]physical.Strategy{physical.RunningAggregate, physical.RunningRank, physical.RunningOver}, step.Strategy) {
			return false
		}
	}
	return step.TTL == [2]time.Duration{} && dividesByKey(inputKeys(step), tables)
}
