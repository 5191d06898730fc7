package field

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// NumberStyle says how a column marks fractions and thousands.
type NumberStyle struct {
	// DecimalComma is set for 1234,5 and clear for 1234.5.
	DecimalComma bool
	// Grouped allows thousands to be set off by the other mark, a space or an apostrophe.
	Grouped bool
	// Ledger allows a negative number to be written as (12) or 12-.
	Ledger bool
}

// numeral is a number as it was written, in parts.
type numeral struct {
	negative, plus bool
	// ledger is set for (12) and 12-.
	ledger bool
	// whole still has its marks between thousands, if grouped is set.
	whole, fraction, exponent string
	grouped                   bool
}

func readNumeral(s string, style NumberStyle) (n numeral, ok bool) {
	point, group := byte('.'), ","
	if style.DecimalComma {
		point, group = ',', "."
	}
	s = n.cutSign(s)
	if n.ledger && !style.Ledger {
		return n, false
	}
	var rest string
	n.whole, rest = cutDigits(s)
	if style.Grouped && rest != "" && n.whole != "" && len(n.whole) <= 3 && n.whole[0] != '0' {
		after := cutGroups(rest, group)
		n.whole, n.grouped, rest = s[:len(s)-len(after)], len(after) < len(rest), after
	}
	if rest != "" && rest[0] == point {
		if n.fraction, rest = cutDigits(rest[1:]); n.fraction == "" {
			return n, false
		}
	}
	if rest != "" && rest[0]|0x20 == 'e' && len(rest) <= len("e-308") {
		if _, err := strconv.Atoi(rest[1:]); err == nil {
			n.exponent, rest = rest[1:], ""
		}
	}
	return n, rest == "" && len(n.whole)+len(n.fraction) > 0
}

// cutSign takes off a leading sign, or the brackets or trailing minus of ledgers.
func (n *numeral) cutSign(s string) string {
	switch {
	case s == "":
	case s[0] == '-' || s[0] == '+':
		n.negative, n.plus, s = s[0] == '-', s[0] == '+', s[1:]
	case strings.HasPrefix(s, "−"):
		n.negative, s = true, s[len("−"):]
	case s[0] == '(' && s[len(s)-1] == ')':
		n.negative, n.ledger, s = true, true, s[1:len(s)-1]
	case s[len(s)-1] == '-':
		n.negative, n.ledger, s = true, true, s[:len(s)-1]
	}
	return s
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}

// cutGroups takes off groups of three digits that each follow the same mark.
func cutGroups(s, usualMark string) string {
	for _, mark := range [...]string{usualMark, " ", "\u00a0", "\u202f", "'", "’"} {
		if !strings.HasPrefix(s, mark) {
			continue
		}
		for strings.HasPrefix(s, mark) {
			digits, rest := cutDigits(s[len(mark):])
			if len(digits) != 3 {
				break
			}
			s = rest
		}
		break
	}
	return s
}

func (n numeral) isWhole() bool { return n.fraction == "" && n.exponent == "" }

// isCode reports whether the numeral is more likely a label, such as a postcode
// or a telephone number, whose first character must not be lost.
func (n numeral) isCode() bool {
	const shortestTelephone = 8
	return len(n.whole) > 1 && n.whole[0] == '0' || n.plus && n.isWhole() && !n.grouped && len(n.whole) >= shortestTelephone
}

func (n numeral) appendWhole(buf []byte) []byte {
	for i := range len(n.whole) {
		if n.whole[i]-'0' <= 9 {
			buf = append(buf, n.whole[i])
		}
	}
	return buf
}

// append writes the numeral as a program would.
func (n numeral) append(buf []byte) []byte {
	if n.negative {
		buf = append(buf, '-')
	}
	buf = n.appendWhole(append(buf, '0'))
	if n.fraction != "" {
		buf = append(append(buf, '.'), n.fraction...)
	}
	if n.exponent != "" {
		buf = append(append(buf, 'e'), n.exponent...)
	}
	return buf
}

// int64 returns the whole part, or false if it is too large.
func (n numeral) int64() (int64, bool) {
	var buf [32]byte
	n.fraction, n.exponent = "", ""
	value, err := strconv.ParseInt(View(n.append(buf[:0])), 10, 64)
	return value, err == nil
}

func (n numeral) float(bits int) float64 {
	var buf [64]byte
	f, _ := strconv.ParseFloat(View(n.append(buf[:0])), bits) // out of range gives an infinity
	return f
}

// isShort reports whether any double nearest to the numeral keeps its digits.
func (n numeral) isShort() bool { return n.exponent == "" && len(n.whole)+len(n.fraction) <= 15 }

// survivesAs reports whether f, written with as many digits, is the numeral again.
func (n numeral) survivesAs(f float64) bool {
	if n.isShort() {
		return true
	}
	var mine, its [64]byte
	digits := bytes.Trim(append(n.appendWhole(mine[:0]), n.fraction...), "0")
	if len(digits) == 0 || math.IsInf(f, 0) {
		return len(digits) == 0
	}
	// The shortest spelling is not always the nearest one of its length.
	for _, precision := range [...]int{-1, len(digits) - 1} {
		written := strconv.AppendFloat(its[:0], math.Abs(f), 'e', precision, 64)
		rest := bytes.TrimPrefix(written[1:bytes.IndexByte(written, 'e')], []byte("."))
		if written[0] == digits[0] && bytes.Equal(rest, digits[1:]) {
			return true
		}
	}
	return false
}
