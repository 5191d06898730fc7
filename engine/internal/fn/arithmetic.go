package fn

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

func arithmeticOperators() []*Scalar {
	return []*Scalar{
		operator("+", "a + b", "Adds two numbers, two intervals, or a time and an interval. Integers wrap around on overflow.",
			Example{"DATE '2024-01-31' + INTERVAL '1' MONTH", "2024-02-29"}, bindArithmetic('+')),
		operator("-", "a - b", "Subtracts a number from a number, or an interval from a time or an interval.",
			Example{"2.50 - 1", "1.50"}, bindArithmetic('-')),
		operator("*", "a * b", "Multiplies a number or an interval by a number. A DECIMAL that overflows is NULL.",
			Example{"1.5 * 3", "4.5"}, bindArithmetic('*')),
		operator("/", "a / b", "Divides a number or an interval by a number. Integers give an integer, truncated toward zero.",
			Example{"7 / 2", "3"}, bindArithmetic('/')),
		operator("%", "a % b", "Gives the remainder of a / b, which has the sign of a.",
			Example{"-7 % 2", "-1"}, bindArithmetic('%')),
		function("MOD(a, b)", "Gives the remainder of a / b, which has the sign of a.",
			Example{"MOD(7, 4)", "3"}, bindArithmetic('%')),
		operator("NEGATE", "-x", "Changes the sign of a number or an interval.",
			Example{"-(1 + 2)", "-3"}, takes(oneOf(aNumber, anInterval)).with(bindNegate)),
	}
}

var anInterval = param{what: "an interval", accepts: types.Type.IsInterval, as: types.IntervalMillis}

func bindArithmetic(op byte) binder {
	return takes(anything, anything).with(func(c *Call, b *Binding) error {
		x, y := operandType(op, b.Params[0], b.Params[1]), operandType(op, b.Params[1], b.Params[0])
		b.Params[0], b.Params[1] = x, y
		switch {
		case !x.IsNumeric() || !y.IsNumeric():
			return bindTimeArithmetic(op, c, b)
		case x.IsApproximate() || y.IsApproximate():
			common, _ := types.Common(x, y)
			b.Params[0], b.Params[1], b.Result = common, common, common.Required()
			b.NewKernel = floatArithmetic(op, common.Kind == types.KindFloat)
		case x.IsInteger() && y.IsInteger():
			bindIntegerArithmetic(op, c.values()[1], b)
		default:
			bindDecimalArithmetic(op, c.values()[1], b)
		}
		return nil
	})
}

// operandType gives a bare NULL a type that suits the other operand.
func operandType(op byte, t, other types.Type) types.Type {
	switch {
	case t.Kind != types.KindNull:
		return t
	case isMoment(other):
		return types.IntervalMillis
	case other.IsNumeric(), other.IsInterval() && (op == '+' || op == '-'):
		return other.Optional()
	default:
		return types.Int
	}
}

func bindIntegerArithmetic(op byte, right Arg, b *Binding) {
	b.Result, _ = types.Common(b.Params[0], b.Params[1])
	if op == '%' {
		b.Result = b.Params[1]
	}
	spare := spareBits(b.Result)
	divisor, isConstant := right.constantInt()
	switch {
	case op != '/' && op != '%':
		b.NewKernel = integerArithmetic(op, spare)
	case isConstant && divisor > 1:
		b.NewKernel = divideByConstant(op, divisor)
	default:
		b.NewKernel, b.MayFail = divideIntegers(op, spare), divisor == 0
	}
}

func integerArithmetic(op byte, spare uint) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, y, z := in.Args[0].Ints, in.Args[1].Ints, out.Ints
		switch op {
		case '+':
			for _, i := range in.Rows {
				z[i] = wrap(x[i]+y[i], spare)
			}
		case '-':
			for _, i := range in.Rows {
				z[i] = wrap(x[i]-y[i], spare)
			}
		default:
			for _, i := range in.Rows {
				z[i] = wrap(x[i]*y[i], spare)
			}
		}
	})
}

func divideIntegers(op byte, spare uint) func() Kernel {
	return shared(func(in *Input, out *batch.Vector) error {
		x, y, z := in.Args[0].Ints, in.Args[1].Ints, out.Ints
		for _, i := range in.Rows {
			switch {
			case y[i] == 0:
				return divisionByZero(strconv.AppendInt(nil, x[i], 10))
			case op == '/':
				z[i] = wrap(x[i]/y[i], spare)
			default:
				z[i] = x[i] % y[i]
			}
		}
		return nil
	})
}

func divisionByZero(dividend []byte) error {
	return failure("division of %s by zero", dividend).Hintf("divide by NULLIF(x, 0) to get NULL instead")
}

// reciprocal divides by a fixed number above 1 with a multiplication and a shift,
// which is several times faster than the processor's division.
type reciprocal struct {
	factor uint64 // 2^(64+shift) / divisor, rounded up
	shift  uint
}

func newReciprocal(divisor int64) reciprocal {
	shift := uint(bits.Len64(uint64(divisor)-1) - 1)
	factor, rest := bits.Div64(1<<shift, 0, uint64(divisor))
	if rest != 0 {
		factor++
	}
	return reciprocal{factor, shift}
}

func (r reciprocal) divide(n int64) int64 {
	sign := n >> 63
	size, _ := bits.Mul64(uint64((n^sign)-sign), r.factor)
	return (int64(size>>(r.shift&63)) ^ sign) - sign
}

func divideByConstant(op byte, divisor int64) func() Kernel {
	by := newReciprocal(divisor)
	return loop(func(in *Input, out *batch.Vector) {
		x, z := in.Args[0].Ints, out.Ints
		if op == '/' {
			for _, i := range in.Rows {
				z[i] = by.divide(x[i])
			}
			return
		}
		for _, i := range in.Rows {
			z[i] = x[i] - by.divide(x[i])*divisor
		}
	})
}

func floatArithmetic(op byte, single bool) func() Kernel {
	return loop(func(in *Input, out *batch.Vector) {
		x, y, z := in.Args[0].Floats, in.Args[1].Floats, out.Floats
		switch op {
		case '+':
			for _, i := range in.Rows {
				z[i] = x[i] + y[i]
			}
		case '-':
			for _, i := range in.Rows {
				z[i] = x[i] - y[i]
			}
		case '*':
			for _, i := range in.Rows {
				z[i] = x[i] * y[i]
			}
		case '/':
			for _, i := range in.Rows {
				z[i] = x[i] / y[i]
			}
		default:
			for _, i := range in.Rows {
				z[i] = math.Mod(x[i], y[i])
			}
		}
		if single {
			roundToSingle(z, in.Rows)
		}
	})
}

func bindNegate(_ *Call, b *Binding) error {
	spare := spareBits(b.Params[0])
	return bindByStorage(b,
		func(r *row) { r.setInt(wrap(-r.int(0), spare)) },
		func(r *row) { r.setFloat(-r.float(0)) },
		func(r *row) { r.out.Decimals[r.i] = r.dec(0).Neg() })
}

// bindByStorage binds a function of a number whose result has that number's type.
func bindByStorage(b *Binding, ofInt, ofFloat, ofDecimal func(*row)) error {
	b.Result = b.Params[0]
	switch b.Result.Storage() {
	case types.StoreInt:
		b.NewKernel = eachRow(ofInt)
	case types.StoreFloat:
		b.NewKernel = eachRow(ofFloat)
	default:
		b.NewKernel = eachRow(ofDecimal)
	}
	return nil
}
