package decimal

import (
	"math/big"
	"math/bits"
)

// Sign returns -1, 0 or 1.
func (v Value) Sign() int { return v.Compare(Value{}) }

// Abs returns v without its sign.
func (v Value) Abs() Value {
	if v.Hi < 0 {
		return v.Neg()
	}
	return v
}

// Int64 returns the low bits of v, and whether they are all of it.
func (v Value) Int64() (int64, bool) { return int64(v.Lo), v.Hi == int64(v.Lo)>>63 }

// Fits reports whether v has at most precision digits.
func (v Value) Fits(precision int) bool { return v.magnitude().less(powersOfTen[precision]) }

// Add returns a+b for values of one scale, or false on overflow of 128 bits.
func Add(a, b Value) (Value, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi := a.Hi + b.Hi + int64(carry)
	return Value{hi, lo}, (a.Hi^hi)&(b.Hi^hi) >= 0
}

// Sub returns a-b for values of one scale, or false on overflow of 128 bits.
func Sub(a, b Value) (Value, bool) {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi := a.Hi - b.Hi - int64(borrow)
	return Value{hi, lo}, (a.Hi^b.Hi)&(a.Hi^hi) >= 0
}

// Product returns a*b, which cannot overflow.
func Product(a, b int64) Value {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Value{Hi: int64(hi) - a>>63&b - b>>63&a, Lo: lo}
}

// Rounding says what becomes of dropped digits.
type Rounding uint8

// The roundings, named as Java names them.
const (
	HalfUp Rounding = iota // to the nearest, and away from zero at a tie
	Down                   // toward zero
	Floor
	Ceiling
)

// Rescale moves v to another scale, rounding half up. It reports false on
// overflow of 128 bits.
func Rescale(v Value, from, to int) (Value, bool) { return Round(v, from, to, HalfUp) }

// Round is Rescale with a choice of rounding. A scale may be negative.
func Round(v Value, from, to int, mode Rounding) (Value, bool) {
	if from == to {
		return v, true
	}
	negative := v.Hi < 0
	if from < to {
		m, ok := v.magnitude().shifted(to - from)
		v, fits := m.signed(negative)
		return v, ok && fits
	}
	m, half, exact := v.magnitude().cut(from - to)
	if mode == HalfUp && half || !exact && (mode == Floor && negative || mode == Ceiling && !negative) {
		m = m.plus(1)
	}
	return m.signed(negative)
}

// align brings two values to the larger of their scales, if 128 bits allow.
func align(a Value, aScale int, b Value, bScale int) (x, y Value, ok bool) {
	x, xFits := Rescale(a, aScale, max(aScale, bScale))
	y, yFits := Rescale(b, bScale, max(aScale, bScale))
	return x, y, xFits && yFits
}

// CompareScaled orders two values of any scales exactly.
func CompareScaled(a Value, aScale int, b Value, bScale int) int {
	x, y, ok := align(a, aScale, b, bScale)
	switch {
	case ok:
		return x.Compare(y)
	case aScale < bScale: // a overflowed, so it is the further from zero
		return a.Sign()
	default:
		return -b.Sign()
	}
}

// Sum returns a+b at the given scale, or false on overflow of 128 bits.
func Sum(a Value, aScale int, b Value, bScale, scale int) (Value, bool) {
	common := max(aScale, bScale)
	if x, y, ok := align(a, aScale, b, bScale); ok {
		if sum, ok := Add(x, y); ok {
			return Rescale(sum, common, scale)
		}
	}
	x, y := rescaleBig(a.Big(), aScale, common), rescaleBig(b.Big(), bScale, common)
	return FromBig(rescaleBig(x.Add(x, y), common, scale))
}

// Mul returns a*b at the given scale, or false on overflow of 128 bits.
func Mul(a Value, aScale int, b Value, bScale, scale int) (Value, bool) {
	if m, ok := a.magnitude().times(b.magnitude()); ok {
		if product, ok := m.signed(a.Hi^b.Hi < 0); ok {
			return Rescale(product, aScale+bScale, scale)
		}
	}
	return FromBig(rescaleBig(new(big.Int).Mul(a.Big(), b.Big()), aScale+bScale, scale))
}

// Div returns a/b at the given scale, rounded half up. It reports false if b is
// zero, and on overflow of 128 bits.
func Div(a Value, aScale int, b Value, bScale, scale int) (Value, bool) {
	if b == (Value{}) {
		return Value{}, false
	}
	shift := scale + bScale - aScale
	dividend, dividendFits := a.magnitude().shifted(max(shift, 0))
	divisor, divisorFits := b.magnitude().shifted(max(-shift, 0))
	// With so few digits, rounding once gives what divideBig's two roundings do.
	if !dividendFits || !divisorFits || divisor.hi != 0 || !dividend.less(powersOfTen[maxDigits-1]) {
		return divideBig(a.Big(), b.Big(), shift)
	}
	quotient, rest := dividend.divide(divisor.lo)
	if rest >= divisor.lo-rest {
		quotient = quotient.plus(1)
	}
	return quotient.signed(a.Hi^b.Hi < 0)
}

// Mod returns the remainder of a/b, which has the sign of a, at the given scale.
// It reports false if b is zero, and on overflow of 128 bits.
func Mod(a Value, aScale int, b Value, bScale, scale int) (Value, bool) {
	if b == (Value{}) {
		return Value{}, false
	}
	common := max(aScale, bScale)
	if x, y, ok := align(a, aScale, b, bScale); ok && y.magnitude().hi == 0 {
		_, rest := x.magnitude().divide(y.magnitude().lo)
		remainder, _ := magnitude{lo: rest}.signed(a.Hi < 0)
		return Rescale(remainder, common, scale)
	}
	x, y := rescaleBig(a.Big(), aScale, common), rescaleBig(b.Big(), bScale, common)
	return FromBig(rescaleBig(x.Rem(x, y), common, scale))
}

// Less reports whether v < w, for values of one scale, without a branch.
func (v Value) Less(w Value) bool {
	_, borrow := bits.Sub64(v.Lo, w.Lo, 0)
	_, borrow = bits.Sub64(uint64(v.Hi)^1<<63, uint64(w.Hi)^1<<63, borrow)
	return borrow != 0
}
