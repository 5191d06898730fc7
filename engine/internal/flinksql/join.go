package flinksql

import (
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

var joiners = map[[2]bool]string{{false, false}: "JOIN", {true, false}: "LEFT JOIN", {false, true}: "RIGHT JOIN", {true, true}: "FULL JOIN"}

func (q *query) join(n *plan.Node, op *plan.Join) *block {
	if op.Kind != plan.Pairs {
		return q.existence(n, op)
	}
	left, right := q.block(n.Inputs[plan.Left]), q.block(n.Inputs[plan.Right])
	hasHints := op.Hint.Name != "" && !q.streaming || op.TTL != [2]*time.Duration{} && q.streaming
	left = q.wrapUnless(left.isBare() && (!hasHints || left.isNamed()), left)
	right = q.wrapUnless(right.isNamed() || right.isBare() && len(right.from) == 1 && !hasHints && op.Timing != plan.Temporal, right)
	r, columns := right.from[0], slices.Concat(left.columns, right.columns)
	var conditions []*expr.Expr
	for _, condition := range q.joinConditions(n, op) {
		conditions = append(conditions, over(columns, condition))
	}
	switch op.Timing {
	case plan.Interval:
		conditions = append(conditions, q.timeBounds(left.columns[op.Times[plan.Left]], right.columns[op.Times[plan.Right]], op)...)
	case plan.Temporal:
		at, version := left.columns[op.Times[plan.Left]], right.columns[op.Times[plan.Right]]
		r.asOf = func() string {
			unqualified(version) // Flink reads it, though the query need not
			return q.sql(at)
		}
	}
	if q.joinOn(r, op.Outer, conditions); hasHints {
		q.hintJoin(left, [2]*relation{left.from[0], r}, op)
	}
	left.add(r)
	left.columns = columns
	return left
}

func (q *query) joinOn(r *relation, outer [2]bool, conditions []*expr.Expr) {
	switch r.joiner = joiners[outer]; {
	case conditions != nil:
		r.on = func() string { return q.conditions("ON", conditions) }
	case outer == [2]bool{}:
		r.joiner = "CROSS JOIN"
	default:
		r.on = func() string { return "ON TRUE" }
	}
}

// add puts a relation last in FROM, under an alias that no other has.
func (b *block) add(r *relation) {
	b.from = append(b.from, r)
	tellApart(b.from...)
}

func tellApart(relations ...*relation) {
	taken := namespace{}
	for _, r := range relations {
		r.alias, r.qualified = taken.claim(r.alias), true
	}
}

// joinConditions returns the keys and the condition of a join as expressions over both sides.
func (q *query) joinConditions(n *plan.Node, op *plan.Join) (conditions []*expr.Expr) {
	left, right := n.Inputs[plan.Left], n.Inputs[plan.Right]
	for _, key := range op.Keys {
		a, b := left.Ref(key.Columns[plan.Left]), right.Ref(key.Columns[plan.Right]).Shift(0, len(left.Columns))
		switch {
		case op.Timing == plan.Interval && key.Columns == op.Times: // the bounds say so
		case key.NullMatches && !a.Type.NotNull && !b.Type.NotNull && op.Timing != plan.Temporal:
			conditions = append(conditions, q.apply(notDistinct, a, b))
		default:
			conditions = append(conditions, q.apply("=", a, b))
		}
	}
	return append(conditions, op.Condition.Conjuncts()...)
}

const notDistinct = "IS NOT DISTINCT FROM"

// timeBounds returns the conditions by which Flink knows an interval join.
func (q *query) timeBounds(left, right *expr.Expr, op *plan.Join) []*expr.Expr {
	bound := func(operator string, millis, outward int64) *expr.Expr {
		if (millis+outward)%1000 == 0 {
			operator, millis = strings.TrimSuffix(operator, "="), millis+outward
		}
		limit, distance := left, expr.Literal(batch.Of(types.IntervalMillis.Required(), max(millis, -millis)))
		if millis != 0 {
			limit = q.apply(map[bool]string{true: "+", false: "-"}[millis > 0], left, distance)
		}
		return q.apply(operator, right, limit)
	}
	return []*expr.Expr{bound(">=", op.Low, -1), bound("<=", op.High, 1)}
}

func (q *query) hintJoin(b *block, sides [2]*relation, op *plan.Join) {
	if !q.streaming {
		b.hints = append(b.hints, func() string { return op.Hint.Name + "(" + quoted(sides[op.Hint.Side].alias) + ")" })
		return
	}
	for side, ttl := range op.TTL {
		if ttl != nil {
			b.keepFor(sides[side], *ttl)
		}
	}
}

// lookup writes a join FOR SYSTEM_TIME AS OF a processing time, which must be a
// column of the left side.
func (q *query) lookup(n *plan.Node, op *plan.Lookup) *block {
	b, width := q.block(n.Inputs[0]), len(n.Inputs[0].Columns)
	b = q.wrapUnless(b.isOpen(), b)
	b.columns = append(slices.Clip(b.columns), q.must(q.build.Apply(n.Span, "PROCTIME")))
	b.names = append(slices.Clip(b.names), "looked_up_at")
	b = q.wrap(b)
	table, now := q.scan(plan.New(n.Span, op.Scan), op.Scan), b.columns[width]
	found := q.apply("IS NOT NULL", optional(table.columns[op.Keys[0].Columns[plan.Right]]))
	joined := b.columns[:width:width]
	b.columns = joined
	for _, e := range op.Columns.Exprs {
		value := over(table.columns, e)
		if joined = append(joined, value); op.Outer && !isColumn(value) { // of padding, it must be NULL too
			value = q.must(q.build.Case(n.Span, []*expr.Expr{found}, []*expr.Expr{value, expr.Null(value.Type)}))
		}
		b.columns = append(slices.Clip(b.columns), value)
	}
	conditions := over(joined, op.Condition).Conjuncts()
	for _, key := range op.Keys {
		value, stored := joined[key.Columns[plan.Left]], table.columns[key.Columns[plan.Right]]
		if equal := q.apply("=", value, stored); !slices.ContainsFunc(conditions, equal.Equal) && !slices.ContainsFunc(conditions, q.apply("=", stored, value).Equal) {
			conditions = append(conditions, equal)
		}
	}
	r := table.from[0]
	r.asOf = func() string { return q.sql(now) }
	q.joinOn(r, [2]bool{plan.Left: op.Outer}, conditions)
	b.add(r)
	return b
}

func optional(e *expr.Expr) *expr.Expr {
	e = e.At(e.Span)
	e.Type = e.Type.Optional()
	return e
}
