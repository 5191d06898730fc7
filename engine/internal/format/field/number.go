package field

import (
	"math"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

func (p *Parser) integer(s string) (int64, bool) {
	if p.strict() {
		n, err := strconv.ParseInt(trim(s), 10, 64)
		return n, err == nil && p.least <= n && n <= p.most
	}
	number, ok := p.numeral(s)
	if !ok || strings.Trim(number.fraction, "0") != "" || number.exponent != "" {
		return 0, false
	}
	if p.Rules == Guessed && len(number.fraction) == 3 {
		return 0, false // 1.000 may be a thousand
	}
	n, ok := number.int64()
	return n, ok && p.least <= n && n <= p.most
}

// numeral reads a number as people write it.
func (p *Parser) numeral(s string) (numeral, bool) {
	number, ok := readNumeral(s, p.Numbers)
	return number, ok && (p.Rules == Chosen || !number.isCode())
}

func (p *Parser) float(s string) (float64, bool) {
	bits := 64
	if p.Type.Kind == types.KindFloat {
		bits = 32
	} else if f, ok := plainDouble(s); ok && !p.Numbers.DecimalComma {
		return f, true
	}
	if p.strict() {
		return decimal.ParseJavaFloat(trim(s), bits)
	}
	if f, ok := floatWord(s); ok {
		return f, true
	}
	number, ok := p.numeral(s)
	if !ok {
		return 0, false
	}
	f := number.float(bits)
	return f, p.Rules == Chosen || number.survivesAs(f)
}

// floatWord reads the values of a float that are not numbers.
func floatWord(s string) (float64, bool) {
	switch {
	case isAny(s, "NaN"):
		return math.NaN(), true
	case isAny(s, "Inf", "+Inf", "Infinity", "+Infinity"):
		return math.Inf(1), true
	case isAny(s, "-Inf", "-Infinity"):
		return math.Inf(-1), true
	}
	return 0, false
}

func (p *Parser) decimal(s string, v *batch.Vector, i int) Outcome {
	if !p.strict() {
		number, ok := p.numeral(s)
		if !ok || p.Rules == Guessed && (number.exponent != "" || len(strings.TrimRight(number.fraction, "0")) > p.Type.Scale) {
			return Unreadable
		}
		var buf [64]byte
		v.Decimals[i], ok = decimal.Parse(View(number.append(buf[:0])), p.Type.Precision, p.Type.Scale)
		return storedIf(ok)
	}
	if p.Rules != FlinkCSV {
		s = trim(s)
	}
	var ok bool
	if v.Decimals[i], ok = decimal.Parse(s, p.Type.Precision, p.Type.Scale); !ok && decimal.IsNumber(s) {
		return Overflowed
	}
	return storedIf(ok)
}
