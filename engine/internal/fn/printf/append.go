package printf

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// Value is a position in a vector, and the type to see it as.
type Value struct {
	Type   *types.Type
	Vector *batch.Vector
	Index  int
}

// Append writes values. It reports false if one is missing or has the wrong type.
func (f *Format) Append(buf []byte, values []Value, zone *time.Location) ([]byte, bool) {
	for i := range f.specs {
		s := &f.specs[i]
		written := "%"
		switch {
		case s.verb == 'n':
			written = "\n"
		case s.value >= len(values):
			return buf, false
		case s.value >= 0:
			var ok bool
			if written, ok = s.convert(values[s.value], zone); !ok {
				return buf, false
			}
		}
		if s.capitals {
			written = strings.ToUpper(written)
		}
		padding := strings.Repeat(" ", max(s.width-utf8.RuneCountInString(written), 0))
		if s.has('-') {
			written, padding = padding, written
		}
		buf = append(append(append(buf, s.before...), padding...), written...)
	}
	return append(buf, f.tail...), true
}

func (s *spec) convert(v Value, zone *time.Location) (string, bool) {
	isNull, isBoolean := v.Vector.IsNull(v.Index), v.Type.Kind == types.KindBoolean
	switch {
	case s.verb == 'b' || s.verb == 's' && isBoolean && !isNull:
		return s.cut(strconv.FormatBool(!isNull && (!isBoolean || v.Vector.Bools[v.Index]))), true
	case isNull:
		return s.cut("null"), true
	case s.verb == 's':
		return s.cut(string(text.Style{Zone: zone}.Append(nil, v.Type, v.Vector, v.Index))), true
	case strings.IndexByte("feg", s.verb) < 0:
		if !v.Type.IsInteger() {
			return "", false
		}
		return s.integer(v.Vector.Ints[v.Index], v.Type.IntegerBits()), true
	case v.Type.IsApproximate():
		return s.float(v.Vector.Floats[v.Index]), true
	}
	return "", false
}

func (s *spec) cut(written string) string {
	if s.precision < 0 || s.precision >= utf8.RuneCountInString(written) {
		return written
	}
	return string([]rune(written)[:s.precision])
}

func (s *spec) integer(n int64, width int) string {
	base, prefix := 16, "0x"
	switch s.verb {
	case 'c':
		return string(rune(n))
	case 'd':
		return s.signed(n < 0, s.grouped(strings.TrimPrefix(strconv.FormatInt(n, 10), "-")))
	case 'o':
		base, prefix = 8, "0"
	}
	if !s.has('#') {
		prefix = ""
	}
	return s.zeroPadded(prefix, strconv.FormatUint(uint64(n)<<(64-width)>>(64-width), base), "")
}

func (s *spec) float(f float64) string {
	if math.IsNaN(f) {
		return "NaN"
	}
	if math.IsInf(f, 0) {
		spaced := *s
		spaced.width = 0
		return spaced.signed(f < 0, "Infinity")
	}
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	// Java rounds the shortest decimal text, half up, as big.Rat does.
	size, _ := new(big.Rat).SetString(strconv.FormatFloat(math.Abs(f), 'e', -1, 64))
	if s.verb == 'g' {
		precision = max(precision, 1) - 1
	}
	if s.verb != 'f' {
		mantissa, exponent := scientific(math.Abs(f), precision)
		if s.verb == 'e' || exponent < -4 || exponent > precision {
			return s.signed(math.Signbit(f), fmt.Sprintf("%se%+03d", mantissa, exponent))
		}
		precision -= exponent
	}
	return s.signed(math.Signbit(f), s.grouped(size.FloatString(precision)))
}

func scientific(size float64, precision int) (mantissa string, exponent int) {
	digits, power, _ := strings.Cut(strconv.FormatFloat(size, 'e', -1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	exact, _ := new(big.Rat).SetString(digits)
	if mantissa = exact.FloatString(precision); strings.HasPrefix(mantissa, "10") {
		return "1" + mantissa[2:], exponent + 1
	}
	return mantissa, exponent
}

func (s *spec) grouped(digits string) string {
	whole, _, _ := strings.Cut(digits, ".")
	for at := len(whole) - 3; s.has(',') && at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func (s *spec) signed(negative bool, digits string) string {
	switch {
	case negative && s.has('('):
		return s.zeroPadded("(", digits, ")")
	case negative:
		return s.zeroPadded("-", digits, "")
	case s.has('+'):
		return s.zeroPadded("+", digits, "")
	case s.has(' '):
		return s.zeroPadded(" ", digits, "")
	}
	return s.zeroPadded("", digits, "")
}

func (s *spec) zeroPadded(prefix, digits, suffix string) string {
	if missing := s.width - len(prefix) - len(digits) - len(suffix); s.has('0') && missing > 0 {
		prefix += strings.Repeat("0", missing)
	}
	return prefix + digits + suffix
}
