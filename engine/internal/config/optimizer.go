package config

import (
	"slices"
	"strconv"
	"strings"
)

// Optimizer is what the user has said of how plans are chosen.
type Optimizer struct {
	// DisabledRules holds some of Rules, and DisabledOperators some of Operators.
	DisabledRules, DisabledOperators []string
	// JoinReorder is "automatic", "true" or "false".
	JoinReorder string
	// BroadcastThreshold is in bytes, or -1.
	BroadcastThreshold int64
	// AggregatePhases is "AUTO", "ONE_PHASE" or "TWO_PHASE".
	AggregatePhases string
}

// Rules names the optimizer's rules, which package opt defines.
var Rules = []string{
	"factor-or", "push-filters", "fold-constants", "derive-predicates", "prune-columns", "merge-unions", "reorder-joins",
	"push-semi-joins", "find-join-keys", "split-distinct", "offer-filters", "offer-limits", "share-subplans", "reuse-partitioning", "combine-records",
}

// Flink's names for the operators that can be disabled.
const (
	BroadcastHashJoin = "BroadcastHashJoin"
	ShuffleHashJoin   = "ShuffleHashJoin"
	SortMergeJoin     = "SortMergeJoin"
	HashAgg           = "HashAgg"
	SortAgg           = "SortAgg"
)

func optimizerKeys() []Key {
	operators := []string{BroadcastHashJoin, ShuffleHashJoin, SortMergeJoin, HashAgg, SortAgg}
	return []Key{{
		Name: "runnel.optimizer.disabled-rules", Takes: "a list of some of " + strings.Join(Rules, ", "),
		Doc:   "The rules that the optimizer leaves out.",
		parse: func(value string, s *Settings) bool { return parseNames(value, Rules, &s.Optimizer.DisabledRules) },
	}, {
		Name: "table.exec.disabled-operators", Takes: "a list of some of " + strings.Join(operators, ", "),
		Doc: "The operators that batch mode uses only where no other can do the step.",
		parse: func(value string, s *Settings) bool {
			return parseNames(value, operators, &s.Optimizer.DisabledOperators)
		},
	}, {
		Name: "table.optimizer.agg-phase-strategy", Default: "AUTO", Takes: "'AUTO', 'ONE_PHASE' or 'TWO_PHASE'",
		Doc: "Whether an aggregation in batch mode condenses rows before it shuffles them. With AUTO the cost decides.",
		parse: func(value string, s *Settings) bool {
			s.Optimizer.AggregatePhases = strings.ToUpper(value)
			return slices.Contains([]string{"AUTO", "ONE_PHASE", "TWO_PHASE"}, s.Optimizer.AggregatePhases)
		},
	}, {
		Name: "table.optimizer.join-reorder-enabled", Default: "automatic", Takes: "'automatic', 'true' or 'false'",
		Doc: "Whether inner joins are ordered by cost, or else run as written. In automatic only batch jobs are reordered, since a savepoint fits one order.",
		parse: func(value string, s *Settings) bool {
			s.Optimizer.JoinReorder = strings.ToLower(value)
			return slices.Contains([]string{"automatic", "true", "false"}, s.Optimizer.JoinReorder)
		},
	}, {
		Name: "table.optimizer.join.broadcast-threshold", Default: "33554432", Takes: "a number of bytes, or -1",
		Doc: "The greatest estimated size of a join's side that may be sent to every subtask. Flink's default is 1 MB, since it has a network to cross. With -1 only hints and joins without keys broadcast.",
		parse: func(value string, s *Settings) bool {
			bytes, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
			s.Optimizer.BroadcastThreshold = bytes
			return err == nil && bytes >= -1
		},
	}}
}
