package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// pushFilters returns n filtered by conditions, with these and n's own filters
// as near to the sources as they can safely go.
func pushFilters(n *plan.Node, conditions []*expr.Expr) *plan.Node {
	if n.HasRecords() {
		return n.Where(conditions...)
	}
	switch op := n.Op.(type) {
	case *plan.Filter:
		return pushFilters(n.Inputs[0], slices.Concat(op.Condition.Conjuncts(), conditions))
	case *plan.Project:
		return pushThrough(n, conditions, func(column int) *expr.Expr { return op.Exprs[column] })
	case *plan.Union:
		inputs := make([]*plan.Node, len(n.Inputs))
		for i, input := range n.Inputs {
			inputs[i] = pushFilters(input, conditions)
		}
		return n.With(inputs...)
	case *plan.Join:
		if takesConditions(op) {
			return pushIntoJoin(n, op, conditions)
		}
	case *plan.Aggregate:
		return pushBelowAggregate(n, op, conditions)
	case *plan.Over:
		if rank, rest := rankOf(op, len(n.Columns)-1, conditions); rank != nil && op.Pace == plan.AtOnce {
			return pushFilters(plan.New(n.Span, rank, n.Inputs[0]), rest)
		}
		return pushThrough(n, conditions, partitionOf(n.Inputs[0], op.Partitioning))
	case *plan.Rank:
		return pushThrough(n, conditions, partitionOf(n.Inputs[0], op.Partitioning))
	case *plan.Lookup:
		return pushThrough(n, conditions, passedOn(n.Inputs[0], len(n.Inputs[0].Columns)))
	case *plan.AssignWindows:
		if op.Window.Kind == plan.Session { // any row may hold a session open
			return pushThrough(n, conditions, partitionOf(n.Inputs[0], plan.Partitioning{Partition: op.Partition}))
		}
		return pushThrough(n, conditions, passedOn(n.Inputs[0], len(n.Inputs[0].Columns)))
	case *plan.Unnest:
		return pushThrough(n, conditions, passedOn(n.Inputs[0], len(n.Inputs[0].Columns)-1))
	}
	// A scan must see every row, to move its watermark. A limit must too.
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = pushFilters(input, nil)
	}
	return n.With(inputs...).Where(conditions...)
}

// passedOn gives the origins of a step that starts with some of its input's columns.
func passedOn(input *plan.Node, count int) func(column int) *expr.Expr {
	return func(column int) *expr.Expr {
		if column < count {
			return input.Ref(column)
		}
		return nil
	}
}

// partitionOf gives the origins of just the columns that divide the rows. A test
// of those keeps or drops a partition whole; any other would change the results.
func partitionOf(input *plan.Node, p plan.Partitioning) func(column int) *expr.Expr {
	return func(column int) *expr.Expr {
		if slices.Contains(p.Partition, column) {
			return input.Ref(column)
		}
		return nil
	}
}

// pushBelowAggregate drops unwanted groups before they occupy state: a test of
// the keys keeps or drops a group whole.
//
// Keyless aggregates are excluded: COUNT(*) over no rows still yields a row,
// which HAVING FALSE must remove.
func pushBelowAggregate(n *plan.Node, op *plan.Aggregate, conditions []*expr.Expr) *plan.Node {
	if len(op.Keys) == 0 {
		return n.With(pushFilters(n.Inputs[0], nil)).Where(conditions...)
	}
	return pushThrough(n, conditions, func(column int) *expr.Expr {
		if column < len(op.Keys) {
			return n.Inputs[0].Ref(op.Keys[column])
		}
		return nil
	})
}

// pushThrough moves below n the conditions that can be put in terms of its
// input. Origin gives a column's expression over the input, or nil.
//
// A condition that may fail never overtakes one that stays behind, since that
// may be its guard, as in n <> 0 AND 10 / n > 1.
func pushThrough(n *plan.Node, conditions []*expr.Expr, origin func(column int) *expr.Expr) *plan.Node {
	var below, above []*expr.Expr
	for _, condition := range conditions {
		if slices.ContainsFunc(expr.Columns(condition), func(c int) bool { return origin(c) == nil }) {
			above = append(above, condition)
			continue
		}
		moved := condition.Substitute(func(column *expr.Expr) *expr.Expr { return origin(column.Index) })
		if moved.Volatile() || moved.MayFail() && len(above) > 0 {
			above = append(above, condition)
		} else {
			below = append(below, moved)
		}
	}
	return n.With(pushFilters(n.Inputs[0], below)).Where(above...)
}
