package flinksql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
)

func (q *query) aggregate(n *plan.Node, op *plan.Aggregate) *block {
	input := n.Inputs[0]
	if operator, parts := asSetOperation(n); parts != nil && (!q.needsInserts || !q.streaming) {
		return q.setOperation(n, operator, parts)
	}
	if sets, ok := groupingSetsOf(n, op); ok {
		return q.groupingSets(n, op, sets)
	}
	if w := op.WindowOf(input); w != nil && q.streaming && w.Kind != plan.Session {
		if w.Offset%w.Slide != 0 {
			q.refuse(n.Span, "on a stream, Flink 2.2 loses rows of windows that have an offset", "declare the event time moved by the offset, as a computed column")
		} else if w.Size%w.Slide != 0 {
			return q.unevenHops(n, op, w)
		}
	}
	b := q.block(input)
	isDistinct := len(op.Calls) == 0 && len(op.Keys) > 0 && op.TTL == nil && op.WindowOf(input) == nil
	switch {
	case isDistinct && q.streaming && q.needsInserts && !n.Updating:
		// To Flink any grouping updates, but the first row of each key does not.
		b = q.rank(b, &plan.Rank{Partitioning: plan.Partitioning{Partition: op.Keys}, First: 1, Last: 1}, false)
		b.columns = b.pick(op.Keys)
	case isDistinct && !hasLooseJoin(input, nil):
		b = q.wrapUnless(b.isOpen(), b)
		b.columns, b.distinct = b.pick(op.Keys), true
	default:
		b = q.grouped(b, op.Keys, op, func(keys []*expr.Expr) string { return clause("GROUP BY", q.list(distinctValues(keys))) })
		if hasLooseJoin(input, nil) { // a FILTER keeps the aggregate where it is
			b.having = append(b.having, written(types.Boolean, func() string { return "COUNT(*) FILTER (WHERE TRUE) >= 0" }))
		}
	}
	return b
}

// hasLooseJoin reports whether rows come from an inner join whose sides no condition
// relates, given those above n. Flink moves an aggregate below such a join, and then
// finds rows even if one side is empty.
func hasLooseJoin(n *plan.Node, conditions []*expr.Expr) bool {
	switch op := n.Op.(type) {
	case *plan.Filter:
		return hasLooseJoin(n.Inputs[0], slices.Concat(conditions, op.Condition.Conjuncts()))
	case *plan.Project:
		below := make([]*expr.Expr, len(conditions))
		for i, condition := range conditions {
			below[i] = over(op.Exprs, condition)
		}
		return hasLooseJoin(n.Inputs[0], below)
	case *plan.Join:
		if !op.IsInner() || op.Timing != plan.Regular {
			return false
		}
		var sides [2][]*expr.Expr
		width, isRelated := len(n.Inputs[plan.Left].Columns), op.Keys != nil
		for _, condition := range slices.Concat(conditions, op.Condition.Conjuncts()) {
			switch columns := expr.Columns(condition); {
			case columns == nil || columns[len(columns)-1] < width:
				sides[plan.Left] = append(sides[plan.Left], condition)
			case columns[0] >= width:
				sides[plan.Right] = append(sides[plan.Right], condition.Shift(0, -width))
			default:
				isRelated = true
			}
		}
		return !isRelated || hasLooseJoin(n.Inputs[plan.Left], sides[plan.Left]) || hasLooseJoin(n.Inputs[plan.Right], sides[plan.Right])
	default:
		return false
	}
}

func distinctValues(values []*expr.Expr) (each []*expr.Expr) {
	for _, value := range values {
		if !slices.ContainsFunc(each, value.Equal) {
			each = append(each, value)
		}
	}
	return each
}

// grouped returns a block of the keys and the results of op's calls. Keys must be
// columns, for Flink does not always know an expression again.
func (q *query) grouped(b *block, keys []int, op *plan.Aggregate, groupBy func(keys []*expr.Expr) string) *block {
	given, isSorted := b.columns, b.order != nil
	var operands []*expr.Expr
	for _, call := range op.Calls {
		for _, c := range call.Columns() {
			operands = append(operands, expr.Column(c, given[c].Type))
		}
		if call.Binding.Ordered && isSorted {
			q.note("Flink need not keep the order of a subquery, on which the result of %s depends", call.Name)
		}
	}
	fits := b.isOpen() && all(b.pick(keys), isColumn) && b.canInline(operands...)
	if b = q.wrapUnless(fits && (op.TTL == nil || b.isNamed()), b); op.TTL != nil && q.streaming {
		b.keepFor(b.from[0], *op.TTL)
	}
	args, values := withLiterals(b.columns, given), b.pick(keys)
	b.groupBy = func() string {
		if len(keys) == 0 {
			return ""
		}
		return groupBy(values[:len(keys)])
	}
	for _, call := range op.Calls {
		values = append(values, written(call.Binding.Result, func() string { return q.aggregateCall(call, args, "") }))
	}
	b.columns = slices.Clone(values)
	return b
}

// withLiterals returns columns, but with the constants that they were before a step
// gave them names: some arguments must be literals.
func withLiterals(columns, before []*expr.Expr) []*expr.Expr {
	columns = slices.Clone(columns)
	for i, value := range before {
		if isLiteral(value) {
			columns[i] = value
		}
	}
	return columns
}

func (b *block) keepFor(r *relation, ttl time.Duration) {
	b.hints = append(b.hints, func() string {
		return fmt.Sprintf("STATE_TTL(%s = '%d ms')", syntax.QuoteString(r.alias), ttl.Milliseconds())
	})
	r.qualified = true
}

