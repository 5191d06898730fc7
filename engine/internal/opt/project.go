package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// simplify merges a projection with one beneath it, and removes one that
// changes nothing.
func simplify(n *plan.Node) *plan.Node {
	outer, input := n.Op.(*plan.Project), n.Inputs[0]
	if inner, ok := input.Op.(*plan.Project); ok && canMerge(outer, inner) {
		merged := &plan.Project{Names: outer.Names, EventTime: outer.EventTime}
		for i, e := range outer.Exprs {
			merged.Exprs = append(merged.Exprs, e.Substitute(func(column *expr.Expr) *expr.Expr { return inner.Exprs[column.Index] }))
			if e.Op == expr.OpColumn && input.Columns[e.Index].Role == plan.EventTime {
				merged.EventTime = outer.Names[i]
			}
		}
		return simplify(plan.New(n.Span, merged, input.Inputs[0]))
	}
	sameRole := func(a, b plan.Column) bool { return a.Name == b.Name && a.Role == b.Role }
	if slices.EqualFunc(outer.Exprs, input.Refs(), (*expr.Expr).Equal) && slices.EqualFunc(n.Columns, input.Columns, sameRole) {
		return input
	}
	return n
}

// canMerge holds if no inner expression would be computed twice, and none that
// has effects could be skipped.
func canMerge(outer, inner *plan.Project) bool {
	uses := make([]int, len(inner.Exprs))
	for _, e := range outer.Exprs {
		e.Any(func(e *expr.Expr) bool {
			if e.Op == expr.OpColumn {
				uses[e.Index]++
			}
			return false
		})
	}
	for i, e := range inner.Exprs {
		if len(e.Args) > 0 && uses[i] > 1 || e.Volatile() {
			return false
		}
	}
	return true
}
