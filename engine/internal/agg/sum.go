package agg

import (
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
)

var sum = Function{
	Name:    "SUM",
	Usage:   "SUM(number)",
	Doc:     "Adds up the numbers that are not NULL. An integer sum keeps its type, and wraps around on overflow.",
	Example: example("SUM(n)", "7"),
	Bind: func(args Args) (Binding, bool) {
		if len(args.Values) != 1 || !args.Values[0].Type.IsNumeric() {
			return Binding{}, false
		}
		switch t := args.Values[0].Type.Optional(); {
		case t.IsInteger():
			spare := 64 - t.IntegerBits()
			return tallied(t, types.BigInt, addInt, insertInts, func(s *tally[int64], out *batch.Vector, i int) {
				out.Ints[i] = s.value << spare >> spare
			}), true
		case t.Kind == types.KindFloat:
			return tallied(t, t, addFloat32, nil, copyFloat), true
		case t.Kind == types.KindDouble:
			return tallied(t, t, addFloat, insertFloats, copyFloat), true
		default:
			wide := types.Decimal(types.MaxDecimalPrecision, t.Scale)
			return tallied(wide, wide, addDecimal, insertDecimals, func(s *tally[decimal.Value], out *batch.Vector, i int) {
				setDecimal(out, i, s.value, true)
			}), true
		}
	},
}

var sum0 = Function{
	Name:    "SUM0",
	Usage:   "SUM0(number)",
	Doc:     "Is like SUM, but gives 0 where there is no number.",
	Example: example("SUM0(n) FILTER (WHERE n > 9)", "0"),
	Bind:    sum.Bind,
	Formula: func(f *Formula, x *expr.Expr) *expr.Expr {
		// COALESCE would hide the NULL that stands for a DECIMAL's overflow.
		isEmpty := f.apply("=", f.aggregate(&count, x), expr.BigInt(0))
		results := []*expr.Expr{f.cast(expr.BigInt(0), f.Result), f.aggregate(&sum, x)}
		return f.check(f.Build.Case(f.Span, []*expr.Expr{isEmpty}, results))
	},
}

var avg = Function{
	Name:    "AVG",
	Usage:   "AVG(number)",
	Doc:     "Gives the mean of the numbers that are not NULL. The mean of integers is an integer.",
	Example: example("AVG(n)", "2"),
	Bind: func(args Args) (Binding, bool) {
		if len(args.Values) != 1 || !args.Values[0].Type.IsNumeric() {
			return Binding{}, false
		}
		switch t := args.Values[0].Type.Optional(); {
		case t.IsInteger():
			return tallied(t, types.BigInt, addInt, insertInts, func(s *tally[int64], out *batch.Vector, i int) {
				out.Ints[i] = s.value / s.rows
			}), true
		case t.IsApproximate():
			return tallied(t, types.Double, addFloat, insertFloats, func(s *tally[float64], out *batch.Vector, i int) {
				if out.Floats[i] = s.value / float64(s.rows); t.Kind == types.KindFloat {
					out.Floats[i] = float64(float32(out.Floats[i]))
				}
			}), true
		default:
			return decimalMean(t.Scale), true
		}
	},
}

func decimalMean(scale int) Binding {
	result := types.Decimal(types.MaxDecimalPrecision, max(6, scale))
	total := types.Decimal(types.MaxDecimalPrecision, scale)
	return tallied(result, total, addDecimal, insertDecimals, func(s *tally[decimal.Value], out *batch.Vector, i int) {
		mean, ok := decimal.Div(s.value, scale, decimal.FromInt64(s.rows), 0, result.Scale)
		setDecimal(out, i, mean, ok && s.value.Fits(types.MaxDecimalPrecision))
	})
}

func tallied[T batch.Scalar](
	result, valueType types.Type, step func(*tally[T], T, int64), insert func([]tally[T], []T, []int32, []int32),
	finish func(*tally[T], *batch.Vector, int),
) Binding {
	return Binding{Result: result, tallies: true, new: func(bool) accumulator {
		return &fixed[T]{valueType: valueType, step: step, insert: insert, finish: finish}
	}}
}

func addInt(t *tally[int64], value, sign int64) { t.value += sign * value }

func addFloat(t *tally[float64], value float64, sign int64) { t.value += float64(sign) * value }

func insertInts(tallies []tally[int64], values []int64, rows, groups []int32) {
	if len(tallies) == 1 { // a sum in a register need not wait for memory
		var total int64
		for _, i := range rows {
			total += values[i]
		}
		tallies[0].value, tallies[0].rows = tallies[0].value+total, tallies[0].rows+int64(len(rows))
		return
	}
	for _, i := range rows {
		t := &tallies[groups[i]]
		t.value, t.rows = t.value+values[i], t.rows+1
	}
}

func insertFloats(tallies []tally[float64], values []float64, rows, groups []int32) {
	if len(tallies) == 1 {
		total := tallies[0].value
		for _, i := range rows {
			total += values[i]
		}
		tallies[0].value, tallies[0].rows = total, tallies[0].rows+int64(len(rows))
		return
	}
	for _, i := range rows {
		t := &tallies[groups[i]]
		t.value, t.rows = t.value+values[i], t.rows+1
	}
}

func addFloat32(t *tally[float64], value float64, sign int64) {
	t.value = float64(float32(t.value + float64(sign)*value))
}

func copyFloat(t *tally[float64], out *batch.Vector, i int) { out.Floats[i] = t.value }

// overflowed stands for a sum that has outgrown 128 bits. It fits no DECIMAL.
var overflowed = decimal.Value{Hi: math.MaxInt64, Lo: math.MaxUint64}

func addDecimal(t *tally[decimal.Value], value decimal.Value, sign int64) {
	lost := t.value == overflowed || value == overflowed
	if sign < 0 {
		value = value.Neg()
	}
	total, ok := decimal.Add(t.value, value)
	if lost || !ok {
		total = overflowed
	}
	t.value = total
}

func insertDecimals(tallies []tally[decimal.Value], values []decimal.Value, rows, groups []int32) {
	const farFromOverflow = 1 << 61
	for _, i := range rows {
		t, value := &tallies[groups[i]], values[i]
		if uint64(t.value.Hi+farFromOverflow)|uint64(value.Hi+farFromOverflow) < 2*farFromOverflow {
			t.value, _ = decimal.Add(t.value, value)
		} else {
			addDecimal(t, value, 1)
		}
		t.rows++
	}
}

// setDecimal writes a result, or NULL if it does not fit, as Flink does.
func setDecimal(out *batch.Vector, i int, value decimal.Value, ok bool) {
	if out.Decimals[i] = value; !ok || !value.Fits(types.MaxDecimalPrecision) {
		out.SetNull(i)
	}
}
