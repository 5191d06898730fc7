package fn

import (
	"math"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func roundingFunctions() []*Scalar {
	return []*Scalar{
		function("ROUND(x [, digits])", "Rounds to some digits after the point, or before it if digits is negative. A half goes away from zero.",
			Example{"ROUND(2.345, 2)", "2.35"}, bindRound(decimal.HalfUp)),
		function("TRUNCATE(x [, digits])", "Drops all but some digits after the point, or zeroes some before it if digits is negative.",
			Example{"TRUNCATE(2.349, 2)", "2.34"}, bindRound(decimal.Down)),
		function("FLOOR(x [TO unit])", "Rounds a number down to a whole one, or a time down to a unit such as HOUR. A week starts on Sunday.",
			Example{"FLOOR(DATE '2024-02-29' TO MONTH)", "2024-02-01"}, bindWhole(decimal.Floor, math.Floor)),
		function("CEIL(x [TO unit])", "Rounds a number up to a whole one, or a time up to a unit such as HOUR.",
			Example{"CEIL(2.1)", "3"}, bindWhole(decimal.Ceiling, math.Ceil)).alias("CEILING"),
	}
}

func bindWhole(mode decimal.Rounding, ofFloat func(float64) float64) binder {
	return func(c *Call) (Binding, error) {
		if c.symbol(1) != "" {
			return takes(aMoment).with(bindRoundTime(mode == decimal.Ceiling))(c)
		}
		return takes(aNumber).with(func(_ *Call, b *Binding) error {
			scale := b.Params[0].Scale
			err := bindByStorage(b,
				func(r *row) { r.setInt(r.int(0)) },
				func(r *row) { r.setFloat(ofFloat(r.float(0))) },
				func(r *row) { r.out.Decimals[r.i], _ = decimal.Round(r.dec(0), scale, 0, mode) })
			b.Result.Scale = 0
			return err
		})(c)
	}
}

func bindRound(mode decimal.Rounding) binder {
	return takes(aNumber, optional(anInt)).with(func(c *Call, b *Binding) error {
		t := b.Params[0]
		result, spare, single := roundedType(t, c.values()), spareBits(t), t.Kind == types.KindFloat
		err := bindByStorage(b,
			func(r *row) {
				rounded, _ := roundDecimal(decimal.FromInt64(r.int(0)), 0, r.roundingDigits(), 0, mode)
				r.setInt(wrap(int64(rounded.Lo), spare))
			},
			func(r *row) {
				rounded := roundFloat(r.float(0), r.roundingDigits(), mode)
				if single {
					rounded = float64(float32(rounded))
				}
				r.setFloat(rounded)
			},
			func(r *row) {
				rounded, ok := roundDecimal(r.dec(0), t.Scale, r.roundingDigits(), result.Scale, mode)
				r.setDecimal(rounded, ok, result.Precision)
			})
		b.Result = result
		return err
	})
}

// roundingDigits returns the second argument, within the range where it matters.
func (r *row) roundingDigits() int { return int(min(max(r.intOr(1, 0), -400), 400)) }

// roundedType gives a DECIMAL only the scale that it keeps, and a digit to carry into.
func roundedType(t types.Type, args []Arg) types.Type {
	if t.Kind != types.KindDecimal {
		return t
	}
	digits, isConstant := int64(0), true
	if len(args) > 1 {
		digits, isConstant = args[1].constantInt()
	}
	if !isConstant || digits >= int64(t.Scale) {
		return t.WithNullable(!isConstant)
	}
	scale := int(max(digits, 0))
	precision := wholeDigits(t) + 1 + scale
	return types.Decimal(min(precision, types.MaxDecimalPrecision), scale).WithNullable(precision > types.MaxDecimalPrecision)
}

// roundDecimal rounds v to some digits, and returns it at the scale to.
func roundDecimal(v decimal.Value, from, digits, to int, mode decimal.Rounding) (decimal.Value, bool) {
	digits = min(digits, from)
	v, _ = decimal.Round(v, from, digits, mode)
	return decimal.Rescale(v, digits, to)
}

// roundFloat rounds the shortest decimal text of x, so that 1.005 gives 1.01.
func roundFloat(x float64, digits int, mode decimal.Rounding) float64 {
	if !isFinite(x) {
		return x
	}
	if x == 0 {
		return 0 // which has no sign
	}
	if rounded, ok := roundFloatQuickly(x, digits, mode); ok {
		return rounded
	}
	const enough = 18 // digits for any float64
	if math.Log10(math.Abs(x))+float64(digits) >= enough {
		return x
	}
	var buf [40]byte
	written := strconv.AppendFloat(buf[:0], x, 'e', -1, 64)
	exact, _ := decimal.Parse(string(written), types.MaxDecimalPrecision, digits+enough)
	kept, _ := decimal.Round(exact, enough, 0, mode)
	written = strconv.AppendInt(append(kept.Append(buf[:0], 0), 'e'), int64(-digits), 10)
	rounded, _ := strconv.ParseFloat(string(written), 64)
	return rounded
}

// roundFloatQuickly handles the values so far from a boundary that the error of a
// multiplication cannot move them across it.
func roundFloatQuickly(x float64, digits int, mode decimal.Rounding) (float64, bool) {
	if digits < 0 || digits > 22 {
		return 0, false
	}
	unit := math.Pow10(digits)
	scaled := math.Abs(x) * unit
	if mode == decimal.HalfUp {
		scaled += 0.5
	}
	whole := math.Floor(scaled)
	if rest := scaled - whole; scaled > 1e11 || rest < 1e-4 || rest > 1-1e-4 {
		return 0, false
	}
	if whole == 0 {
		return 0, true
	}
	return math.Copysign(whole/unit, x), true
}

func bindRoundTime(up bool) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) error {
		u, err := c.unitAt(1)
		t := b.Params[0]
		if err == nil && t.Kind == types.KindTime && u.isWholeDays() {
			err = diag.Errorf(c.Args[1].Span, diag.Type, "a TIME has no %s", c.symbol(1))
		}
		line, utc := timeline{t, c.Zone}, timeline{t: t}
		b.Result, b.MayFail = t, line.isShort()
		b.NewKernel = eachRow(func(r *row) {
			wall := line.wall(r.int(0))
			rounded := floorTime(wall, u)
			if up && rounded.Before(wall) {
				rounded = shift(rounded, 1, u)
			}
			if u.isWholeDays() {
				line.set(r, rounded)
			} else { // by elapsed time, which keeps apart the two passes of a repeated hour
				utc.set(r, utc.wall(r.int(0)).Add(rounded.Sub(wall)))
			}
		})
		return err
	}
}

func floorTime(wall time.Time, u unit) time.Time {
	seconds, nanos := wall.Unix(), int64(wall.Nanosecond())
	days := datetime.FloorDiv(seconds, datetime.SecondsPerDay)
	switch {
	case u.months > 0:
		year, month, _ := datetime.Civil(days)
		months := int64(year*12 + month - 1)
		if u.months >= 1200 { // centuries and millennia start in a year 1
			months -= 12
		}
		days = datetime.AddMonths(datetime.Days(year, month, 1), -datetime.FloorMod(months, u.months))
		seconds, nanos = days*datetime.SecondsPerDay, 0
	case u.nanos > nanosPerDay:
		seconds, nanos = (days-int64(datetime.Weekday(days)))*datetime.SecondsPerDay, 0
	case u.nanos >= 1e9:
		seconds, nanos = seconds-datetime.FloorMod(seconds, u.nanos/1e9), 0
	default:
		nanos -= nanos % u.nanos
	}
	return time.Unix(seconds, nanos).UTC()
}
