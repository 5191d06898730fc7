package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// factorOrs turns (a AND b) OR (a AND c) into a AND (b OR c), so that a can
// become a join's key or move toward its source.
//
// A part that may fail stays in its branch, where an earlier part may guard it.
func factorOrs(root *plan.Node) *plan.Node { return rewriteConditions(root, factorOr) }

func factorOr(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpOr || e.Volatile() {
		return e
	}
	common := slices.DeleteFunc(slices.Clone(e.Args[0].Conjuncts()), func(part *expr.Expr) bool {
		lacksIt := func(branch *expr.Expr) bool { return !slices.ContainsFunc(branch.Conjuncts(), part.Equal) }
		return part.MayFail() || slices.ContainsFunc(e.Args, lacksIt)
	})
	if len(common) == 0 {
		return e
	}
	branches := make([]*expr.Expr, len(e.Args))
	for i, branch := range e.Args {
		isCommon := func(part *expr.Expr) bool { return slices.ContainsFunc(common, part.Equal) }
		branches[i] = expr.And(slices.DeleteFunc(slices.Clone(branch.Conjuncts()), isCommon)...)
	}
	return expr.And(append(common, expr.Or(branches...))...)
}

// foldConstants finishes what the binder began: a condition that has moved through
// a projection may have had constants put in place of its columns.
func foldConstants(root *plan.Node) *plan.Node { return rewriteConditions(root, (*expr.Expr).Folded) }

// rewriteConditions rewrites each conjunct of each filter and join.
func rewriteConditions(root *plan.Node, rewrite func(*expr.Expr) *expr.Expr) *plan.Node {
	rewritten := func(condition *expr.Expr) (parts []*expr.Expr) {
		for _, part := range condition.Conjuncts() {
			parts = append(parts, rewrite(part).Conjuncts()...)
		}
		return parts
	}
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		switch op := n.Op.(type) {
		case *plan.Filter:
			return n.Inputs[0].Where(rewritten(op.Condition)...)
		case *plan.Join:
			join := *op
			join.Condition = expr.And(rewritten(op.Condition)...)
			return plan.New(n.Span, &join, n.Inputs...)
		default:
			return n
		}
	})
}

// FlatUnion returns a union of unions as one, and any other step as it is.
func FlatUnion(n *plan.Node) *plan.Node {
	if !isUnion(n) {
		return n
	}
	var inputs []*plan.Node
	for _, input := range n.Inputs {
		if isUnion(input) {
			inputs = append(inputs, FlatUnion(input).Inputs...)
		} else {
			inputs = append(inputs, input)
		}
	}
	return n.With(inputs...)
}

func isUnion(n *plan.Node) bool {
	_, ok := n.Op.(*plan.Union)
	return ok
}
