package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Layout is what is known of where a step's rows lie, and in which order.
type Layout struct {
	// Hashed lists keys. Each row is in the subtask to which a Hash edge with any
	// one of them would send it.
	Hashed [][]int
	// Fields is such a key for Go records.
	Fields []string
	// Sorted is the order within each subtask.
	Sorted []plan.SortKey
}

func (l Layout) isHashedBy(keys []int) bool {
	return slices.ContainsFunc(l.Hashed, func(own []int) bool { return slices.Equal(own, keys) })
}

// keepsTogether reports whether rows with equal keys are in one subtask.
func (l Layout) keepsTogether(keys []int) bool {
	return slices.ContainsFunc(l.Hashed, func(own []int) bool { return isPartOf(own, keys) })
}

func (l Layout) isSortedBy(keys []plan.SortKey) bool {
	return len(keys) <= len(l.Sorted) && slices.Equal(keys, l.Sorted[:len(keys)])
}

func isPartOf(part, whole []int) bool {
	return !slices.ContainsFunc(part, func(c int) bool { return !slices.Contains(whole, c) })
}

// liesBy reports whether a step by key can do without a shuffle of its input.
// State that may be restored is dealt out by the whole key, so no part of it will do.
func (p *Planner) liesBy(input *Step, keys []int) bool {
	return p.Optimizer.Allows(opt.ReusePartitioning) && input.Parallelism == p.TableParallelism && input.Parallelism > 1 &&
		(input.Layout.isHashedBy(keys) || !p.Optimizer.Resumable && len(keys) > 0 && input.Layout.keepsTogether(keys))
}

// byKey adds an input whose rows must meet by key.
func (p *Planner) byKey(step, input *Step, keys []int) {
	// Two sides of a join lie alike only if they lie by the same keys.
	if _, joins := step.Node.Op.(*plan.Join); p.liesBy(input, keys) && (!joins || input.Layout.isHashedBy(keys)) {
		step.Inputs, step.Parallelism = append(step.Inputs, Edge{From: input, Ship: plan.Forward, Reused: true}), input.Parallelism
		return
	}
	step.partition(p.TableParallelism, input, keys)
}

// noteReuse looks for the shuffles that the chosen steps have left out.
func (p *Planner) noteReuse(sinks []*Step) {
	seen := map[*Step]bool{}
	for pending := slices.Clone(sinks); len(pending) > 0; pending = pending[1:] {
		for _, edge := range pending[0].Inputs {
			if edge.Reused {
				p.Optimizer.Note(opt.ReusePartitioning)
			}
			if !seen[edge.From] {
				seen[edge.From], pending = true, append(pending, edge.From)
			}
		}
	}
}

// layoutOf derives that of a step of SQL from its edges.
func layoutOf(step *Step) (l Layout) {
	if step.Phase == Local {
		return l
	}
	for input, edge := range step.Inputs {
		place := func(column int) int { return placeOf(step, column, input) }
		for _, keys := range edge.hashed() {
			if moved := moveKeys(keys, place); moved != nil && step.Parallelism > 1 && !l.isHashedBy(moved) {
				l.Hashed = append(l.Hashed, moved)
			}
		}
		if edge.Ship == plan.Forward && (passesRows(step.Node) || step.Strategy == SortAggregate || step.Strategy == Limit) {
			l.Sorted = moveOrder(edge.From.Layout.Sorted, place)
		}
	}
	if step.Strategy == MergeSort && !step.Streaming {
		l.Sorted = step.Node.Op.(*plan.Sort).Keys
	}
	return l
}

func (e Edge) hashed() [][]int {
	switch e.Ship {
	case plan.Hash:
		return [][]int{e.Keys}
	case plan.Forward:
		return e.From.Layout.Hashed
	default:
		return nil
	}
}

// placeOf returns the column of a step that holds one of an input's, or plan.None.
func placeOf(step *Step, column, input int) int {
	if step.Phase == Global && column < len(step.Grouping.Keys) { // saved groups start with their keys
		column = step.Grouping.Keys[column]
	}
	for c := range step.Node.Columns {
		if originOf(step.Node, c, input) == column {
			return c
		}
	}
	return plan.None
}

// moveKeys returns nil if a column is lost.
func moveKeys(keys []int, place func(int) int) (moved []int) {
	for _, key := range keys {
		if moved = append(moved, place(key)); place(key) == plan.None {
			return nil
		}
	}
	return moved
}

// moveOrder ends the order before the first column that is lost.
func moveOrder(keys []plan.SortKey, place func(int) int) (moved []plan.SortKey) {
	for _, key := range keys {
		if key.Column = place(key.Column); key.Column == plan.None {
			break
		}
		moved = append(moved, key)
	}
	return moved
}

// ascending is the order in which steps that merge want their keys.
func ascending(columns []int) (keys []plan.SortKey) {
	for _, c := range columns {
		keys = append(keys, plan.SortKey{Column: c, NullsFirst: true})
	}
	return keys
}
