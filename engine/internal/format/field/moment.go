package field

import (
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
)

// DateStyle says how a column writes dates. Those that start with the year or
// name the month are read in every style.
type DateStyle struct {
	order dateOrder
	// pattern has d for the day, m for the month, Y for a year of four digits
	// and y for one of two. Other characters stand for themselves.
	pattern string
}

// dateOrder says how to read a date such as 01/02/2024.
type dateOrder uint8

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
)

// parseDateFormat reads the format of a date, such as dd/MM/yyyy or %d/%m/%Y.
func parseDateFormat(format string) (DateStyle, bool) {
	pattern := strings.NewReplacer(
		"%d", "d", "%m", "m", "%b", "m", "%B", "m", "%Y", "Y", "%y", "y",
		"yyyy", "Y", "YYYY", "Y", "yy", "y", "YY", "y", "dd", "d", "DD", "d", "D", "d",
		"MMMM", "m", "MMM", "m", "MM", "m", "mm", "m", "M", "m",
	).Replace(format)
	letters := strings.Map(func(r rune) rune {
		if r == '%' || 'a' <= r|0x20 && r|0x20 <= 'z' {
			return r | 0x20
		}
		return -1
	}, pattern)
	ok := len(letters) == 3 && strings.Contains(letters, "d") && strings.Contains(letters, "m") && strings.Contains(letters, "y")
	return DateStyle{pattern: pattern}, ok
}

// moment is a date, perhaps with a time and an offset from UTC.
type moment struct {
	days, nanos  int64
	offset       int64 // in seconds
	timed, zoned bool
}

// readMoment reads a date or a timestamp as people write it.
func readMoment(s string, style DateStyle) (m moment, ok bool) {
	if m.days, s, ok = cutDate(s, style); !ok || s == "" {
		return m, ok
	}
	if s = strings.TrimPrefix(s, ","); s == "" || s[0] != ' ' && s[0] != 'T' {
		return m, false
	}
	m.timed = true
	if m.nanos, s, ok = cutClock(s[1:]); !ok || s == "" {
		return m, ok
	}
	m.zoned = true
	if s = strings.TrimPrefix(s, " "); s == "UTC" || s == "GMT" {
		return m, true
	}
	m.offset, s, ok = datetime.CutOffset(s)
	return m, ok && s == ""
}

// cutClock reads a time of day, on a clock of 24 or 12 hours.
func cutClock(s string) (nanos int64, rest string, ok bool) {
	const noon = 12 * int64(time.Hour)
	if strings.IndexByte(s, ':') < 0 {
		return 0, s, false
	}
	if nanos, rest, ok = datetime.CutTime(s); !ok {
		return 0, s, false
	}
	if _, afterHour := cutDigits(s); len(afterHour) < 3 || twoDigits(afterHour[1:]) < 0 {
		return 0, s, false // 3:1 is a score
	}
	half := strings.TrimPrefix(strings.TrimPrefix(rest, " "), "\u202f")
	if len(half) < 2 || !isAny(half[:2], "AM", "PM") {
		return nanos, rest, true
	}
	ok = nanos < noon+int64(time.Hour)
	if nanos %= noon; half[0]|0x20 == 'p' {
		nanos += noon
	}
	return nanos, half[2:], ok
}

func cutDate(s string, style DateStyle) (days int64, rest string, ok bool) {
	if style.pattern != "" {
		if days, rest, ok = cutPattern(s, style.pattern, false); ok {
			return days, rest, true
		}
	}
	first, after := cutDigits(s)
	switch {
	case after == "":
		return 0, s, false
	case first == "":
		if days, rest, ok = cutPattern(s, "m d, Y", true); ok {
			return days, rest, true
		}
		return cutPattern(s, "m d Y", true)
	}
	mark := strings.IndexByte("-/. ", after[0])
	if mark < 0 {
		return 0, s, false
	}
	spaced := after[0] == ' '
	switch {
	case len(first) == 4:
		return cutPattern(s, [...]string{"Y-m-d", "Y/m/d", "Y.m.d", "Y m d"}[mark], spaced)
	case style.order == monthFirst && len(after) > 1 && after[1] <= '9':
		return cutPattern(s, [...]string{"m-d-Y", "m/d/Y", "m.d.Y", "m d Y"}[mark], spaced)
	}
	return cutPattern(s, [...]string{"d-m-Y", "d/m/Y", "d.m.Y", "d m Y"}[mark], spaced || style.order == unknownOrder)
}

// cutPattern reads a date that follows a DateStyle's pattern.
func cutPattern(s, pattern string, namedMonthOnly bool) (days int64, rest string, ok bool) {
	r := dateReader{rest: s}
	var year, month, day int
	for i := 0; i < len(pattern) && !r.failed; i++ {
		switch pattern[i] {
		case 'Y':
			year = r.number(4, 4)
		case 'y':
			const firstYear = 1969 // as in POSIX
			year = firstYear + (r.number(2, 2)+100-firstYear%100)%100
		case 'd':
			day = r.number(1, 2)
		case 'm':
			if month = r.monthName(); month == 0 && !namedMonthOnly {
				month = r.number(1, 2)
			}
		default:
			r.after(pattern[i : i+1])
		}
	}
	if r.failed || !datetime.IsDate(year, month, day) {
		return 0, s, false
	}
	return datetime.Days(year, month, day), r.rest, true
}

// dateReader consumes a text. After a mismatch, failed stays set.
type dateReader struct {
	rest   string
	failed bool
}

func (r *dateReader) after(mark string) *dateReader {
	var found bool
	if r.rest, found = strings.CutPrefix(r.rest, mark); !found {
		r.failed = true
	}
	return r
}

func (r *dateReader) number(fewest, most int) int {
	n, i := 0, 0
	for ; i < most && i < len(r.rest) && r.rest[i]-'0' <= 9; i++ {
		n = n*10 + int(r.rest[i]-'0')
	}
	r.rest, r.failed = r.rest[i:], r.failed || i < fewest
	return n
}

// monthName reads a month's English name or its first three letters, or returns 0.
func (r *dateReader) monthName() int {
	n := 0
	for n < len(r.rest) && (r.rest[n]|0x20)-'a' < 26 {
		n++
	}
	for month := time.January; n >= 3 && month <= time.December; month++ {
		if name := month.String(); isAny(r.rest[:n], name, name[:3]) {
			r.rest = r.rest[n:]
			return int(month)
		}
	}
	return 0
}
