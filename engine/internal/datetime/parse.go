package datetime

import (
	"strings"
	"time"
)

// reader consumes a text. After a mismatch, failed stays set.
type reader struct {
	rest   string
	failed bool
}

func (r *reader) atDigit() bool { return r.rest != "" && r.rest[0]-'0' <= 9 }

func (r *reader) done() bool { return !r.failed && r.rest == "" }

func (r *reader) skip(c byte) bool {
	found := r.rest != "" && r.rest[0] == c
	if found {
		r.rest = r.rest[1:]
	}
	return found
}

func (r *reader) expect(c byte) {
	if !r.skip(c) {
		r.failed = true
	}
}

func (r *reader) number(fewest, most int) int {
	n, i := 0, 0
	for ; i < most && i < len(r.rest) && r.rest[i]-'0' <= 9; i++ {
		n = n*10 + int(r.rest[i]-'0')
	}
	r.rest, r.failed = r.rest[i:], r.failed || i < fewest
	return n
}

// fraction reads the digits after a point, as nanoseconds.
func (r *reader) fraction(fewest, most int) int {
	before := len(r.rest)
	n := r.number(fewest, most)
	return n * int(powersOfTen[9-(before-len(r.rest))])
}

func (r *reader) date() (year, month, day int) {
	year = r.number(4, 4)
	r.expect('-')
	month = r.number(1, 2)
	r.expect('-')
	return year, month, r.number(1, 2)
}

// clock reads h:m[:s[.f]] as nanoseconds. It does not limit the hour.
func (r *reader) clock() int64 {
	hour := r.number(1, 2)
	r.expect(':')
	minute, second, nanos := r.number(1, 2), 0, 0
	if r.skip(':') {
		second = r.number(1, 2)
		if r.skip('.') {
			nanos = r.fraction(0, 9)
		}
	}
	r.failed = r.failed || minute > 59 || second > 59
	return int64(hour*3600+minute*60+second)*1e9 + int64(nanos)
}

const nanosPerDay = SecondsPerDay * 1e9

// CutDate reads a date of the form 2024-02-29 or 2024-2-9 at the start of s.
func CutDate(s string) (days int64, rest string, ok bool) {
	r := reader{rest: s}
	year, month, day := r.date()
	if r.failed || !IsDate(year, month, day) {
		return 0, s, false
	}
	return Days(year, month, day), r.rest, true
}

// CutTime reads a time of day such as 13:45, 13:45:30 or 13:45:30.123456789 at
// the start of s.
func CutTime(s string) (nanos int64, rest string, ok bool) {
	r := reader{rest: s}
	nanos = r.clock()
	return nanos, r.rest, !r.failed && nanos < nanosPerDay
}

// CutTimestamp reads a date at the start of s, and a time if one follows after a
// space or a T. It returns them as a time in UTC; see FromTime and CutOffset.
func CutTimestamp(s string) (wall time.Time, rest string, ok bool) {
	days, rest, ok := CutDate(s)
	var nanos int64
	if ok && rest != "" && (rest[0] == ' ' || rest[0] == 'T') {
		nanos, rest, ok = CutTime(rest[1:])
	}
	return at(days, nanos), rest, ok
}

func at(days, nanos int64) time.Time {
	return time.Unix(days*SecondsPerDay+nanos/1e9, nanos%1e9).UTC()
}

// ParseDate reads a DATE as CAST does: the day and month may be missing, and
// whatever follows a space is ignored.
func ParseDate(s string) (days int64, ok bool) {
	s, _, _ = strings.Cut(strings.TrimLeft(s, " "), " ")
	r := reader{rest: s}
	year, month, day := r.number(1, 4), 1, 1
	if r.skip('-') {
		month = r.number(1, 9)
		if r.skip('-') {
			day = r.number(1, 9)
		}
	}
	if !r.done() || !IsDate(year, month, day) {
		return 0, false
	}
	return Days(year, month, day), true
}

// ParseTime reads a TIME as CAST does: the seconds and minutes may be missing.
func ParseTime(s string) (millis int64, ok bool) {
	if s = strings.TrimSpace(s); len(s) <= 2 {
		s += ":0"
	}
	nanos, rest, ok := CutTime(s)
	return nanos / 1e6, ok && rest == ""
}

// ParseTimestamp reads a timestamp as CAST does, and returns it as a time in UTC.
// The time may be missing or 24:00:00, and a day from 29 to 31 that its month
// lacks means the month's last.
func ParseTimestamp(s string) (wall time.Time, ok bool) {
	r := reader{rest: s}
	year, month, day := r.date()
	var nanos int64
	if r.skip(' ') {
		r.failed = r.failed || strings.Count(r.rest, ":") != 2
		nanos = r.clock()
	}
	if !r.done() || nanos > nanosPerDay || year == 0 || !IsDate(year, month, 1) || day < 1 || day > 31 {
		return time.Time{}, false
	}
	return at(Days(year, month, min(day, DaysIn(year, month))), nanos), true
}
