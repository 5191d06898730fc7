package opt

import (
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/connector/memory"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// mergeRebound makes one step of those that come from the same text and do the same.
// A view is bound anew wherever it is named, but all its readers must see the same rows.
func mergeRebound(roots []*plan.Node) []*plan.Node {
	byPlace, merged := map[diag.Span][]*plan.Node{}, map[*plan.Node]*plan.Node{}
	var merge func(*plan.Node) *plan.Node
	merge = func(n *plan.Node) *plan.Node {
		if merged[n] != nil {
			return merged[n]
		}
		rebuilt := mapInputs(n, merge)
		at := slices.IndexFunc(byPlace[n.Span], func(earlier *plan.Node) bool { return isRebound(earlier, rebuilt) })
		if at >= 0 && n.Span.Known() {
			rebuilt = byPlace[n.Span][at]
		} else {
			byPlace[n.Span] = append(byPlace[n.Span], rebuilt)
		}
		merged[n] = rebuilt
		return rebuilt
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		roots[i] = merge(root)
	}
	return roots
}

// isRebound compares two steps from one place, which may differ in what variables gave them.
func isRebound(a, b *plan.Node) bool {
	if a.HasRecords() || b.HasRecords() || reflect.TypeOf(a.Op) != reflect.TypeOf(b.Op) || !slices.Equal(a.Inputs, b.Inputs) || !sameColumns(a, b) {
		return false
	}
	switch op := a.Op.(type) {
	case *plan.Scan:
		other := b.Op.(*plan.Scan)
		if _, isConstant := op.Source.(memory.Source); isConstant {
			return reflect.DeepEqual(op.Source, other.Source)
		}
		return sameSource(op, other)
	case *plan.Filter, *plan.Project, *plan.Join, *plan.Over, *plan.Match, *plan.Lookup, *plan.Clock, *plan.Fold:
		return slices.EqualFunc(a.Exprs(), b.Exprs(), (*expr.Expr).Equal) && a.Op.Detail(a.Inputs) == b.Op.Detail(b.Inputs)
	default:
		return sameStep(a, b)
	}
}
