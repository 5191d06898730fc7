package fn

import (
	"cmp"
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

func mathFunctions() []*Scalar {
	return []*Scalar{
		function("ABS(x)", "Gives a number without its sign.", Example{"ABS(-2.5)", "2.5"}, takes(oneOf(aNumber, anInterval)).with(bindAbs)),
		function("SIGN(x)", "Gives -1, 0 or 1, in the type of x.", Example{"SIGN(-7)", "-1"}, takes(aNumber).with(bindSign)),
		function("POWER(base, exponent)", "Raises a number to a power.", Example{"POWER(2, 10)", "1024.0"}, ofDoubles(power)),
		function("SQRT(x)", "Gives the square root, or NaN for a negative number.", Example{"SQRT(9)", "3.0"}, ofDouble(math.Sqrt)),
		function("EXP(x)", "Raises e to a power.", Example{"EXP(0)", "1.0"}, ofDouble(math.Exp)),
		function("LN(x)", "Gives the natural logarithm.", Example{"LN(1)", "0.0"}, ofDouble(math.Log)),
		function("LOG10(x)", "Gives the logarithm to base 10.", Example{"LOG10(1000)", "3.0"}, ofDouble(log10)),
		function("LOG2(x)", "Gives the logarithm to base 2.", Example{"LOG2(8)", "3.0"},
			ofDouble(func(x float64) float64 { return math.Log(x) / math.Ln2 })),
		function("LOG([base,] x)", "Gives the logarithm to a base, or else the natural one.", Example{"LOG(2, 16)", "4.0"},
			takes(aDouble, optional(aDouble)).gives(types.Double).by(logarithm)),
		function("SIN(radians)", "Gives the sine.", Example{"SIN(0)", "0.0"}, ofDouble(math.Sin)),
		function("COS(radians)", "Gives the cosine.", Example{"COS(0)", "1.0"}, ofDouble(math.Cos)),
		function("TAN(radians)", "Gives the tangent.", Example{"TAN(0)", "0.0"}, ofDouble(math.Tan)),
		function("COT(radians)", "Gives the cotangent.", Example{"COT(0)", "Infinity"},
			ofDouble(func(x float64) float64 { return 1 / math.Tan(x) })),
		function("ASIN(x)", "Gives the arc sine, in radians.", Example{"ASIN(1)", "1.5707963267948966"}, ofDouble(math.Asin)),
		function("ACOS(x)", "Gives the arc cosine, in radians.", Example{"ACOS(1)", "0.0"}, ofDouble(math.Acos)),
		function("ATAN(x)", "Gives the arc tangent, in radians.", Example{"ATAN(1)", "0.7853981633974483"}, ofDouble(math.Atan)),
		function("ATAN2(y, x)", "Gives the angle of a point, in radians.", Example{"ATAN2(0, -1)", "3.141592653589793"}, ofDoubles(math.Atan2)),
		function("SINH(x)", "Gives the hyperbolic sine.", Example{"SINH(0)", "0.0"}, ofDouble(math.Sinh)),
		function("COSH(x)", "Gives the hyperbolic cosine.", Example{"COSH(0)", "1.0"}, ofDouble(math.Cosh)),
		function("TANH(x)", "Gives the hyperbolic tangent.", Example{"TANH(0)", "0.0"}, ofDouble(math.Tanh)),
		function("DEGREES(radians)", "Converts radians to degrees.", Example{"DEGREES(PI())", "180.0"},
			ofDouble(func(x float64) float64 { return x * (180 / math.Pi) })),
		function("RADIANS(degrees)", "Converts degrees to radians.", Example{"RADIANS(180)", "3.141592653589793"},
			ofDouble(func(x float64) float64 { return x * (math.Pi / 180) })),
		function("PI()", "Gives π.", Example{"PI()", "3.141592653589793"},
			takes().gives(types.Double).by(func(r *row) { r.setFloat(math.Pi) })),
		function("E()", "Gives the base of natural logarithms.", Example{"E()", "2.718281828459045"},
			takes().gives(types.Double).by(func(r *row) { r.setFloat(math.E) })),
	}
}

func ofDouble(f func(float64) float64) binder {
	return takes(aDouble).gives(types.Double).byKernel(loop(func(in *Input, out *batch.Vector) {
		x, z := in.Args[0].Floats, out.Floats
		for _, i := range in.Rows {
			z[i] = f(x[i])
		}
	}))
}

func ofDoubles(f func(x, y float64) float64) binder {
	return takes(aDouble, aDouble).gives(types.Double).by(func(r *row) { r.setFloat(f(r.float(0), r.float(1))) })
}

// power follows Java where it differs from Go: 1 to an undefined power is undefined.
func power(base, exponent float64) float64 {
	if math.Abs(base) == 1 && !isFinite(exponent) {
		return math.NaN()
	}
	result := math.Pow(base, exponent)
	if size := math.Abs(result); exponent == math.Trunc(exponent) && math.Abs(exponent) < 1<<30 && 1e-280 < size && size < 1e280 {
		return wholePower(base, int(exponent))
	}
	return result
}

// wholePower squares and multiplies as math.Pow does, but carries each rounding
// error along, so that the result is as near as Java's.
func wholePower(base float64, exponent int) float64 {
	type pair struct{ value, rest float64 }
	times := func(a, b pair) pair {
		product := float64(a.value * b.value)
		return pair{product, math.FMA(a.value, b.value, -product) + a.value*b.rest + a.rest*b.value}
	}
	result, square := pair{value: 1}, pair{value: base}
	for n := max(exponent, -exponent); n > 0; n, square = n/2, times(square, square) {
		if n%2 == 1 {
			result = times(result, square)
		}
	}
	if exponent >= 0 {
		return result.value + result.rest
	}
	inverse := 1 / result.value
	return inverse + inverse*(math.FMA(-inverse, result.value, 1)-inverse*result.rest)
}

// log10 is exact for powers of ten, so that FLOOR(LOG10(1000)) is 3.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); isFinite(whole) && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

func logarithm(r *row) {
	if r.has(1) {
		r.setFloat(math.Log(r.float(1)) / math.Log(r.float(0)))
	} else {
		r.setFloat(math.Log(r.float(0)))
	}
}

func bindAbs(_ *Call, b *Binding) error {
	spare := spareBits(b.Params[0])
	return bindByStorage(b,
		func(r *row) { r.setInt(wrap(max(r.int(0), -r.int(0)), spare)) },
		func(r *row) { r.setFloat(math.Abs(r.float(0))) },
		func(r *row) { r.out.Decimals[r.i] = r.dec(0).Abs() })
}

func bindSign(_ *Call, b *Binding) error {
	t := b.Params[0]
	err := bindByStorage(b,
		func(r *row) { r.setInt(int64(cmp.Compare(r.int(0), 0))) },
		func(r *row) {
			x := r.float(0)
			if x != 0 && !math.IsNaN(x) {
				x = math.Copysign(1, x)
			}
			r.setFloat(x)
		},
		func(r *row) {
			sign, ok := decimal.Rescale(decimal.FromInt64(int64(r.dec(0).Sign())), 0, t.Scale)
			r.setDecimal(sign, ok, t.Precision)
		})
	if t.Kind == types.KindDecimal && t.Scale == t.Precision {
		b.Result = t.Optional()
	}
	return err
}
