package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// bothSides is the side of an expression that reads both sides, or neither.
const bothSides = -1

// sideOf returns the side of a join whose columns e reads. Width counts the
// left's columns.
func sideOf(e *expr.Expr, width int) int {
	switch read := expr.Columns(e); {
	case len(read) == 0:
		return bothSides
	case read[len(read)-1] < width:
		return plan.Left
	case read[0] >= width:
		return plan.Right
	default:
		return bothSides
	}
}

// onSide renumbers an expression over a join for the one side that it reads.
func onSide(e *expr.Expr, side, width int) *expr.Expr {
	return e.Renumber(func(column int) int { return column - side*width })
}

// pushIntoJoin filters a side before the join where that changes nothing. A
// WHERE cannot go to a side that is padded with NULLs, for it must see those;
// an ON cannot go to an outer side, whose rows stay whether they match or not.
// One that may fail stays too: the join may remove the rows that it fails on.
func pushIntoJoin(n *plan.Node, op *plan.Join, where []*expr.Expr) *plan.Node {
	width := len(n.Inputs[plan.Left].Columns)
	var pushed [2][]*expr.Expr
	distribute := func(conditions []*expr.Expr, barred [2]bool) (rest []*expr.Expr) {
		for _, e := range conditions {
			if side := sideOf(e, width); side == bothSides || barred[side] || e.Volatile() || e.MayFail() {
				rest = append(rest, e)
			} else {
				pushed[side] = append(pushed[side], onSide(e, side, width))
			}
		}
		return rest
	}
	outer := op.Outer
	if op.Kind == plan.Anti || op.Kind == plan.Mark { // a left row may stay without a match
		outer[plan.Left] = true
	}
	// Without one of its versions, a temporal join would find the one before.
	versioned := op.Timing == plan.Temporal
	on := distribute(op.Condition.Conjuncts(), [2]bool{outer[plan.Left], outer[plan.Right] || versioned})
	where = distribute(where, [2]bool{outer[plan.Right], outer[plan.Left] || versioned})
	if op.IsInner() {
		// A volatile condition stays out: a stream's join would evaluate it
		// anew when it takes a row back.
		split := len(where)
		if at := slices.IndexFunc(where, (*expr.Expr).Volatile); at >= 0 {
			split = at
		}
		on, where = append(on, where[:split]...), where[split:]
	}
	left, right := pushFilters(n.Inputs[plan.Left], pushed[plan.Left]), pushFilters(n.Inputs[plan.Right], pushed[plan.Right])
	join := *op
	join.Condition = expr.And(on...)
	return plan.New(n.Span, &join, left, right).Where(where...)
}

// findJoinKeys gives keys to the joins whose meaning time has not yet fixed.
func findJoinKeys(root *plan.Node) *plan.Node {
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		if op, ok := n.Op.(*plan.Join); ok && takesConditions(op) {
			return joinOnKeys(n, op, [2]*plan.Node(n.Inputs), op.Condition.Conjuncts())
		}
		return n
	})
}

func takesConditions(op *plan.Join) bool {
	return op.Timing == plan.Regular || op.Timing == plan.Temporal && op.Keys == nil
}

// joinOnKeys turns the equalities between the sides into keys, by which rows
// are hashed instead of compared pair by pair. A key that must be computed is
// added to its side as a column, and removed after the join.
func joinOnKeys(n *plan.Node, op *plan.Join, inputs [2]*plan.Node, on []*expr.Expr) *plan.Node {
	width := len(inputs[plan.Left].Columns)
	join := *op
	join.Keys = slices.Clone(op.Keys)
	var residual []*expr.Expr
	for _, e := range on {
		values, exact := keyOf(e, width)
		if _, isBound := boundOf(e, width); isBound && readsTimes(e, inputs, width) && slices.ContainsFunc(values, (*expr.Expr).IsComputed) {
			values, exact = nil, false // it may make an interval join
		}
		if values != nil {
			key := plan.JoinKey{NullMatches: e.Name != "="}
			for side, value := range values {
				inputs[side], key.Columns[side] = withColumn(inputs[side], value)
			}
			join.Keys = append(join.Keys, key)
		}
		if !exact {
			residual = append(residual, e)
		}
	}
	added := len(inputs[plan.Left].Columns) - width
	join.Condition = expr.And(residual...).Shift(width, added)
	joined := plan.New(n.Span, &join, inputs[:]...)
	if end := len(n.Columns) + added; end < len(joined.Columns) {
		return joined.Pick(slices.Delete(plan.Leading(end), width, width+added))
	}
	return joined.Without(width, width+added)
}

// keyOf returns the two sides of an equality in one type, or nil. Exact tells
// whether equal keys are all that the condition asks.
func keyOf(e *expr.Expr, width int) (values []*expr.Expr, exact bool) {
	if e.Name != "=" && e.Name != "IS NOT DISTINCT FROM" {
		return nil, false
	}
	values = slices.Clone(e.Args)
	if sideOf(values[0], width) == plan.Right {
		slices.Reverse(values)
	}
	common, ok := fn.Comparable(values[0].Type, values[1].Type)
	if !ok || sideOf(values[0], width) != plan.Left || sideOf(values[1], width) != plan.Right {
		return nil, false
	}
	// Decimals may be rounded on their way to one type. Nested values compare
	// their NULLs otherwise than keys do.
	exact = len(common.Fields) == 0 && (common.Kind != types.KindDecimal || values[0].Type.Scale == values[1].Type.Scale)
	for side, value := range values {
		if value.Type.Kind != common.Kind && common.IsTimestamp() {
			return nil, false // such a cast needs the session's zone
		}
		cast, err := expr.Builder{}.Cast(value, common)
		if err != nil {
			return nil, false
		}
		for cast.Op == expr.OpRetype {
			cast = cast.Args[0]
		}
		// Keys go by their bits, but -0.0 equals 0.0, and NaN equals nothing.
		if common.Storage() == types.StoreFloat {
			if cast, err = (expr.Builder{}).Apply(cast.Span, "+", cast, expr.Literal(batch.Of(common.Required(), 0.0))); err != nil {
				return nil, false
			}
			exact = false
		}
		values[side] = onSide(cast, side, width)
	}
	return values, exact
}

// withColumn returns n with a column that holds value, and its index.
func withColumn(n *plan.Node, value *expr.Expr) (*plan.Node, int) {
	if value.Op == expr.OpColumn {
		return n, value.Index
	}
	project := &plan.Project{Exprs: append(n.Refs(), value), Names: append(n.Names(), value.Format(n.Names()))}
	return plan.New(n.Span, project, n), len(n.Columns)
}

// readsTimes reports whether a comparison of a column of each side is of two times.
func readsTimes(e *expr.Expr, inputs [2]*plan.Node, width int) bool {
	read := expr.Columns(e)
	return inputs[plan.Left].Columns[read[0]].IsTime() && inputs[plan.Right].Columns[read[1]-width].IsTime()
}
