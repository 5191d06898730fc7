package flinksql

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Flink plans EXISTS as a join of its own only if each condition compares the two
// sides directly. It plans any other in a way that loses the rows with NULLs, so
// those become plain joins with distinct rows.

// search is a join that asks whether a left row has a match, taken apart.
type search struct {
	// sides hold a column for each operand of a comparison.
	sides       [2]*plan.Node
	comparisons []comparison
	// others holds the remaining conditions, over both sides.
	others []*expr.Expr
}

type comparison struct {
	operator string
	columns  [2]int
}

// mirrored holds the operator that compares the same operands in reverse.
var mirrored = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=", notDistinct: notDistinct}

func (q *query) existence(n *plan.Node, op *plan.Join) *block {
	s, width := q.searchOf(n, op), len(n.Inputs[plan.Left].Columns)
	for _, input := range n.Inputs {
		q.readers[input]-- // what stands in for n reads them instead
	}
	isStrict := !slices.ContainsFunc(s.comparisons, func(c comparison) bool { return c.operator == notDistinct })
	var b *block
	if op.Kind != plan.Mark && s.others == nil && s.comparisons != nil && isStrict && canBeCorrelated(s.sides[plan.Right]) {
		b = q.exists(s, op.Kind)
	} else {
		b = q.translate(q.byJoins(n.Span, s, op.Kind, width))
	}
	b.columns = b.columns[:len(n.Columns)]
	return b
}

func (q *query) searchOf(n *plan.Node, op *plan.Join) (s search) {
	width := len(n.Inputs[plan.Left].Columns)
	reads := func(e *expr.Expr, side int) bool {
		return slices.ContainsFunc(expr.Columns(e), func(c int) bool { return c >= width == (side == plan.Right) })
	}
	var operands [2][]*expr.Expr
	var onRight []*expr.Expr
	for _, e := range q.joinConditions(n, op) {
		operator, isComparison := mirrored[e.Name]
		switch isComparison = isComparison && e.Op == expr.OpCall && len(e.Args[0].Type.Fields) == 0 && !e.Volatile(); {
		case !reads(e, plan.Left) && !e.MayFail() && !e.Volatile():
			onRight = append(onRight, e.Shift(0, -width))
			continue
		case isComparison && !reads(e.Args[0], plan.Right) && !reads(e.Args[1], plan.Left):
			operator = e.Name
		case isComparison && !reads(e.Args[1], plan.Right) && !reads(e.Args[0], plan.Left):
			e = e.WithArgs([]*expr.Expr{e.Args[1], e.Args[0]})
		default:
			s.others = append(s.others, e)
			continue
		}
		s.comparisons = append(s.comparisons, comparison{operator: operator})
		operands[plan.Left] = append(operands[plan.Left], withoutWidening(e.Args[0]))
		operands[plan.Right] = append(operands[plan.Right], withoutWidening(e.Args[1]).Shift(0, -width))
	}
	for side, input := range []*plan.Node{n.Inputs[plan.Left], n.Inputs[plan.Right].Where(onRight...)} {
		var columns []int
		s.sides[side], columns = input.Holding(operands[side]...)
		for i, column := range columns {
			s.comparisons[i].columns[side] = column
		}
	}
	for i, e := range s.others {
		s.others[i] = e.Shift(width, len(s.sides[plan.Left].Columns)-width)
	}
	return s
}

// canBeCorrelated reports whether Flink can plan rows as those of a correlated subquery.
func canBeCorrelated(rows *plan.Node) bool {
	switch op := rows.Op.(type) {
	case *plan.Scan:
		_, isValues := op.Source.(memory.Source)
		return !isValues
	case *plan.Filter, *plan.Project, *plan.Union, *plan.Normalize, *plan.Once, *plan.Clock, *plan.AssignWindows:
	case *plan.Aggregate:
		if _, hasSets := groupingSetsOf(rows, op); hasSets {
			return false
		}
	case *plan.Join:
		if op.Kind != plan.Pairs || op.Timing == plan.Temporal {
			return false
		}
	default:
		return false
	}
	return all(rows.Inputs, canBeCorrelated)
}

