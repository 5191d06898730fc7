package decimal

import (
	"math"
	"slices"
	"strconv"
)

// Parse reads a number such as -1.5 or 2e3 and rounds it half up to scale. It
// reports false if s is no number, or if the result has more than precision
// digits; IsNumber tells the two apart.
func Parse(s string, precision, scale int) (Value, bool) {
	n, ok := scan(s)
	if !ok {
		return Value{}, false
	}
	kept := len(n.whole) + n.exponent + scale // the digits before the result's end
	m, seen := magnitude{}, 0
	for _, digits := range [...]string{n.whole, n.fraction} {
		for i := 0; i < len(digits) && seen <= kept; i++ {
			digit := uint64(digits[i] - '0')
			switch {
			case seen == kept:
				m = m.plus(digit / 5)
			case m.hi == 0 && m.lo < 1e18:
				m.lo = m.lo*10 + digit
			case m.less(powersOfTen[maxDigits-1]):
				m, _ = m.shifted(1)
				m = m.plus(digit)
			default:
				return Value{}, false
			}
			seen++
		}
	}
	if m, ok = m.shifted(max(kept-seen, 0)); !ok || !m.less(powersOfTen[precision]) {
		return Value{}, false
	}
	return m.signed(n.negative)
}

// IsNumber reports whether s has the form that Parse reads.
func IsNumber(s string) bool {
	_, ok := scan(s)
	return ok
}

type numeral struct {
	negative        bool
	whole, fraction string
	exponent        int
}

func scan(s string) (n numeral, ok bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		n.negative, s = s[0] == '-', s[1:]
	}
	n.whole, s = cutDigits(s)
	if s != "" && s[0] == '.' {
		n.fraction, s = cutDigits(s[1:])
	}
	if s != "" && s[0]|0x20 == 'e' {
		exponent, err := strconv.ParseInt(s[1:], 10, 32)
		if err != nil {
			return n, false
		}
		n.exponent, s = int(exponent), ""
	}
	return n, s == "" && len(n.whole)+len(n.fraction) > 0
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}

// Append writes v with scale digits after the point, and never an exponent.
func (v Value) Append(buf []byte, scale int) []byte {
	if v.Hi < 0 {
		buf = append(buf, '-')
	}
	start := len(buf)
	if m := v.magnitude(); m.hi == 0 {
		buf = strconv.AppendUint(buf, m.lo, 10)
	} else {
		high, low := m.divide(powersOfTen[wordDigits].lo)
		buf = strconv.AppendUint(buf, high.lo, 10)
		middle := len(buf)
		buf = padZeros(strconv.AppendUint(buf, low, 10), middle, wordDigits)
	}
	if scale == 0 {
		return buf
	}
	buf = padZeros(buf, start, scale+1)
	return slices.Insert(buf, len(buf)-scale, '.')
}

// padZeros widens the digits at buf[start:] to at least width.
func padZeros(buf []byte, start, width int) []byte {
	for len(buf)-start < width {
		buf = slices.Insert(buf, start, '0')
	}
	return buf
}

// Float64 returns the float nearest to v at the given scale.
func (v Value) Float64(scale int) float64 {
	if n, ok := v.Int64(); ok && -1<<53 <= n && n <= 1<<53 && scale <= 22 {
		return float64(n) / math.Pow10(scale) // both are exact, so one rounding
	}
	var buf [48]byte
	f, _ := strconv.ParseFloat(string(v.Append(buf[:0], scale)), 64)
	return f
}

// FromFloat64 rounds the shortest decimal text of f half up to scale. It reports
// false if f is not finite or needs more than precision digits.
func FromFloat64(f float64, precision, scale int) (Value, bool) {
	var buf [32]byte
	return Parse(string(strconv.AppendFloat(buf[:0], f, 'e', -1, 64)), precision, scale)
}
