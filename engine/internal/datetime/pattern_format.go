package datetime

import "time"

// shown is a time, split into the fields that patterns most often show.
type shown struct {
	when             time.Time
	days             int64
	year, month, day int
	seconds, offset  int // since midnight; ahead of UTC
}

// Append writes when, as it is in its own location.
func (p *Pattern) Append(buf []byte, when time.Time) []byte {
	s := shown{when: when, offset: int(Offset(when.Unix(), when.Location()))}
	wall := when.Unix() + int64(s.offset)
	s.days, s.seconds = FloorDiv(wall, SecondsPerDay), int(FloorMod(wall, SecondsPerDay))
	s.year, s.month, s.day = Civil(s.days)
	for i := range p.items {
		switch it := &p.items[i]; {
		case len(it.text) == 1:
			buf = append(buf, it.text[0])
		case it.width == 2 && it.letter == 'M':
			buf = appendPair(buf, s.month)
		case it.width == 2 && (it.letter == 'd' || it.letter == 'H' || it.letter == 'm' || it.letter == 's'):
			buf = appendPair(buf, int(p.number(it.letter, &s)))
		default:
			buf = p.appendItem(buf, it, &s)
		}
	}
	return buf
}

func (p *Pattern) appendItem(buf []byte, it *item, s *shown) []byte {
	switch it.letter {
	case 0, '[', ']':
		return append(buf, it.text...)
	case 'X', 'x', 'Z', 'z', 'V', 'O':
		return p.appendZone(buf, it, s)
	case 'a':
		return append(buf, [...]string{"AM", "PM"}[s.seconds/(SecondsPerDay/2)]...)
	case 'G':
		return append(buf, p.era(s.year, it.width)...)
	case 'S':
		if p.dialect == Modern {
			return appendFraction(buf, int64(s.when.Nanosecond()), it.width)
		}
	case 'M', 'L':
		if it.width > 2 {
			return append(buf, p.shortened(time.Month(s.month).String(), it.width)...)
		}
	case 'E', 'e', 'c':
		if it.width > 2 || it.letter == 'E' {
			return append(buf, p.shortened(time.Weekday(Weekday(s.days)).String(), it.width)...)
		}
	case 'Q', 'q':
		if it.width > 2 {
			name := [...]string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}[(s.month-1)/3]
			if it.width == 3 {
				return append(buf, 'Q', name[0])
			}
			return append(buf, p.shortened(name, it.width)...)
		}
	}
	n := p.number(it.letter, s)
	if it.width == 2 && p.isYear(*it) {
		n = FloorMod(n, 100)
	}
	return appendPadded(buf, n, it.width)
}

func (p *Pattern) shortened(name string, width int) string {
	switch {
	case width <= 3:
		return name[:3]
	case width == 5 && p.dialect == Modern:
		return name[:1]
	}
	return name
}

func (p *Pattern) era(year, width int) string {
	names := [...]string{"AD", "Anno Domini", "A"}
	if year < 1 {
		names = [...]string{"BC", "Before Christ", "B"}
	}
	if p.dialect == Legacy {
		return names[0]
	}
	return names[max(width-3, 0)]
}

func (p *Pattern) number(letter byte, s *shown) int64 {
	n, hour := 0, s.seconds/3600
	switch letter {
	case 'y':
		n = max(s.year, 1-s.year)
	case 'u':
		if n = s.year; p.dialect == Legacy {
			n = Weekday(s.days-1) + 1
		}
	case 'M', 'L':
		n = s.month
	case 'd':
		n = s.day
	case 'H':
		n = hour
	case 'k':
		n = (hour+23)%24 + 1
	case 'K':
		n = hour % 12
	case 'h':
		n = (hour+11)%12 + 1
	case 'm':
		n = s.seconds / 60 % 60
	case 's':
		n = s.seconds % 60
	case 'S':
		n = s.when.Nanosecond() / 1e6
	case 'n':
		n = s.when.Nanosecond()
	case 'A':
		n = s.seconds*1000 + s.when.Nanosecond()/1e6
	case 'N':
		return int64(s.seconds)*1e9 + int64(s.when.Nanosecond())
	default:
		n = p.calendarNumber(letter, s)
	}
	return int64(n)
}

func (p *Pattern) calendarNumber(letter byte, s *shown) int {
	// A week runs from Sunday, and belongs to the year of its Saturday.
	saturday := s.days + int64(6-Weekday(s.days))
	switch letter {
	case 'Y':
		year, _, _ := Civil(saturday)
		return year
	case 'w':
		return (YearDay(saturday)-1)/7 + 1
	case 'W':
		return (s.day+5-Weekday(s.days))/7 + 1
	case 'F':
		if p.dialect == Legacy {
			return (s.day-1)/7 + 1
		}
		return (s.day-1)%7 + 1
	case 'D':
		return YearDay(s.days)
	case 'Q', 'q':
		return (s.month + 2) / 3
	default:
		return Weekday(s.days) + 1
	}
}

func (p *Pattern) appendZone(buf []byte, it *item, s *shown) []byte {
	letter, width := it.letter, it.width
	switch {
	case letter == 'V':
		return append(buf, s.when.Location().String()...)
	case letter == 'z':
		name, _ := s.when.Zone()
		return append(buf, name...)
	case letter == 'Z' && (p.dialect == Legacy || width <= 3):
		letter, width = 'x', 2
	case letter == 'Z' && width == 5:
		letter = 'X'
	case letter == 'Z' || letter == 'O':
		if buf = append(buf, "GMT"...); s.offset == 0 {
			return buf
		}
	}
	if letter == 'X' && s.offset == 0 {
		return append(buf, 'Z')
	}
	buf, size := appendSign(buf, int64(s.offset/60))
	hours, minutes, isGMT := int64(size/60), int(size%60), letter == 'Z' || letter == 'O'
	if isGMT && width == 1 {
		buf = appendPadded(buf, hours, 1)
	} else {
		buf = appendPadded(buf, hours, 2)
	}
	if width == 1 && (minutes == 0 || p.dialect == Legacy) {
		return buf
	}
	if isGMT || width == 3 || width == 5 {
		buf = append(buf, ':')
	}
	return appendPair(buf, minutes)
}