// aggregateCall writes a call over columns. Window is its OVER clause, if any.
func (q *query) aggregateCall(call agg.Call, columns []*expr.Expr, window string) string {
	var args []*expr.Expr
	for _, c := range call.Args {
		args = append(args, columns[c])
	}
	var filter *expr.Expr
	if call.Filter != agg.NoFilter {
		filter = columns[call.Filter]
	}
	if call.Name == agg.SumOfSquares {
		return q.sumOfSquares(call, args, filter, window)
	}
	return q.filtered(call, args, filter, window)
}

// sumOfSquares writes the sum that a variance needs. DISTINCT is of the numbers and
// not of their squares, so it takes a sum for each sign.
func (q *query) sumOfSquares(call agg.Call, args []*expr.Expr, filter *expr.Expr, window string) string {
	if call.Name = "SUM"; !call.Distinct {
		return q.filtered(call, args[:1], filter, window)
	}
	var sums []string
	for _, sign := range []string{"<", ">="} {
		tests := append(slices.Clone(cmp.Or(filter, expr.And()).Conjuncts()), q.apply(sign, args[1], intLiteral(0)))
		sums = append(sums, q.filtered(call, args[:1], expr.And(tests...), window))
	}
	return fmt.Sprintf("COALESCE(%[1]s + %[2]s, %[1]s, %[2]s)", sums[0], sums[1])
}

func (q *query) filtered(call agg.Call, args []*expr.Expr, filter *expr.Expr, window string) string {
	switch {
	case filter == nil:
		return q.plainAggregate(call, args) + window
	case window == "":
		return q.plainAggregate(call, args) + " FILTER (WHERE " + q.sql(filter) + ")"
	case call.Binding.SeesNulls:
		q.refuse(call.Span, "Flink has no FILTER for "+call.Name+" with OVER", "filter the rows first")
	case len(args) == 0:
		args = []*expr.Expr{intLiteral(1)}
	}
	// The aggregate skips the rows for which this is NULL.
	first := q.must(q.build.Case(call.Span, []*expr.Expr{filter}, []*expr.Expr{args[0], expr.Null(args[0].Type)}))
	return q.plainAggregate(call, append([]*expr.Expr{first}, args[1:]...)) + window
}

func (q *query) plainAggregate(call agg.Call, args []*expr.Expr) string {
	name, list := call.Name, q.list(args)
	_, isBuiltIn := agg.Lookup(name)
	keeps, skips := strings.HasPrefix(call.Variant, string(agg.KeepNulls)), strings.HasPrefix(call.Variant, string(agg.SkipNulls))
	switch {
	case call.Binding.Go != nil:
		name = q.callsGo(Function{Name: name, Aggregate: true, Go: call.Binding.Go, Params: call.Binding.Params, Result: call.Binding.Result, Span: call.Span})
	case !isBuiltIn:
		q.refuse(call.Span, "Flink has no aggregate "+name, "run this query locally")
	case len(args) == 0:
		list = []string{"*"}
	case name == "APPROX_COUNT_DISTINCT": // which is exact here
		return "COUNT(DISTINCT " + list[0] + ")"
	case name == "SUM0":
		name = "`$SUM0`"
	case name == "FIRST_VALUE" && !call.Binding.Ordered && len(args[0].Type.Fields) == 0:
		name = "MAX" // of one row; it takes more types
	case name == "ARRAY_AGG" && skips:
		return name + "(" + distinct(call) + list[0] + ") IGNORE NULLS"
	case name == "JSON_ARRAYAGG" && keeps:
		list[0] += " NULL ON NULL"
	case name == "JSON_OBJECTAGG":
		if list = []string{"KEY " + list[0] + " VALUE " + list[1]}; skips {
			list[0] += " ABSENT ON NULL"
		}
	}
	return name + "(" + distinct(call) + strings.Join(list, ", ") + ")"
}

func distinct(call agg.Call) string {
	if call.Distinct && !call.Binding.AlwaysDistinct {
		return "DISTINCT "
	}
	return ""
}

// asSetOperation recognises the plan of an INTERSECT or an EXCEPT: the distinct rows
// of joins on all columns. Otherwise it returns no parts.
func asSetOperation(n *plan.Node) (operator string, parts []*plan.Node) {
	op, rest := n.Op.(*plan.Aggregate), n.Inputs[0]
	first, ok := rest.Op.(*plan.Join)
	if !ok || first.Kind != plan.Semi && first.Kind != plan.Anti || op.Calls != nil || !slices.Equal(op.Keys, plan.Leading(len(rest.Columns))) {
		return "", nil
	}
	for join := first; ok && join.Kind == first.Kind && comparesWholeRows(rest, join); join, ok = rest.Op.(*plan.Join) {
		parts, rest = append(parts, rest.Inputs[plan.Right]), rest.Inputs[plan.Left]
	}
	if parts == nil {
		return "", nil
	}
	parts = append(parts, rest)
	slices.Reverse(parts)
	return map[plan.JoinKind]string{plan.Semi: "INTERSECT", plan.Anti: "EXCEPT"}[first.Kind], parts
}

func comparesWholeRows(n *plan.Node, join *plan.Join) bool {
	every := plan.Leading(len(n.Columns))
	return join.Timing == plan.Regular && join.Condition.Conjuncts() == nil && len(n.Inputs[plan.Right].Columns) == len(every) &&
		slices.Equal(join.KeyColumns(plan.Left), every) && slices.Equal(join.KeyColumns(plan.Right), every) &&
		all(join.Keys, func(key plan.JoinKey) bool { return key.NullMatches })
}
