package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

func (b Binder) join(e *syntax.Join) (scope, error) {
	left, err := b.from(e.Left)
	if err != nil {
		return left, err
	}
	if unnest, alias, ok := asUnnest(e.Right); ok {
		return b.joinUnnest(e, left, unnest, alias)
	}
	right, err := b.from(e.Right)
	if err != nil {
		return right, err
	}
	for _, table := range right.tables() {
		if slices.Contains(left.tables(), table) {
			return right, diag.Errorf(e.Right.Span(), diag.Invalid, "FROM has two tables named %q", table).Hintf("give one an alias, with AS")
		}
	}
	outer := [2]bool{e.Kind == syntax.LeftJoin || e.Kind == syntax.FullJoin, e.Kind == syntax.RightJoin || e.Kind == syntax.FullJoin}
	joinOn := func(condition *expr.Expr) *plan.Node {
		return plan.New(e.Span(), &plan.Join{Outer: outer, Condition: condition}, left.node, right.node)
	}
	s := scope{node: joinOn(expr.And())}
	s.addSide(left, 0, outer[plan.Right])
	s.addSide(right, len(left.node.Columns), outer[plan.Left])

	condition := expr.And()
	switch {
	case e.On != nil:
		condition, err = b.in("ON", s).condition(e.On)
	case e.Natural:
		condition, err = b.using(&s, len(left.columns), sharedNames(e, left, right), outer)
	case e.Using != nil:
		condition, err = b.using(&s, len(left.columns), e.Using, outer)
	}
	if err != nil {
		return s, err
	}
	s.node = joinOn(condition)
	return s, nil
}

// addSide adds the names of one side of a join, whose columns start at offset.
func (s *scope) addSide(side scope, offset int, padded bool) {
	for _, column := range side.columns {
		column.value = column.value.Substitute(func(c *expr.Expr) *expr.Expr { return s.node.Ref(offset + c.Index) })
		if padded {
			column.value.Type = column.value.Type.Optional() // Substitute made a copy
		}
		s.columns = append(s.columns, column)
	}
}

func sharedNames(e *syntax.Join, left, right scope) []syntax.Ident {
	var shared []syntax.Ident
	for _, name := range columnNames(left.unqualified()) {
		if slices.Contains(columnNames(right.unqualified()), name) {
			shared = append(shared, syntax.Ident{Place: e.Place, Name: name})
		}
	}
	return shared
}

// using returns the condition that the named columns are equal, and puts one
// column for each pair first in the scope. The left has the first leftCount.
func (b Binder) using(s *scope, leftCount int, names []syntax.Ident, outer [2]bool) (*expr.Expr, error) {
	if err := checkDistinct(names); err != nil {
		return nil, err
	}
	sides := [2]scope{{columns: s.columns[:leftCount]}, {columns: s.columns[leftCount:]}}
	var merged []scopeColumn
	var equalities []*expr.Expr
	for _, name := range names {
		var pair [2]scopeColumn
		for i, side := range sides {
			var err error
			if pair[i], err = pickColumn(name, side.unqualified(), side.tables()); err != nil {
				return nil, err
			}
			side.columns[slices.Index(side.columns, pair[i])].qualifiedOnly = true
		}
		values := []*expr.Expr{pair[plan.Left].value.At(name.Span()), pair[plan.Right].value.At(name.Span())}
		equal, err := b.build.Apply(name.Span(), "=", values...)
		if err != nil {
			return nil, err
		}
		value, err := b.sharedValue(name.Span(), values, outer)
		if err != nil {
			return nil, err
		}
		equalities, merged = append(equalities, equal), append(merged, scopeColumn{name: pair[plan.Left].name, value: value})
	}
	s.columns = append(merged, s.columns...)
	return expr.And(equalities...), nil
}

// sharedValue takes a USING column from the side that is never padded.
func (b Binder) sharedValue(span diag.Span, values []*expr.Expr, outer [2]bool) (*expr.Expr, error) {
	switch {
	case outer[plan.Left] && outer[plan.Right] || !values[plan.Left].Type.Same(values[plan.Right].Type):
		return b.build.Coalesce(span, values)
	case outer[plan.Right]:
		return values[plan.Right], nil
	default:
		return values[plan.Left], nil
	}
}
