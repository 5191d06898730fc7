package fn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// NumberLiteral returns the value of a number as SQL writes it: DOUBLE with an
// exponent, DECIMAL with a fraction, and else the first of INT, BIGINT and
// DECIMAL that holds it.
func NumberLiteral(written string) (*batch.Vector, error) {
	if strings.ContainsAny(written, "eE") {
		f, err := strconv.ParseFloat(written, 64)
		if err != nil {
			return nil, badLiteral("%s is out of the range of DOUBLE", written)
		}
		return batch.Of(types.Double.Required(), f), nil
	}
	whole, fraction, _ := strings.Cut(written, ".")
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil && fraction == "" {
		if n == int64(int32(n)) {
			return batch.Of(types.Int.Required(), n), nil
		}
		return batch.Of(types.BigInt.Required(), n), nil
	}
	digits := len(strings.TrimLeft(whole, "+-")) + len(fraction)
	t := types.Decimal(min(digits, types.MaxDecimalPrecision), len(fraction))
	v, ok := decimal.Parse(written, t.Precision, t.Scale)
	if !ok || t.Scale > t.Precision {
		return nil, badLiteral("%s has more than the 38 digits of a DECIMAL", written).
			Hintf("add an exponent, such as E0, to make it a DOUBLE")
	}
	return batch.Of(t.Required(), v), nil
}

// TemporalLiteral returns the value of DATE '...', TIME '...' or TIMESTAMP '...'.
// A timestamp has as many fractional digits as are written. As in Flink, a TIME
// is TIME(0) whatever it holds, and a TIMESTAMP_LTZ is written in UTC.
func TemporalLiteral(kind types.Kind, written string) (*batch.Vector, error) {
	trimmed := strings.TrimSpace(written)
	switch kind {
	case types.KindDate:
		if days, rest, ok := datetime.CutDate(trimmed); ok && rest == "" {
			return batch.Of(types.Date.Required(), days), nil
		}
		return nil, badLiteral("%s is not a date", quote(written)).Hintf("write DATE '2024-02-29'")
	case types.KindTime:
		if nanos, rest, ok := datetime.CutTime(trimmed); ok && rest == "" {
			return batch.Of(types.Time(0).Required(), nanos/1e6), nil
		}
		return nil, badLiteral("%s is not a time of day", quote(written)).Hintf("write TIME '13:45:30'")
	}
	wall, rest, ok := datetime.CutTimestamp(trimmed)
	if !ok || rest != "" {
		return nil, badLiteral("%s is not a timestamp", quote(written)).Hintf("write TIMESTAMP '2024-02-29 13:45:30.123'")
	}
	_, fraction, _ := strings.Cut(trimmed, ".")
	t := types.Type{Kind: kind, Precision: len(fraction), NotNull: true}
	ticks, ok := datetime.FromTime(t, wall)
	if !ok {
		return nil, outOfReach(wall, t)
	}
	return batch.Of(t, ticks), nil
}

// intervalField is one number in an interval literal.
type intervalField struct {
	unit      string
	separator string // what precedes it, unless it comes first
	limit     int64  // what it stays below, unless it comes first
}

func intervalFields(from, to string) []intervalField {
	if to == "" || to == from {
		return []intervalField{{unit: from}}
	}
	for _, fields := range [][]intervalField{
		{{unit: "YEAR"}, {"MONTH", "-", 12}},
		{{unit: "DAY"}, {"HOUR", " ", 24}, {"MINUTE", ":", 60}, {"SECOND", ":", 60}},
	} {
		first := slices.IndexFunc(fields, func(f intervalField) bool { return f.unit == from })
		last := slices.IndexFunc(fields, func(f intervalField) bool { return f.unit == to })
		if 0 <= first && first < last {
			return fields[first : last+1]
		}
	}
	return nil
}

// IntervalLiteral returns the value of INTERVAL 'written' fromUnit TO toUnit.
// The second unit may be empty.
func IntervalLiteral(written, fromUnit, toUnit string) (*batch.Vector, error) {
	fields := intervalFields(fromUnit, toUnit)
	leading, ok := unitNamed(fromUnit)
	if !ok || fields == nil || leading.count() == 0 {
		return nil, badLiteral("there is no INTERVAL %s", strings.TrimSuffix(fromUnit+" TO "+toUnit, " TO ")).
			Hintf("use one unit, YEAR TO MONTH, or a range within DAY TO SECOND")
	}
	unsigned, negative := strings.CutPrefix(strings.TrimSpace(written), "-")
	if !negative {
		unsigned = strings.TrimPrefix(unsigned, "+")
	}
	total, ok := readInterval(unsigned, fields)
	if !ok {
		sample := []byte{'1'}
		for _, f := range fields[1:] {
			sample = fmt.Appendf(sample, "%s02", f.separator)
		}
		return nil, badLiteral("%s does not fit the units of this interval", quote(written)).Hintf("write it like '%s'", sample)
	}
	if negative {
		total = -total
	}
	if leading.months > 0 {
		return batch.Of(types.IntervalMonths.Required(), total), nil
	}
	return batch.Of(types.IntervalMillis.Required(), total), nil
}

// readInterval returns the months or milliseconds in s.
func readInterval(s string, fields []intervalField) (total int64, ok bool) {
	if whole, fraction, found := strings.Cut(s, "."); found && fields[len(fields)-1].unit == "SECOND" {
		if strings.Trim(fraction, "0123456789") != "" {
			return 0, false
		}
		total, _ = strconv.ParseInt((fraction + "000")[:3], 10, 64)
		s = whole
	}
	for k, f := range fields {
		digits := s
		if k+1 < len(fields) {
			digits, s, _ = strings.Cut(s, fields[k+1].separator)
		}
		n, err := strconv.ParseUint(digits, 10, 32)
		if err != nil || k > 0 && int64(n) >= f.limit {
			return 0, false
		}
		u, _ := unitNamed(f.unit)
		total += int64(n) * u.count()
	}
	return total, true
}

func badLiteral(format string, args ...any) *diag.Error {
	return diag.Errorf(diag.Span{}, diag.Invalid, format, args...)
}
