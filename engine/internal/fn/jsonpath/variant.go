package jsonpath

import (
	"math"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// RepeatsKey reports whether an object within v has two members of one name.
func (v Value) RepeatsKey() bool {
	if v.Kind() == Object && len(v.members()) < v.count() {
		return true
	}
	for child := range v.Children() {
		if child.RepeatsKey() {
			return true
		}
	}
	return false
}

// AppendVariant is like Append, but writes numbers as Flink's VARIANT holds
// them: as decimals without zeros at the end, or else as doubles.
func (v Value) AppendVariant(buf []byte) []byte { return v.appendWith(buf, appendVariantNumber) }

func appendVariantNumber(buf []byte, numeral string) []byte {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(numeral, "-"), ".")
	digits := len(strings.TrimLeft(whole+fraction, "0"))
	if strings.ContainsAny(numeral, "eE") || max(digits, len(fraction)) > types.MaxDecimalPrecision {
		f, _ := strconv.ParseFloat(numeral, 64) // one that is too large is infinite
		if math.IsInf(f, 0) {
			return AppendString(buf, string(text.AppendFloat(nil, f, 64)))
		}
		return text.AppendFloat(buf, f, 64)
	}
	if digits == 0 {
		return append(buf, '0')
	}
	if fraction != "" {
		numeral = strings.TrimSuffix(strings.TrimRight(numeral, "0"), ".")
	}
	return append(buf, numeral...)
}
