package opt

import (
	"math"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// joinInTime recognises the joins that time bounds. They emit only inserts and
// drop late rows, so a regular join would be another query.
func joinInTime(n *plan.Node, op plan.Join) (*plan.Node, error) {
	switch {
	case op.Timing == plan.Temporal:
		return temporalJoin(n, op)
	case n.Inputs[plan.Left].Updating || n.Inputs[plan.Right].Updating:
		return n, nil
	}
	if ends, ok := sharedWindow(n, op); ok {
		if !n.Inputs[plan.Left].Columns[ends[plan.Left]].Window.Same(n.Inputs[plan.Right].Columns[ends[plan.Right]].Window) {
			return nil, diag.Errorf(n.Span, diag.Unsupported, "a join of windows that differ is not supported").Hintf("give both sides the same window")
		}
		op.Timing, op.Times = plan.Windowed, ends
		return plan.New(n.Span, &op, n.Inputs...), nil
	}
	if op.Kind != plan.Pairs {
		return n, nil
	}
	return intervalJoin(n, op), nil
}

// sharedWindow returns the ends of the windows whose bounds are keys of a join.
func sharedWindow(n *plan.Node, op plan.Join) (ends [2]int, ok bool) {
	op.Keys = slices.DeleteFunc(slices.Clone(op.Keys), func(key plan.JoinKey) bool {
		return n.Inputs[plan.Left].Columns[key.Columns[plan.Left]].Role != n.Inputs[plan.Right].Columns[key.Columns[plan.Right]].Role
	})
	for side, input := range n.Inputs {
		ends[side] = input.WindowEnd(op.KeyColumns(side))
	}
	return ends, min(ends[plan.Left], ends[plan.Right]) >= 0
}

// timeBound says that a right time is from low to high after a left one.
type timeBound struct {
	times     [2]int
	low, high int64
}

// intervalJoin returns n itself unless it bounds a pair of times from both sides.
func intervalJoin(n *plan.Node, op plan.Join) *plan.Node {
	left, right := n.Inputs[plan.Left], n.Inputs[plan.Right]
	var bounds []timeBound
	for _, key := range op.Keys {
		bounds = append(bounds, timeBound{times: key.Columns})
	}
	for _, e := range op.Condition.Conjuncts() {
		if bound, ok := boundOf(e, len(left.Columns)); ok {
			bounds = append(bounds, bound)
		}
	}
	for _, all := range bounds {
		for _, other := range bounds {
			if other.times == all.times {
				all.low, all.high = max(all.low, other.low), min(all.high, other.high)
			}
		}
		a, b := left.Columns[all.times[plan.Left]], right.Columns[all.times[plan.Right]]
		if !a.IsTime() || !b.IsTime() || a.IsEventTime() != b.IsEventTime() || a.Type.Kind != b.Type.Kind ||
			all.low == math.MinInt64 || all.high == math.MaxInt64 {
			continue
		}
		op.Timing, op.Times, op.Low, op.High = plan.Interval, all.times, all.low, all.high
		op.Condition = expr.And(slices.DeleteFunc(slices.Clone(op.Condition.Conjuncts()), func(e *expr.Expr) bool {
			bound, ok := boundOf(e, len(left.Columns))
			return ok && bound.times == all.times
		})...)
		return plan.New(n.Span, &op, clocked(left, op.Times[plan.Left]), clocked(right, op.Times[plan.Right]))
	}
	return n
}

// boundOf reads a comparison of a column of each side, either moved by a constant.
func boundOf(e *expr.Expr, width int) (bound timeBound, ok bool) {
	if e.Op != expr.OpCall || !slices.Contains([]string{"<", "<=", ">", ">=", "="}, e.Name) {
		return bound, false
	}
	a, aShift := shiftedColumn(e.Args[0])
	b, bShift := shiftedColumn(e.Args[1])
	operator := e.Name
	if a < b {
		a, aShift, b, bShift, operator = b, bShift, a, aShift, strings.NewReplacer("<", ">", ">", "<").Replace(operator)
	}
	distance := bShift - aShift
	bound = timeBound{times: [2]int{b, a - width}, low: distance, high: distance}
	switch operator {
	case "<":
		bound.low, bound.high = math.MinInt64, distance-1
	case "<=":
		bound.low = math.MinInt64
	case ">":
		bound.low, bound.high = distance+1, math.MaxInt64
	case ">=":
		bound.high = math.MaxInt64
	}
	return bound, 0 <= b && b < width && width <= a
}

// shiftedColumn reads e as a column plus milliseconds. Otherwise the column is -1.
func shiftedColumn(e *expr.Expr) (column int, millis int64) {
	isLength := func(e *expr.Expr) bool {
		return e.Op == expr.OpLiteral && e.Type.Kind == types.KindIntervalMillis && !e.Value.IsNull(0)
	}
	switch {
	case e.Op == expr.OpColumn:
		return e.Index, 0
	case e.Op == expr.OpRetype:
		return shiftedColumn(e.Args[0])
	case (e.Name == "+" || e.Name == "-") && isLength(e.Args[1]):
		if column, millis = shiftedColumn(e.Args[0]); e.Name == "-" {
			return column, millis - e.Args[1].Value.Ints[0]
		}
		return column, millis + e.Args[1].Value.Ints[0]
	case e.Name == "+" && isLength(e.Args[0]):
		column, millis = shiftedColumn(e.Args[1])
		return column, millis + e.Args[0].Value.Ints[0]
	default:
		return -1, 0
	}
}
