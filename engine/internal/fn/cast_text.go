package fn

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

func (c caster) toText() func() Kernel {
	style, length := text.Style{Zone: c.zone, RawBytes: true}, c.to.Precision
	pads, isText, hasBytes := c.to.Kind == types.KindChar, c.from.IsText(), c.from.IsBinary() || len(c.from.Fields) > 0
	return eachRow(func(r *row) {
		if isText {
			r.setText(r.text(0))
		} else {
			r.build(style.Append(r.buf, &c.from, r.Args[0], r.i))
		}
		s := r.out.Strings[r.i]
		if hasBytes {
			s = validText(s)
		}
		s = firstChars(s, int64(length))
		if r.setText(s); pads {
			r.padResult(length-utf8.RuneCountInString(s), ' ')
		}
	})
}

func (c caster) toBytes() func() Kernel {
	length, pads := c.to.Precision, c.to.Kind == types.KindBinary
	return eachRow(func(r *row) {
		s := r.text(0)
		if r.setText(s[:min(len(s), length)]); pads {
			r.padResult(length-len(s), 0)
		}
	})
}

func (r *row) padResult(missing int, with byte) {
	if missing <= 0 || !r.fits(int64(missing), 1) {
		return
	}
	buf := r.startWith(r.out.Strings[r.i])
	for range missing {
		buf = append(buf, with)
	}
	r.build(buf)
}

// validText replaces each byte that is not part of a UTF-8 character.
func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

func (c caster) fromText() Binding {
	to := c.to
	switch {
	case isBoolean(to):
		return c.partial(func(r *row) (ok bool) {
			r.out.Bools[r.i], ok = parseBoolean(r.text(0))
			return ok
		})
	case to.IsInteger():
		spare := spareBits(to)
		return c.partial(func(r *row) bool {
			n, ok := parseInteger(trimBlanks(r.text(0)))
			r.setInt(n)
			return ok && wrap(n, spare) == n
		})
	case to.IsApproximate():
		width := floatBits(to)
		return c.partial(func(r *row) (ok bool) {
			r.out.Floats[r.i], ok = parseFloat(r.text(0), width)
			return ok
		})
	case to.Kind == types.KindDecimal:
		b := c.partial(func(r *row) bool {
			s := trimBlanks(r.text(0))
			v, ok := decimal.Parse(s, to.Precision, to.Scale)
			r.setDecimal(v, ok, to.Precision)
			return ok || decimal.IsNumber(s)
		})
		b.Result = to.Optional()
		return b
	}
	line := timeline{to, c.zone}
	return c.partial(func(r *row) (ok bool) {
		r.out.Ints[r.i], ok = line.parse(r.text(0))
		return ok
	})
}

func floatBits(t types.Type) int {
	if t.Kind == types.KindFloat {
		return 32
	}
	return 64
}

// trimBlanks drops spaces and control characters from both ends, as Java does.
func trimBlanks(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

func parseBoolean(s string) (value, ok bool) {
	for k, word := range [...]string{"true", "false", "t", "f", "yes", "no", "y", "n", "1", "0"} {
		if len(s) == len(word) && strings.EqualFold(s, word) {
			return k%2 == 0, true
		}
	}
	return false, false
}

// parseInteger reads a whole number, and drops a fraction after it.
func parseInteger(s string) (int64, bool) {
	negative := strings.HasPrefix(s, "-")
	if negative || strings.HasPrefix(s, "+") {
		s = s[1:]
	}
	var size uint64
	for i := range len(s) {
		if s[i] == '.' && strings.Trim(s[i+1:], "0123456789") == "" {
			break
		}
		if s[i]-'0' > 9 || size > math.MaxInt64/10 {
			return 0, false
		}
		size = size*10 + uint64(s[i]-'0')
	}
	if negative {
		return -int64(size), s != "" && size <= 1<<63
	}
	return int64(size), s != "" && size < 1<<63
}

func parseFloat(s string, width int) (float64, bool) {
	return decimal.ParseJavaFloat(trimBlanks(s), width)
}
