package fn

import (
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

func (c caster) betweenNumbers() Binding {
	switch {
	case isBoolean(c.from):
		return c.fromBoolean()
	case isBoolean(c.to):
		return c.total(c.toBoolean())
	case c.to.IsInteger():
		return c.total(c.toInteger())
	case c.to.IsApproximate():
		return c.total(c.toFloat())
	default:
		return c.toDecimal()
	}
}

func (c caster) fromBoolean() Binding {
	one, fits := decimal.Parse("1", c.to.Precision, c.to.Scale)
	var values *batch.Vector
	switch c.to.Storage() {
	case types.StoreInt:
		values = batch.Of(c.to, int64(0), int64(1))
	case types.StoreFloat:
		values = batch.Of(c.to, 0.0, 1.0)
	default:
		values = batch.Of(c.to, decimal.Value{}, one)
		if !fits {
			values.SetNull(1)
		}
	}
	b := c.total(eachRow(func(r *row) {
		if r.bool(0) {
			r.out.Set(r.i, values, 1)
		} else {
			r.out.Set(r.i, values, 0)
		}
	}))
	b.Result.NotNull = !values.IsNull(1)
	return b
}

func (c caster) toBoolean() func() Kernel {
	switch c.from.Storage() {
	case types.StoreInt:
		return eachRow(func(r *row) { r.setBool(r.int(0) != 0) })
	case types.StoreFloat:
		return eachRow(func(r *row) { r.setBool(r.float(0) != 0) })
	default:
		return eachRow(func(r *row) { r.setBool(r.dec(0).Sign() != 0) })
	}
}

func (c caster) toInteger() func() Kernel {
	spare := spareBits(c.to)
	switch c.from.Storage() {
	case types.StoreInt:
		return loop(func(in *Input, out *batch.Vector) {
			x, z := in.Args[0].Ints, out.Ints
			for _, i := range in.Rows {
				z[i] = wrap(x[i], spare)
			}
		})
	case types.StoreFloat:
		// Java narrows a float to TINYINT or SMALLINT by way of INT.
		largest := int64(math.MaxInt64) >> min(spare, 32)
		return eachRow(func(r *row) { r.setInt(wrap(saturate(r.float(0), largest), spare)) })
	default:
		return eachRow(func(r *row) {
			whole, _ := decimal.Round(r.dec(0), c.from.Scale, 0, decimal.Down)
			r.setInt(wrap(int64(whole.Lo), spare))
		})
	}
}

// saturate truncates f to an integer from -largest-1 to largest. NaN gives 0.
func saturate(f float64, largest int64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= float64(largest):
		return largest
	case f <= float64(-largest-1):
		return -largest - 1
	default:
		return int64(f)
	}
}

func (c caster) toFloat() func() Kernel {
	single, scale := c.to.Kind == types.KindFloat, c.from.Scale
	// Flink converts a short DECIMAL by one division, which is not always nearest.
	unit, short := math.Pow10(scale), c.from.Precision <= 18
	storage := c.from.Storage()
	return loop(func(in *Input, out *batch.Vector) {
		x, z := in.Args[0], out.Floats
		switch {
		case storage == types.StoreInt:
			for _, i := range in.Rows {
				z[i] = float64(x.Ints[i])
			}
		case storage == types.StoreFloat:
			for _, i := range in.Rows {
				z[i] = x.Floats[i]
			}
		case short:
			for _, i := range in.Rows {
				z[i] = float64(int64(x.Decimals[i].Lo)) / unit
			}
		default:
			for _, i := range in.Rows {
				z[i] = x.Decimals[i].Float64(scale)
			}
		}
		if single {
			roundToSingle(z, in.Rows)
		}
	})
}

func roundToSingle(values []float64, rows []int32) {
	for _, i := range rows {
		values[i] = float64(float32(values[i]))
	}
}

func (c caster) toDecimal() Binding {
	precision, scale := c.to.Precision, c.to.Scale
	if c.from.IsApproximate() {
		b := c.partial(func(r *row) bool {
			f := r.float(0)
			v, ok := decimal.FromFloat64(f, precision, scale)
			r.setDecimal(v, ok, precision)
			return isFinite(f)
		})
		b.Result = c.to.Optional()
		return b
	}
	from, isInteger := c.from.AsDecimal(), c.from.IsInteger()
	widens := from.Scale <= scale && from.Precision-from.Scale <= precision-scale
	if widens && scale-from.Scale <= 18 && (isInteger || from.Precision <= 18) {
		return c.total(widenToDecimal(isInteger, int64(math.Pow10(scale-from.Scale))))
	}
	b := c.lossy(eachRow(func(r *row) {
		var v decimal.Value
		if isInteger {
			v = decimal.FromInt64(r.int(0))
		} else {
			v = r.dec(0)
		}
		v, ok := decimal.Rescale(v, from.Scale, scale)
		r.setDecimal(v, ok, precision)
	}))
	b.Result.NotNull = widens
	return b
}

// widenToDecimal multiplies values that fit 64 bits by a power of ten.
func widenToDecimal(fromInteger bool, factor int64) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, z := in.Args[0], out.Decimals
		if fromInteger {
			for _, i := range in.Rows {
				z[i] = decimal.Product(x.Ints[i], factor)
			}
			return
		}
		for _, i := range in.Rows {
			z[i] = decimal.Product(int64(x.Decimals[i].Lo), factor)
		}
	})
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// spareBits returns how many of an int64's bits a type stored in one leaves unused.
func spareBits(t types.Type) uint {
	if !t.IsInteger() {
		return 0
	}
	return uint(64 - t.IntegerBits())
}

// wrap keeps the low bits of n, as Java does on overflow.
func wrap(n int64, spare uint) int64 { return n << (spare & 63) >> (spare & 63) }
