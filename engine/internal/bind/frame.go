package bind

import (
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// frame binds the ROWS or RANGE of a window, whose order is by keys. Without
// one, a frame runs from the first row to the current row's last tie.
func (b exprBinder) frame(w *syntax.Window, keys []*expr.Expr) (frame plan.Frame, err error) {
	if w.Frame == nil {
		return plan.Frame{Start: plan.Bound{Unbounded: true}}, nil
	}
	start, end := w.Frame.Start, w.Frame.End
	if start.Kind > end.Kind || start.Kind == syntax.UnboundedFollowing || end.Kind == syntax.UnboundedPreceding {
		return frame, diag.Errorf(w.Frame.Span(), diag.Invalid, "this frame ends before it starts").
			Hintf("write the earlier bound first, as in BETWEEN 2 PRECEDING AND CURRENT ROW")
	}
	frame.Rows = w.Frame.Rows
	if frame.Start, err = b.bound(start, frame.Rows, keys); err != nil {
		return frame, err
	}
	frame.End, err = b.bound(end, frame.Rows, keys)
	return frame, err
}

func (b exprBinder) bound(e syntax.Bound, countsRows bool, keys []*expr.Expr) (plan.Bound, error) {
	if e.Offset == nil {
		return plan.Bound{Unbounded: e.Kind != syntax.CurrentRow}, nil
	}
	offset, ok := b.numericParam(e.Offset)
	if !ok {
		var err error
		if offset, err = b.expr(e.Offset); err != nil {
			return plan.Bound{}, err
		}
	}
	if !isConstant(offset) || isNegative(offset) {
		return plan.Bound{}, diag.Errorf(offset.Span, diag.Invalid, "a frame's distance must be a constant from 0 up")
	}
	var err error
	switch {
	case countsRows && !offset.Type.IsInteger():
		err = diag.Errorf(offset.Span, diag.Type, "ROWS counts in whole numbers, but this is %s", offset.Type).Hintf("use RANGE to compare values")
	case countsRows:
		offset = expr.BigInt(offset.Value.Ints[0])
	case len(keys) != 1:
		err = diag.Errorf(offset.Span, diag.Invalid, "RANGE with a distance needs one key in ORDER BY, not %d", len(keys)).Hintf("use ROWS")
	default:
		offset, err = b.distanceIn(keys[0].Type, offset)
	}
	if err == nil && e.Kind == syntax.Preceding {
		offset, err = b.build.Apply(e.Span(), "NEGATE", offset)
	}
	return plan.Bound{Offset: offset}, err
}

func isNegative(constant *expr.Expr) bool {
	zero := batch.NewVector(constant.Type)
	zero.Reset(1)
	return len(constant.Type.Fields) == 0 && batch.Compare(constant.Value, 0, zero, 0) < 0
}

// distanceIn returns a distance as values of type t are stored.
func (b Binder) distanceIn(t types.Type, distance *expr.Expr) (*expr.Expr, error) {
	const millisPerDay = 24 * 60 * 60 * 1000
	switch d := distance.Type; {
	case t.IsInteger() && d.IsInteger():
		return expr.BigInt(distance.Value.Ints[0]), nil
	case t.IsApproximate() && d.IsNumeric():
		return b.build.Cast(distance, types.Double)
	case t.Kind == types.KindDecimal && d.IsNumeric() && !d.IsApproximate() && d.Scale <= t.Scale:
		if cast, err := b.build.Cast(distance, types.Decimal(types.MaxDecimalPrecision, t.Scale)); err != nil || isConstant(cast) {
			return cast, err
		}
	case d.Kind != types.KindIntervalMillis:
	case t.IsTimestamp():
		ticksPerMilli := t.TicksPerSecond() / 1000
		return expr.BigInt(min(distance.Value.Ints[0], math.MaxInt64/ticksPerMilli) * ticksPerMilli), nil
	case t.Kind == types.KindDate && distance.Value.Ints[0]%millisPerDay == 0:
		return expr.BigInt(distance.Value.Ints[0] / millisPerDay), nil
	}
	return nil, diag.Errorf(distance.Span, diag.Type, "RANGE cannot measure an order by %s with %s", t, distance.Type).
		Hintf("order by a number and give one of its type, or by a timestamp and give an INTERVAL of days or less")
}
