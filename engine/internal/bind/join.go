package bind

import (
	"slices"
	"time"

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
	if right, asOf, ok := b.lookupTable(e.Right); ok {
		return b.lookupJoin(e, left, right, asOf)
	}
	if unnest, alias, ok := b.asUnnest(e.Right); ok {
		return b.joinUnnest(e, left, unnest, alias)
	}
	inner := b
	if isLateral(e.Right) {
		inner.outer = &correlation{around: b.in("FROM", left)}
	}
	table, asOf := withoutSnapshot(e.Right)
	right, err := inner.from(table)
	if err != nil {
		return right, err
	}
	for _, table := range right.tables() {
		if slices.Contains(left.tables(), table) {
			return right, diag.Errorf(e.Right.Span(), diag.Invalid, "FROM has two tables named %q", table).Hintf("give one an alias, with AS")
		}
	}
	outer := [2]bool{e.Kind == syntax.LeftJoin || e.Kind == syntax.FullJoin, e.Kind == syntax.RightJoin || e.Kind == syntax.FullJoin}
	op := &plan.Join{Outer: outer, Condition: expr.And(), TTL: [2]*time.Duration{b.ttlOf(left), b.ttlOf(right)}}
	op.Hint = b.joinHint(left, right)
	if asOf != nil {
		if err := b.asOf(op, left, asOf); err != nil {
			return left, err
		}
	}
	s := scope{node: plan.New(e.Span(), op, left.node, right.node)}
	s.addSide(left, 0, outer[plan.Right])
	s.addSide(right, len(left.node.Columns), outer[plan.Left])

	condition := expr.And()
	switch {
	case e.On != nil:
		condition, err = b.inQuery("ON", s).condition(e.On)
	case e.Natural:
		condition, err = b.using(&s, len(left.columns), sharedNames(e, left, right), outer)
	case e.Using != nil:
		condition, err = b.using(&s, len(left.columns), e.Using, outer)
	}
	if err != nil {
		return s, err
	}
	if isLateral(e.Right) && len(inner.outer.params) > 0 {
		s.node, err = b.joinLateral(s.node, inner.outer, condition)
	} else {
		s.node, err = b.joinOn(s.node, condition)
	}
	return s, err
}

func isLateral(e syntax.TableExpr) bool {
	if aliased, ok := e.(*syntax.Aliased); ok {
		e = aliased.Table
	}
	derived, ok := e.(*syntax.DerivedTable)
	return ok && derived.Lateral
}

// joinOn returns the join n with a condition, which may hold subqueries.
func (b Binder) joinOn(n *plan.Node, condition *expr.Expr) (*plan.Node, error) {
	op := *n.Op.(*plan.Join)
	if op.IsInner() && condition.Any(isPending[*subquery]) {
		return b.filter(n, condition)
	}
	// For an outer join, each subquery becomes a column of the side that it reads.
	left, right := n.Inputs[plan.Left], n.Inputs[plan.Right]
	width := len(left.Columns)
	readsRight := func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Index >= width }
	readsLeft := func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Index < width }
	rightWidth := len(right.Columns)
	var err error
	condition = condition.Rewrite(func(e *expr.Expr) (value *expr.Expr) {
		switch {
		case err != nil:
			return e
		case e.Op == expr.OpColumn && e.Index >= width:
			return expr.Column(e.Index+farRight, e.Type).At(e.Span)
		case e.Op != expr.OpPending:
			return nil
		case !e.Any(readsRight):
			left, value, err = b.placeOne(left, e)
		case !e.Any(readsLeft):
			if right, value, err = b.placeOne(right, e.Shift(0, -width)); err == nil {
				value = value.Shift(0, width+farRight)
			}
		default:
			err = diag.Errorf(e.Span, diag.Unsupported, "a subquery that reads both sides of an outer join is not supported in its ON").
				Hintf("use an inner join, or test it in WHERE")
		}
		return value
	})
	if err != nil {
		return nil, err
	}
	op.Condition = condition.Shift(farRight, len(left.Columns)-width-farRight)
	joined := plan.New(n.Span, &op, left, right).Without(width, len(left.Columns))
	return joined.Without(width+rightWidth, len(joined.Columns)), nil
}

// farRight keeps the numbers of the right's columns clear of a left that grows.
const farRight = 1 << 30

// joinLateral is joinOn for a right side that reads the left's columns.
func (b Binder) joinLateral(n *plan.Node, c *correlation, condition *expr.Expr) (*plan.Node, error) {
	op := *n.Op.(*plan.Join)
	if op.Outer[plan.Right] {
		return nil, diag.Errorf(n.Span, diag.Invalid, "a LATERAL that reads the left side has no rows without it").
			Hintf("use an inner or a LEFT JOIN")
	}
	width := len(n.Inputs[plan.Left].Columns)
	left, params := n.Inputs[plan.Left].Holding(c.params...)
	right, err := b.lifter(c, left, params).lift(n.Inputs[plan.Right])
	if err != nil {
		return nil, err
	}
	op.Keys = paramKeys(params)
	end := len(left.Columns) + len(params)
	joined, err := b.joinOn(plan.New(n.Span, &op, left, right), condition.Shift(width, end-width))
	if err != nil {
		return nil, err
	}
	return joined.Without(width, end), nil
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
