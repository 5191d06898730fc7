package datetime

import (
	"strings"
	"time"
	"unicode"
)

const unset = -1

// fields holds what a pattern has read so far.
type fields struct {
	year, month, day, yearDay int
	weekYear, week, weekday   int // weekday counts from 0 for Sunday
	hour, hourOfHalf, half    int // half is 1 for PM
	minute, second, nanos     int
	offset                    int64
	hasOffset                 bool
}

func (p *Pattern) read(s string) (f fields, rest string, ok bool) {
	f = fields{year: 1970, month: 1, day: 1, yearDay: unset, weekYear: unset, week: unset, weekday: unset, hour: unset, hourOfHalf: unset, half: unset}
	r := reader{rest: s}
	p.readSection(&r, &f, 0)
	return f, r.rest, !r.failed
}

// readSection reads the items from i up to a ] or the end, and returns where it stopped.
func (p *Pattern) readSection(r *reader, f *fields, i int) int {
	for ; i < len(p.items) && p.items[i].letter != ']'; i++ {
		if p.items[i].letter != '[' {
			p.readItem(r, f, p.items[i])
			continue
		}
		readerBefore, fieldsBefore := *r, *f
		if i = p.readSection(r, f, i+1); r.failed {
			*r, *f = readerBefore, fieldsBefore
		}
	}
	return i
}

// Wall reads s by a Modern pattern, and returns its wall clock as a time in UTC.
// Missing fields are those of 1970-01-01 00:00, and an offset is ignored.
func (p *Pattern) Wall(s string) (time.Time, bool) {
	f, rest, ok := p.read(s)
	if !ok || rest != "" || !IsDate(f.year, f.month, 1) || f.day < 1 || f.day > 31 || f.yearDay > 366 || f.minute > 59 || f.second > 59 {
		return time.Time{}, false
	}
	if f.half == unset { // an hour from 1 to 12 says nothing without AM or PM
		f.hourOfHalf = unset
	}
	if f.week == unset || f.weekday == unset {
		f.weekYear = unset
	}
	f.day = min(f.day, DaysIn(f.year, f.month))
	days, nanos := f.resolve()
	return at(days, nanos), nanos <= nanosPerDay && (f.weekday == unset || f.weekday == Weekday(days))
}

// Instant reads s by a Legacy pattern, as a time in zone unless s has an offset.
// A wall clock that zone repeats means the later instant.
func (p *Pattern) Instant(s string, zone *time.Location) (time.Time, bool) {
	f, _, ok := p.read(s)
	wall := at(f.resolve())
	if !f.hasOffset {
		f.offset = Offset(wall.Unix()+SecondsPerDay, zone)
		if Offset(wall.Unix()-f.offset, zone) != f.offset {
			f.offset = wallOffset(wall.Unix(), zone)
		}
	}
	return wall.Add(-time.Duration(f.offset) * time.Second), ok
}

func (f *fields) resolve() (days, nanos int64) {
	switch {
	case f.weekYear != unset:
		first := Days(f.weekYear, 1, 1)
		days = first + int64(7*(max(f.week, 1)-1)+max(f.weekday, 0)-Weekday(first))
	case f.yearDay != unset:
		days = Days(f.year, 1, f.yearDay)
	default:
		days = AddMonths(Days(f.year, 1, 1), int64(f.month-1)) + int64(f.day-1)
	}
	hour := f.hour
	if hour == unset {
		hour = max(f.hourOfHalf, 0) + 12*max(f.half, 0)
	}
	return days, (int64(hour)*3600+int64(f.minute)*60+int64(f.second))*1e9 + int64(f.nanos)
}

func (p *Pattern) readItem(r *reader, f *fields, it item) {
	if it.letter != 0 && p.dialect == Legacy {
		r.rest = strings.TrimLeft(r.rest, " \t")
	}
	switch {
	case it.letter == 0:
		var found bool
		if r.rest, found = strings.CutPrefix(r.rest, it.text); !found {
			r.failed = true
		}
	case it.letter == 'S' && p.dialect == Modern:
		f.nanos = r.fraction(it.width, it.width)
	case p.isNumber(it):
		p.store(f, it.letter, p.readNumber(r, it))
	case it.isZone():
		r.zone(f)
	case it.letter == 'M' || it.letter == 'L':
		f.month = 1 + p.readName(r, it, 12, func(k int) string { return time.Month(k + 1).String() })
	case it.letter == 'a':
		f.half = p.readName(r, item{width: 4}, 2, func(k int) string { return [...]string{"AM", "PM"}[k] })
	case it.letter == 'G':
		p.readName(r, item{width: 4}, 1, func(int) string { return p.era(1, it.width) })
	case it.letter == 'Q' || it.letter == 'q':
		r.expect('Q')
		r.number(1, 1)
	default:
		f.weekday = p.readName(r, it, 7, func(k int) string { return time.Weekday(k).String() })
	}
}