func (q *query) exists(s search, kind plan.JoinKind) *block {
	left, right := q.translate(s.sides[plan.Left]), q.translate(s.sides[plan.Right])
	var compared []int
	for _, c := range s.comparisons {
		compared = append(compared, c.columns[plan.Left])
	}
	left = q.wrapUnless(left.isOpen() && len(left.from) == 1 && left.from[0].source == nil && all(left.pick(compared), isColumn), left)
	right = q.wrapUnless(right.isNamed(), right)
	for _, c := range s.comparisons {
		right.where = append(right.where, q.apply(c.operator, left.columns[c.columns[plan.Left]], right.columns[c.columns[plan.Right]]))
	}
	tellApart(left.from[0], right.from[0])
	keyword := map[plan.JoinKind]string{plan.Semi: "EXISTS", plan.Anti: "NOT EXISTS"}[kind]
	left.where = append(left.where, written(types.Boolean, func() string {
		return keyword + " (SELECT 1 " + right.from[0].write() + " " + q.conditions("WHERE", right.where) + ")"
	}))
	return left
}

// byJoins returns the plan of a search as one of plain joins: with the distinct values
// that have a match. Width is the number of columns that the left side had.
func (q *query) byJoins(span diag.Span, s search, kind plan.JoinKind, width int) *plan.Node {
	left, matches := s.sides[plan.Left], s.sides[plan.Right]
	join := &plan.Join{Condition: expr.And()}
	var picked []int
	if s.others == nil && all(s.comparisons, func(c comparison) bool { return c.operator == "=" || c.operator == notDistinct }) {
		for _, c := range s.comparisons {
			join.Keys = append(join.Keys, plan.JoinKey{Columns: [2]int{c.columns[plan.Left], len(picked)}, NullMatches: c.operator == notDistinct})
			picked = append(picked, c.columns[plan.Right])
		}
	} else {
		conditions := s.others
		for _, c := range s.comparisons {
			conditions = append(conditions, q.apply(c.operator, left.Ref(c.columns[plan.Left]), matches.Ref(c.columns[plan.Right]).Shift(0, len(left.Columns))))
		}
		matches = plan.New(span, &plan.Join{Condition: expr.And(conditions...)}, left, matches)
		for _, column := range expr.Columns(conditions...) {
			if column < len(left.Columns) {
				join.Keys, picked = append(join.Keys, plan.JoinKey{Columns: [2]int{column, len(picked)}, NullMatches: true}), append(picked, column)
			}
		}
	}
	_, isJoined := matches.Op.(*plan.Join)
	if matches = matches.Pick(picked); picked == nil {
		matches = matches.Computing(expr.Bool(true))
	}
	hasKey := slices.ContainsFunc(s.comparisons, func(c comparison) bool { return c.operator == "=" })
	if isJoined && !hasKey && (!q.streaming || !q.needsInserts) {
		matches = q.counted(matches)
	} else {
		matches = matches.Distinct(span)
	}
	if kind == plan.Semi {
		return plan.New(span, join, left, matches).Pick(plan.Leading(width))
	}
	join.Outer[plan.Left] = true
	marked := &plan.Project{Exprs: append(matches.Refs(), expr.Bool(true)), Names: append(matches.Names(), "found")}
	joined := plan.New(span, join, left, plan.New(span, marked, matches))
	found := joined.Ref(len(joined.Columns) - 1)
	if kind == plan.Anti {
		return joined.Where(q.apply("IS NULL", found)).Pick(plan.Leading(width))
	}
	return joined.Computing(append(joined.Refs()[:width], q.apply("IS NOT NULL", found))...)
}

// counted returns each row once, as DISTINCT would. It is for a join that Flink may
// find to be loose (see hasLooseJoin) once it has simplified the conditions.
func (q *query) counted(rows *plan.Node) *plan.Node {
	count, _ := agg.Lookup("COUNT")
	binding, _ := count.Bind(agg.Args{})
	every := plan.Leading(len(rows.Columns))
	groups := plan.New(rows.Span, &plan.Aggregate{Keys: every, Calls: []agg.Call{{Name: count.Name, Binding: binding, Filter: agg.NoFilter}}}, rows)
	return groups.Where(q.apply(">", groups.Ref(len(every)), intLiteral(0))).Pick(every)
}
