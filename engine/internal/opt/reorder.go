package opt

import (
	"math/bits"
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

func (p *pass) mayReorder() bool {
	choice := p.Settings.Optimizer.JoinReorder
	return choice == "true" || choice == "automatic" && !p.Resumable
}

// reorderJoins puts each nest of inner joins into its cheapest order.
//
// Conditions that may fail are tested after all joins, on no more rows than
// before. A nest that is joined by such an equality is left alone: as a key it
// could meet rows that an earlier join had kept from it.
func (p *pass) reorderJoins(n *plan.Node) *plan.Node {
	if !p.mayReorder() {
		return n
	}
	if !isFreeJoin(n) {
		return mapInputs(n, p.reorderJoins)
	}
	n = mapNestInputs(n, p.reorderJoins)
	g := newJoinGraph(n)
	if g == nil || len(g.inputs) < 3 || slices.ContainsFunc(g.conditions, g.isRiskyKey) {
		return n
	}
	tree := newOrderSearch(g, &p.Estimator).best()
	nest, columns := g.build(tree, n.Span)
	place := func(column int) int { return slices.Index(columns, column) }
	var last []*expr.Expr
	for _, condition := range g.conditions {
		if condition.MayFail() || len(expr.Columns(condition)) == 0 {
			last = append(last, condition.Renumber(place))
		}
	}
	picked := make([]int, len(g.outputs))
	for i, column := range g.outputs {
		picked[i] = place(column)
	}
	if nest = nest.Where(last...); !slices.Equal(picked, allColumns(nest)) {
		nest = nest.Pick(picked)
	}
	return nest.Renamed(n.Names())
}

func (g *joinGraph) isRiskyKey(e *expr.Expr) bool {
	return e.MayFail() && (e.Name == "=" || e.Name == "IS NOT DISTINCT FROM") && !g.inputsOf(expr.Columns(e)).isSingle()
}

// build returns the steps of a tree, and the graph's numbers for their columns.
func (g *joinGraph) build(tree *joinTree, span diag.Span) (n *plan.Node, columns []int) {
	if tree.left == nil {
		return g.buildInput(bits.TrailingZeros64(uint64(tree.inputs)))
	}
	left, leftColumns := g.build(tree.left, span)
	right, rightColumns := g.build(tree.right, span)
	columns = slices.Concat(leftColumns, rightColumns)
	var on []*expr.Expr
	for _, class := range g.classes {
		isMember := func(column int) bool { return slices.Contains(class, column) }
		if l, r := slices.IndexFunc(leftColumns, isMember), slices.IndexFunc(rightColumns, isMember); l >= 0 && r >= 0 {
			on = append(on, equal(left.Ref(l), right.Ref(r).Shift(0, len(leftColumns))))
		}
	}
	for _, condition := range g.conditions {
		needs := g.inputsOf(expr.Columns(condition))
		if !condition.MayFail() && tree.inputs.covers(needs) && !tree.left.inputs.covers(needs) && !tree.right.inputs.covers(needs) {
			on = append(on, condition.Renumber(func(column int) int { return slices.Index(columns, column) }))
		}
	}
	return plan.New(span, &plan.Join{Condition: expr.And(on...)}, left, right), columns
}

// buildInput tests at once what needs no other input. A join can then take any
// one column of a class for all.
func (g *joinGraph) buildInput(input int) (n *plan.Node, columns []int) {
	n = g.inputs[input]
	for c := range n.Columns {
		columns = append(columns, g.firsts[input]+c)
	}
	var tests []*expr.Expr
	for _, class := range g.classes {
		own := slices.DeleteFunc(slices.Clone(class), func(column int) bool { return g.owners[column] != input })
		for i := 1; i < len(own); i++ {
			tests = append(tests, equal(n.Ref(g.local(own[0])), n.Ref(g.local(own[i]))))
		}
	}
	for _, condition := range g.conditions {
		if !condition.MayFail() && g.inputsOf(expr.Columns(condition)) == 1<<input {
			tests = append(tests, condition.Renumber(g.local))
		}
	}
	return n.Where(tests...), columns
}
