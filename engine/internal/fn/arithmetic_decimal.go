package fn

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// minQuotientScale is the scale that a quotient gets at least, and that any
// result keeps when its precision is cut to 38.
const minQuotientScale = 6

// decimalResult returns the type of x op y, and whether every result fits it.
func decimalResult(op byte, x, y types.Type) (t types.Type, fits bool) {
	xWhole, yWhole := x.Precision-x.Scale, y.Precision-y.Scale
	whole, scale := max(xWhole, yWhole)+1, max(x.Scale, y.Scale)
	switch {
	case op == '*':
		whole, scale = xWhole+yWhole+1, x.Scale+y.Scale
	case op == '/':
		whole, scale = xWhole+y.Scale, max(minQuotientScale, x.Scale+y.Precision+1)
	case op == '%' && scale == 0:
		return y, true
	case op == '%':
		whole = min(xWhole, yWhole)
	}
	if whole+scale <= types.MaxDecimalPrecision {
		return types.Decimal(whole+scale, scale), true
	}
	scale = max(types.MaxDecimalPrecision-whole, min(scale, minQuotientScale))
	return types.Decimal(types.MaxDecimalPrecision, scale), false
}

func bindDecimalArithmetic(op byte, right Arg, b *Binding) {
	x, y := b.Params[0].AsDecimal(), b.Params[1].AsDecimal()
	result, fits := decimalResult(op, x, y)
	b.Params[0], b.Params[1], b.Result = x, y, result.WithNullable(!fits)
	b.MayFail = (op == '/' || op == '%') && !isNonZero(right)
	switch {
	case op == '%' && x.Scale == 0 && right.Type.IsInteger():
		b.Result = right.Type
		b.NewKernel = eachRow(func(r *row) {
			rest, ok := decimal.Mod(r.dec(0), 0, r.dec(1), 0, 0)
			if r.setInt(int64(rest.Lo)); !ok {
				r.err = divisionByZero(r.dec(0).Append(nil, 0))
			}
		})
	case fits && (op == '+' || op == '-'):
		// Casts bring both sides to the result's scale, and a constant only once.
		b.Params[0], b.Params[1], b.NewKernel = result, result, addDecimals(op)
	case op == '*' && result.Scale == x.Scale+y.Scale:
		b.NewKernel = multiplyDecimals(result.Precision, fits)
	default:
		b.NewKernel = anyDecimalArithmetic(op, x.Scale, y.Scale, result)
	}
}

func isNonZero(arg Arg) bool {
	if arg.isConstant() && arg.Type.Kind == types.KindDecimal {
		return arg.Constant.Decimals[0].Sign() != 0
	}
	n, _ := arg.constantInt()
	return n != 0
}

// addDecimals adds or subtracts values of one scale that cannot overflow. A copy
// of its loop within a caller would not have its own calls inlined.
//
//go:noinline
func addDecimals(op byte) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, y, z := in.Args[0].Decimals, in.Args[1].Decimals, out.Decimals
		if op == '+' {
			for _, i := range in.Rows {
				z[i], _ = decimal.Add(x[i], y[i])
			}
			return
		}
		for _, i := range in.Rows {
			z[i], _ = decimal.Sub(x[i], y[i])
		}
	})
}

// multiplyDecimals computes products that need no rounding. It stays apart as addDecimals does.
//
//go:noinline
func multiplyDecimals(precision int, alwaysFits bool) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, y, z := in.Args[0].Decimals, in.Args[1].Decimals, out.Decimals
		for _, i := range in.Rows {
			a, aIsShort := x[i].Int64()
			b, bIsShort := y[i].Int64()
			if aIsShort && bIsShort { // the product has at most 38 digits
				z[i] = decimal.Product(a, b)
				continue
			}
			product, ok := decimal.Mul(x[i], 0, y[i], 0, 0)
			if z[i] = product; !alwaysFits && (!ok || !product.Fits(precision)) {
				out.SetNull(int(i))
			}
		}
	})
}

func anyDecimalArithmetic(op byte, xScale, yScale int, result types.Type) func() Kernel {
	compute := decimal.Sum
	switch op {
	case '*':
		compute = decimal.Mul
	case '/':
		compute = decimal.Div
	case '%':
		compute = decimal.Mod
	}
	return eachRow(func(r *row) {
		x, y := r.dec(0), r.dec(1)
		if op == '-' {
			y = y.Neg()
		}
		z, ok := compute(x, xScale, y, yScale, result.Scale)
		if r.setDecimal(z, ok, result.Precision); !ok && y.Sign() == 0 && (op == '/' || op == '%') {
			r.err = divisionByZero(x.Append(nil, xScale))
		}
	})
}
