package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
)

// style is what a cell's number format says of its meaning.
type style struct {
	date, clock, elapsed bool
	// digits is the width to which a code is filled with zeros.
	digits int
}

func (w *Workbook) styles() (styles []style, err error) {
	if w.stylesPart == "" {
		return nil, nil
	}
	custom, section := map[string]string{}, ""
	err = w.eachTag(w.stylesPart, func(t tag) {
		switch id := t.attribute("numFmtId"); {
		case t.opens("numFmts") || t.opens("cellXfs"):
			section = t.name
		case t.closes(section):
			section = ""
		case t.opens("numFmt") && section == "numFmts":
			custom[id] = t.attribute("formatCode")
		case t.opens("xf") && section == "cellXfs":
			code, ok := custom[id]
			if !ok {
				code = builtInFormat(id)
			}
			styles = append(styles, styleOf(code))
		}
	})
	return styles, err
}

// builtInFormat returns a format of the same meaning as the one with this number.
func builtInFormat(id string) string {
	switch n, _ := strconv.Atoi(id); {
	case n == 22:
		return "y h"
	case n == 46:
		return "[h]"
	case 18 <= n && n <= 21, n == 32, n == 33, n == 45, n == 47:
		return "h"
	case 14 <= n && n <= 17, 27 <= n && n <= 36, 50 <= n && n <= 58:
		return "y"
	}
	return ""
}

func styleOf(code string) (s style) {
	const longestCode = 40
	code, _, _ = strings.Cut(strings.ToLower(code), ";")
	if len(code) > 1 && len(code) <= longestCode && strings.Trim(code, "0") == "" {
		return style{digits: len(code)}
	}
	var letters []byte
	for code != "" {
		c := code[0]
		switch code = code[1:]; c {
		case '"':
			_, code, _ = strings.Cut(code, "\"")
		case '\\', '_', '*':
			code = code[min(1, len(code)):]
		case '[':
			var inside string
			inside, code, _ = strings.Cut(code, "]")
			s.elapsed = s.elapsed || inside != "" && strings.Trim(inside, "hms") == ""
		default:
			letters = append(letters, c)
		}
	}
	if has := func(some string) bool { return strings.ContainsAny(string(letters), some) }; !has("#?") && !strings.Contains(string(letters), "general") {
		s.clock = has("hs")
		s.date = has("yd") || has("m") && !s.clock
	}
	return s
}

// appendNumber writes a cell's number as the value that it stands for.
func (w *Workbook) appendNumber(buf []byte, stored string, s style) []byte {
	const lastDay = 2958465 // the end of the year 9999
	isWhole := strings.Trim(stored, "0123456789") == ""
	f, err := strconv.ParseFloat(stored, 64)
	switch size := math.Abs(f); {
	case err != nil:
		return append(buf, stored...)
	case (s.date || s.clock || s.elapsed) && 0 <= f && f < lastDay+1:
		return w.appendMoment(buf, int64(math.Round(f*float64(millisPerDay))), s)
	case !isWhole && s.digits > 0 && f >= 0 && f == math.Trunc(f) && f < 1e15:
		return fmt.Appendf(buf, "%0*.0f", s.digits, f)
	case isWhole:
		return append(append(buf, strings.Repeat("0", max(0, s.digits-len(stored)))...), stored...)
	case size >= 1e21 || size < 1e-7:
		return strconv.AppendFloat(buf, f, 'g', -1, 64)
	default:
		return strconv.AppendFloat(buf, f, 'f', -1, 64)
	}
}

const millisPerDay = int64(24 * time.Hour / time.Millisecond)

func (w *Workbook) appendMoment(buf []byte, millis int64, s style) []byte {
	days, ofDay := millis/millisPerDay, millis%millisPerDay
	if s.elapsed || !s.date && days == 0 {
		return appendClock(buf, millis)
	}
	switch {
	case w.from1904:
		days += datetime.Days(1904, 1, 1)
	case days <= 60: // spreadsheets count a 29th of February 1900
		days += datetime.Days(1899, 12, 31)
	default:
		days += datetime.Days(1899, 12, 30)
	}
	if buf = datetime.AppendDate(buf, days); ofDay == 0 && !s.clock {
		return buf
	}
	return appendClock(append(buf, ' '), ofDay)
}

func appendClock(buf []byte, millis int64) []byte {
	if buf = fmt.Appendf(buf, "%02d:%02d:%02d", millis/3600_000, millis/60_000%60, millis/1000%60); millis%1000 == 0 {
		return buf
	}
	return fmt.Appendf(buf, ".%03d", millis%1000)
}
