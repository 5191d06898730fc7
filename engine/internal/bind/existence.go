package bind

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// EXISTS, IN and ANY become joins that look for a matching row. A comparison is
// TRUE if it is so for some row; failing that, NULL if it is so for some row.
// So one that may be NULL takes a second join, unless only TRUE matters.

// keepByMatch keeps the rows for which a pending test has the wanted value.
func (p *placement) keepByMatch(e *expr.Expr, sub *subquery, wanted bool) error {
	if wanted {
		return p.match(plan.Semi, e, sub, false)
	}
	if err := p.match(plan.Anti, e, sub, false); err != nil || !mayBeUnknown(e, sub) {
		return err
	}
	return p.match(plan.Anti, e, sub, true)
}

func mayBeUnknown(e *expr.Expr, sub *subquery) bool { return sub.operator != "" && !e.Type.NotNull }

// verdict returns the value of a pending test.
func (p *placement) verdict(e *expr.Expr, sub *subquery) (*expr.Expr, error) {
	if err := p.match(plan.Mark, e, sub, false); err != nil {
		return nil, err
	}
	found := p.node.Ref(len(p.node.Columns) - 1)
	if !mayBeUnknown(e, sub) {
		return found, nil
	}
	if err := p.match(plan.Mark, e, sub, true); err != nil {
		return nil, err
	}
	return expr.Or(found, expr.And(p.node.Ref(len(p.node.Columns)-1), expr.Null(types.Boolean))), nil
}

// match adds a join that looks for a row of the subquery for which its
// comparison is TRUE, or if unknown is set, NULL.
func (p *placement) match(kind plan.JoinKind, e *expr.Expr, sub *subquery, unknown bool) error {
	l, params, operands := p.lifterFor(e, sub)
	rows, err := p.deciding(sub, refs(p.node, operands), unknown)
	if err != nil {
		return err
	}
	join := &plan.Join{Kind: kind}
	rows, columns, conditions := sub.peel(rows)
	first := len(p.node.Columns)
	if sub.reaches(rows) {
		if rows, err = l.lift(rows); err != nil {
			return err
		}
		join.Keys, first = paramKeys(params), first+len(params)
	}
	overJoin := func(e *expr.Expr) *expr.Expr { return sub.supply(e.Shift(0, first), refs(p.node, params)) }
	for i, column := range columns {
		columns[i] = overJoin(column)
	}
	test, err := p.compare(e.Span, sub.operator, refs(p.node, operands), columns)
	if err == nil && unknown {
		test, err = p.build.Apply(e.Span, "IS NULL", test)
	}
	if err != nil {
		return err
	}
	join.Condition = expr.And(slices.Concat(overJoin(expr.And(conditions...)).Conjuncts(), test.Conjuncts())...)
	p.node = plan.New(e.Span, join, p.node, rows)
	return nil
}

// deciding returns rows of a subquery that decide a comparison as all would.
// Unless it looks for an equal value, an extreme one and a NULL are enough.
func (b Binder) deciding(sub *subquery, operands []*expr.Expr, unknown bool) (*plan.Node, error) {
	isOrder := sub.operator != "=" && sub.operator != "<>"
	if len(operands) != 1 || !unknown && (!isOrder || operands[0].Type.IsText() != sub.rows.Columns[0].Type.IsText()) {
		return sub.rows, nil
	}
	name := "MIN"
	if strings.HasPrefix(sub.operator, "<") {
		name = "MAX"
	}
	extreme, fits := builtInAggregate(name, sub.rows, 0)
	if !fits {
		return sub.rows, nil
	}
	isNull, err := b.build.Apply(sub.rows.Span, "IS NULL", sub.rows.Ref(0))
	if err != nil {
		return nil, err
	}
	op := &plan.Aggregate{Keys: []int{1}, Calls: []agg.Call{extreme}}
	return plan.New(sub.rows.Span, op, sub.rows.Computing(sub.rows.Ref(0), isNull)).Without(0, 1), nil
}

// peel takes the correlated filters and projections off the top of n, for a join
// can evaluate those itself. It returns n's columns and conditions over the rest.
func (c *correlation) peel(n *plan.Node) (rest *plan.Node, columns, conditions []*expr.Expr) {
	if !c.reaches(n) || slices.ContainsFunc(n.Exprs(), (*expr.Expr).Volatile) {
		return n, n.Refs(), nil
	}
	var below []*expr.Expr
	restated := func(e *expr.Expr) *expr.Expr {
		return e.Substitute(func(column *expr.Expr) *expr.Expr { return below[column.Index] })
	}
	switch op := n.Op.(type) {
	case *plan.Filter:
		rest, below, conditions = c.peel(n.Inputs[0])
		return rest, below, append(conditions, restated(op.Condition))
	case *plan.Project:
		rest, below, conditions = c.peel(n.Inputs[0])
		for _, e := range op.Exprs {
			columns = append(columns, restated(e))
		}
		return rest, columns, conditions
	default:
		return n, n.Refs(), nil
	}
}
