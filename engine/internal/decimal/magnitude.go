package decimal

import "math/bits"

const (
	maxDigits  = 38
	wordDigits = 19 // the largest power of ten that a uint64 holds
)

// magnitude is an unsigned 128-bit integer.
type magnitude struct{ hi, lo uint64 }

var powersOfTen = func() (powers [maxDigits + 1]magnitude) {
	powers[0] = magnitude{lo: 1}
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].times(magnitude{lo: 10})
	}
	return powers
}()

func (v Value) magnitude() magnitude {
	v = v.Abs()
	return magnitude{uint64(v.Hi), v.Lo}
}

// signed returns m with a sign, or false if that takes more than 128 bits.
func (m magnitude) signed(negative bool) (Value, bool) {
	v := Value{Hi: int64(m.hi), Lo: m.lo}
	if negative {
		return v.Neg(), v.Hi >= 0
	}
	return v, v.Hi >= 0
}

func (m magnitude) less(n magnitude) bool { return m.hi < n.hi || m.hi == n.hi && m.lo < n.lo }

func (m magnitude) plus(n uint64) magnitude {
	lo, carry := bits.Add64(m.lo, n, 0)
	return magnitude{m.hi + carry, lo}
}

// times returns m*n, or false on overflow.
func (m magnitude) times(n magnitude) (magnitude, bool) {
	if n.hi != 0 {
		m, n = n, m
	}
	hi, lo := bits.Mul64(m.lo, n.lo)
	over, cross := bits.Mul64(m.hi, n.lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return magnitude{hi, lo}, n.hi|over|carry == 0
}

// shifted returns m with more zeros at its end, or false on overflow.
func (m magnitude) shifted(zeros int) (magnitude, bool) {
	if zeros > maxDigits {
		return m, m == magnitude{}
	}
	return m.times(powersOfTen[zeros])
}

func (m magnitude) divide(divisor uint64) (quotient magnitude, remainder uint64) {
	if m.hi == 0 {
		return magnitude{lo: m.lo / divisor}, m.lo % divisor
	}
	lo, remainder := bits.Div64(m.hi%divisor, m.lo, divisor)
	return magnitude{m.hi / divisor, lo}, remainder
}

// cut drops the last digits of m. It reports whether they made at least half
// of a unit, and whether they were all zero.
func (m magnitude) cut(digits int) (kept magnitude, half, exact bool) {
	exact = true
	for digits = min(digits, maxDigits+2); digits > 0; digits -= wordDigits {
		unit := powersOfTen[min(digits, wordDigits)].lo
		var rest uint64
		m, rest = m.divide(unit)
		half, exact = rest >= unit/2, exact && rest == 0
	}
	return m, half, exact
}
