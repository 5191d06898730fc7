package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// markOnce puts a plan.Once over each step that is reached in several ways, and
// whose rows are a matter of chance. That is meaning, not speed: NOT IN reads its
// subquery twice, and must see the same rows both times.
func markOnce(roots ...*plan.Node) []*plan.Node {
	ways := map[*plan.Node]int{}
	var reach func(*plan.Node)
	reach = func(n *plan.Node) {
		if ways[n]++; ways[n] > 2 || n.HasRecords() || isOnce(n) || ways[n] == 2 && isChancy(n) {
			return
		}
		for _, input := range n.Inputs {
			reach(input)
		}
	}
	marked := map[*plan.Node]*plan.Node{}
	var mark func(*plan.Node) *plan.Node
	mark = func(n *plan.Node) *plan.Node {
		if n.HasRecords() || isOnce(n) {
			return n
		}
		if marked[n] == nil {
			if marked[n] = mapInputs(n, mark); ways[n] > 1 && isChancy(n) {
				marked[n] = plan.New(n.Span, &plan.Once{Of: n}, marked[n])
			}
		}
		return marked[n]
	}
	for _, root := range roots {
		reach(root)
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		roots[i] = mark(root)
	}
	return roots
}

func isOnce(n *plan.Node) bool {
	_, ok := n.Op.(*plan.Once)
	return ok
}

// isChancy reports whether a step could make other rows of the same input.
func isChancy(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Scan:
		_, isStored := op.Source.(connector.Measurer)
		_, isConstant := op.Source.(memory.Source)
		return n.Unbounded || !isConstant && !isStored
	case *plan.Sort:
		return op.Limit != plan.NoLimit || op.Offset > 0
	default:
		// A processing time is read anew by the step that follows it.
		return slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool { return e.Volatile() && e.Name != "PROCTIME" })
	}
}
