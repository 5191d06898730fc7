package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// inputSet has a bit for each input of a joinGraph.
type inputSet uint64

const mostJoinedInputs = 64

func (s inputSet) covers(other inputSet) bool { return other&^s == 0 }
func (s inputSet) isSingle() bool             { return s != 0 && s&(s-1) == 0 }

// joinGraph is a nest of inner joins, without their order. Its columns are those
// of all inputs in turn.
type joinGraph struct {
	inputs []*plan.Node
	// firsts holds the first column of each input, and owners the input of each column.
	firsts, owners []int
	// outputs lists the columns that the nest gives.
	outputs []int
	// Each class lists columns that must all be equal. Conditions holds the rest.
	classes    [][]int
	conditions []*expr.Expr
}

// isFreeJoin reports whether n is an inner join of which only the result is fixed.
func isFreeJoin(n *plan.Node) bool {
	op, ok := n.Op.(*plan.Join)
	return ok && op.IsInner() && op.Timing == plan.Regular && op.Keys == nil && op.Hint.Name == "" &&
		op.TTL[plan.Left] == nil && op.TTL[plan.Right] == nil && !op.Condition.Volatile()
}

// picks returns the columns that n passes on, if that is all it does.
func picks(n *plan.Node) (columns []int, ok bool) {
	op, ok := n.Op.(*plan.Project)
	if !ok || op.EventTime != "" || slices.ContainsFunc(op.Exprs, (*expr.Expr).IsComputed) {
		return nil, false
	}
	for _, e := range op.Exprs {
		columns = append(columns, e.Index)
	}
	return columns, true
}

func isInNest(n *plan.Node) bool {
	if _, ok := picks(n); ok {
		return isInNest(n.Inputs[0])
	}
	return isFreeJoin(n)
}

// mapNestInputs returns the nest n over other inputs, which it visits in order.
func mapNestInputs(n *plan.Node, rewrite func(*plan.Node) *plan.Node) *plan.Node {
	if !isInNest(n) {
		return rewrite(n)
	}
	return mapInputs(n, func(input *plan.Node) *plan.Node { return mapNestInputs(input, rewrite) })
}

// newJoinGraph returns nil unless n heads a nest that fits.
func newJoinGraph(n *plan.Node) *joinGraph {
	if !isFreeJoin(n) {
		return nil
	}
	g := &joinGraph{}
	if g.outputs = g.add(n); len(g.inputs) > mostJoinedInputs {
		return nil
	}
	return g
}

// add returns the graph's numbers for the columns of n.
func (g *joinGraph) add(n *plan.Node) (columns []int) {
	if !isInNest(n) {
		g.firsts = append(g.firsts, len(g.owners))
		for range n.Columns {
			columns, g.owners = append(columns, len(g.owners)), append(g.owners, len(g.inputs))
		}
		g.inputs = append(g.inputs, n)
		return columns
	}
	below := g.add(n.Inputs[0])
	if picked, ok := picks(n); ok {
		for _, c := range picked {
			columns = append(columns, below[c])
		}
		return columns
	}
	columns = slices.Concat(below, g.add(n.Inputs[plan.Right]))
	for _, part := range n.Op.(*plan.Join).Condition.Conjuncts() {
		g.require(part.Renumber(func(c int) int { return columns[c] }))
	}
	return columns
}

// require puts into classes only the equalities that are surely transitive.
func (g *joinGraph) require(e *expr.Expr) {
	if e.Op != expr.OpCall || e.Name != "=" || slices.ContainsFunc(e.Args, (*expr.Expr).IsComputed) || e.Args[0].Index == e.Args[1].Index ||
		!e.Args[0].Type.Same(e.Args[1].Type) || e.Args[0].Type.IsApproximate() || len(e.Args[0].Type.Fields) > 0 {
		g.conditions = append(g.conditions, e)
		return
	}
	merged := columnSet{}.with(e.Args[0].Index, e.Args[1].Index)
	g.classes = slices.DeleteFunc(g.classes, func(class []int) bool {
		touches := slices.Contains(class, e.Args[0].Index) || slices.Contains(class, e.Args[1].Index)
		if touches {
			merged = merged.with(class...)
		}
		return touches
	})
	g.classes = append(g.classes, merged)
}

func (g *joinGraph) inputsOf(columns []int) (set inputSet) {
	for _, c := range columns {
		set |= 1 << g.owners[c]
	}
	return set
}

// local returns the number that a column has in its input.
func (g *joinGraph) local(column int) int { return column - g.firsts[g.owners[column]] }

// equal compares two columns of one class.
func equal(a, b *expr.Expr) *expr.Expr {
	e, _ := expr.Builder{}.Apply(a.Span, "=", a, b) // the query has compared values of this type
	return e
}