func (p *Pattern) readNumber(r *reader, it item) int {
	const longest = 9
	before, n := len(r.rest), 0
	switch {
	case p.dialect == Legacy && it.reserved > 0:
		n = r.number(1, min(it.width, longest))
	case p.dialect == Legacy:
		n = r.number(1, longest)
	case it.width == 1 || it.letter == 'D' || p.isYear(it) && it.width == 3:
		digits := len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789"))
		n = r.number(it.width, min(digits-it.reserved, longest))
	default:
		n = r.number(it.width, it.width)
	}
	if !p.isYear(it) || it.width > 2 || before-len(r.rest) != 2 {
		return n
	}
	if p.dialect == Legacy { // the year within 80 before now and 20 after
		first := time.Now().Year() - 80
		return first + int(FloorMod(int64(n-first), 100))
	}
	if it.width == 2 {
		return 2000 + n
	}
	return n
}

func (p *Pattern) store(f *fields, letter byte, n int) {
	switch letter {
	case 'y':
		f.year = n
	case 'u':
		if p.dialect == Legacy {
			f.weekday = n % 7
		} else {
			f.year = n
		}
	case 'Y':
		f.weekYear = n
	case 'w':
		f.week = n
	case 'e', 'c':
		f.weekday = n - 1
	case 'M', 'L':
		f.month = n
	case 'd':
		f.day = n
	case 'D':
		f.yearDay = n
	case 'H':
		f.hour = n
	case 'k':
		f.hour = n % 24
	case 'K':
		f.hourOfHalf = n
	case 'h':
		if f.hourOfHalf = n; n == 12 {
			f.hourOfHalf = 0
		}
	case 'm':
		f.minute = n
	case 's':
		f.second = n
	case 'S', 'A':
		f.nanos = n * 1e6
	case 'n', 'N':
		f.nanos = n
	}
}

// readName returns which of count names comes next.
func (p *Pattern) readName(r *reader, it item, count int, name func(int) string) int {
	for k := range count {
		full := name(k)
		for _, want := range [...]string{full, full[:min(len(full), 3)]} {
			head := r.rest[:min(len(want), len(r.rest))]
			if p.dialect == Legacy && strings.EqualFold(head, want) || head == want && want == p.shortened(full, it.width) {
				r.rest = r.rest[len(want):]
				return k
			}
		}
	}
	r.failed = true
	return 0
}

// zone reads an offset, perhaps after GMT or UTC, or the name of a zone.
func (r *reader) zone(f *fields) {
	name := r.rest[:len(r.rest)-len(strings.TrimLeftFunc(r.rest, func(c rune) bool { return unicode.IsLetter(c) || c == '/' || c == '_' }))]
	r.rest = r.rest[len(name):]
	if name == "" || name == "GMT" || name == "UTC" {
		if seconds, rest, ok := CutOffset(r.rest); ok {
			r.rest, f.offset, f.hasOffset = rest, seconds, true
			return
		}
	}
	minutes, ok := abbreviatedOffset(name)
	if f.offset, f.hasOffset = minutes*60, ok; !ok && !strings.Contains(name, "/") {
		r.failed = true
	}
}

// abbreviatedOffset returns the minutes by which a common abbreviation is ahead of UTC.
func abbreviatedOffset(name string) (int64, bool) {
	for _, known := range [...]struct {
		names   string
		minutes int64
	}{
		{"Z UTC GMT WET", 0}, {"CET BST WEST", 60}, {"CEST EET", 120}, {"EEST MSK", 180}, {"IST", 330},
		{"HKT SGT", 480}, {"JST KST", 540}, {"AEST", 600}, {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780},
		{"EDT", -240}, {"EST CDT", -300}, {"CST MDT", -360}, {"MST PDT", -420}, {"PST AKDT", -480}, {"AKST", -540}, {"HST", -600},
	} {
		for abbreviation := range strings.FieldsSeq(known.names) {
			if abbreviation == name {
				return known.minutes, true
			}
		}
	}
	return 0, false
}
