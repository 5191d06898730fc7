package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// derivePredicates gives each input of a nest of inner joins the tests that the
// others imply. From a.k = b.k AND a.k < 5 follows b.k < 5, and from
// (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) follows a.x = 1 OR a.x = 3.
//
// Outer joins are excluded, as they keep the rows that fail their conditions.
func derivePredicates(n *plan.Node) *plan.Node {
	g := newJoinGraph(n)
	if g == nil {
		return mapInputs(n, derivePredicates)
	}
	next := 0
	return mapNestInputs(n, func(input *plan.Node) *plan.Node {
		tests := g.impliedFor(next)
		next++
		return derivePredicates(input.Where(tests...))
	})
}

// impliedFor returns the new tests of one input, over its own columns.
func (g *joinGraph) impliedFor(input int) (tests []*expr.Expr) {
	add := func(test *expr.Expr) {
		if test != nil && !slices.ContainsFunc(tests, test.Equal) && !slices.ContainsFunc(constantTests(g.inputs[input]), test.Equal) {
			tests = append(tests, test)
		}
	}
	for _, class := range g.classes {
		for _, own := range class {
			if g.owners[own] != input {
				continue
			}
			for _, test := range g.testsOf(class) {
				add(test.Substitute(func(*expr.Expr) *expr.Expr { return g.inputs[input].Ref(g.local(own)) }))
			}
		}
	}
	for _, condition := range g.conditions {
		add(g.projectOr(condition, input))
	}
	return tests
}

// testsOf returns the comparisons with constants that any column of a class has passed.
func (g *joinGraph) testsOf(class []int) (tests []*expr.Expr) {
	for _, column := range class {
		for _, test := range constantTests(g.inputs[g.owners[column]]) {
			if expr.Columns(test)[0] == g.local(column) {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// constantTests returns comparisons of one column with constants that all rows of n have passed.
func constantTests(n *plan.Node) (tests []*expr.Expr) {
	switch op := n.Op.(type) {
	case *plan.Filter:
		for _, part := range op.Condition.Conjuncts() {
			if _, ok := simpleCondition(part); ok && isHarmless(part) && part.Name != "IS NOT NULL" {
				tests = append(tests, part)
			}
		}
	case *plan.Project:
		for _, test := range constantTests(n.Inputs[0]) {
			if op.PlaceOf(expr.Columns(test)[0]) >= 0 {
				tests = append(tests, test.Renumber(op.PlaceOf))
			}
		}
	}
	return tests
}

// projectOr returns what an OR asks of one input in every branch, or nil.
func (g *joinGraph) projectOr(e *expr.Expr, input int) *expr.Expr {
	if e.Op != expr.OpOr {
		return nil
	}
	var branches []*expr.Expr
	for _, branch := range e.Args {
		own := slices.DeleteFunc(slices.Clone(branch.Conjuncts()), func(part *expr.Expr) bool {
			return g.inputsOf(expr.Columns(part)) != 1<<input || !isHarmless(part)
		})
		if len(own) == 0 {
			return nil
		}
		branches = append(branches, expr.And(own...).Renumber(g.local))
	}
	return expr.Or(branches...)
}
