package field

import (
	"encoding/binary"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
)

// This file reads the plainest spelling of each type, a word at a time. It may
// refuse any text: the general parsers then decide.

const (
	zeros    = 0x3030303030303030
	highBits = 0x8080808080808080

	// nanosecondReach is the days on either side of 1970 that nanoseconds can count.
	nanosecondReach = 106_000
)

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// eightDigits reads the first length bytes of word, from 1 to 8, as digits.
func eightDigits(word uint64, length uint32) (uint64, bool) {
	word = (word ^ zeros) << ((64 - 8*length) & 63)
	ok := (word|(word+0x7676767676767676))&highBits == 0
	word = word * 2561 >> 8 & 0x00ff00ff00ff00ff
	word = word * 6553601 >> 16 & 0x0000ffff0000ffff
	return word * 42949672960001 >> 32, ok
}

// plainInteger reads up to 18 digits with no leading zero, and perhaps a minus.
func plainInteger(text []byte) (int64, bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 18 || cap(text) < 8 || text[0] == '0' && len(text) > 1 {
		return 0, false
	}
	head := (len(text)-1)%8 + 1
	n, ok := eightDigits(binary.LittleEndian.Uint64(text[:8]), uint32(head))
	for text = text[head:]; ok && len(text) >= 8; text = text[8:] {
		var low uint64
		low, ok = eightDigits(binary.LittleEndian.Uint64(text), 8)
		n = n*1e8 + low
	}
	if negative {
		return -int64(n), ok
	}
	return int64(n), ok
}

// plainDecimal reads up to 15 digits with no leading zero, and perhaps a minus
// and a point. The value is digits / 10^scale.
func plainDecimal(s string) (digits int64, scale int, negative, ok bool) {
	if negative = s != "" && s[0] == '-'; negative {
		s = s[1:]
	}
	if s == "" || len(s) > 15 || s[0] == '.' || s[0] == '0' && len(s) > 1 && s[1] != '.' {
		return 0, 0, false, false
	}
	for i := range len(s) {
		if digit := s[i] - '0'; digit <= 9 {
			digits = digits*10 + int64(digit)
		} else if s[i] != '.' || scale > 0 || i == len(s)-1 {
			return 0, 0, false, false
		} else {
			scale = len(s) - i - 1
		}
	}
	return digits, scale, negative, true
}

// plainDouble is exact: it divides two numbers that a double holds exactly.
func plainDouble(s string) (float64, bool) {
	digits, scale, negative, ok := plainDecimal(s)
	f := float64(digits) / float64(powersOfTen[scale])
	if negative {
		f = -f
	}
	return f, ok
}

// stampReader reads timestamps such as 2024-01-31 13:45:00.123. It remembers the
// last date, which most neighbours share.
type stampReader struct {
	separator, otherSeparator byte
	zulu                      bool // the text ends with Z
	precision, tickDigits     int

	yearMonth uint64
	day       uint16
	midnight  int64 // of that date, in seconds
}

func newStampReader(c Column) stampReader {
	r := stampReader{
		separator:  c.Spelling.Rules.dateTimeSeparator(),
		zulu:       c.Type.Kind == types.KindTimestampLTZ,
		precision:  c.Type.Precision,
		tickDigits: max(3, (c.Type.Precision+2)/3*3),
		yearMonth:  binary.LittleEndian.Uint64([]byte("1970-01-")),
		day:        binary.LittleEndian.Uint16([]byte("01")),
	}
	if r.otherSeparator = r.separator; c.Spelling.Rules >= Guessed {
		r.otherSeparator = 'T'
	}
	if c.Spelling.Dates.pattern != "" {
		r.separator, r.otherSeparator = 0, 0 // the pattern may put the day before the month
	}
	return r
}

func (r *stampReader) read(text []byte) (ticks int64, ok bool) {
	if r.zulu {
		if len(text) == 0 || text[len(text)-1] != 'Z' {
			return 0, false
		}
		text = text[:len(text)-1]
	}
	if len(text) < 19 || text[10] != r.separator && text[10] != r.otherSeparator {
		return 0, false
	}
	sameDate := binary.LittleEndian.Uint64(text) == r.yearMonth && binary.LittleEndian.Uint16(text[8:]) == r.day
	if !sameDate && !r.moveTo(text[:10]) {
		return 0, false
	}
	// After the XOR a digit is its value and a colon is zero. The addition
	// overflows a byte that is above its limit in 29:59:59.
	clock := binary.LittleEndian.Uint64(text[11:]) ^ 0x30303a30303a3030
	if (clock|(clock+0x767a7f767a7f767d))&highBits != 0 {
		return 0, false
	}
	pairs := clock*10 + clock>>8
	hour, minute, second := int64(pairs&0xff), int64(pairs>>24&0xff), int64(pairs>>48&0xff)
	ticks = (r.midnight + hour*3600 + minute*60 + second) * powersOfTen[r.tickDigits]
	if len(text) == 19 {
		return ticks, hour < 24
	}
	digits := len(text) - 20
	if text[19] != '.' || digits < 1 || digits > min(r.precision, 8) {
		return 0, false
	}
	last := binary.LittleEndian.Uint64(text[len(text)-8:])
	fraction, ok := eightDigits(last>>((64-8*digits)&63), uint32(digits))
	return ticks + int64(fraction)*powersOfTen[r.tickDigits-digits], ok && hour < 24
}

func (r *stampReader) moveTo(date []byte) bool {
	days, ok := plainDate(View(date))
	if !ok || r.tickDigits == 9 && (days < -nanosecondReach || days > nanosecondReach) {
		return false
	}
	r.yearMonth, r.day = binary.LittleEndian.Uint64(date), binary.LittleEndian.Uint16(date[8:])
	r.midnight = days * datetime.SecondsPerDay
	return true
}

// plainDate reads a date such as 2024-01-31.
func plainDate(s string) (days int64, ok bool) {
	year, month, day, ok := plainCivil(s)
	if !ok || !datetime.IsDate(year, month, day) {
		return 0, false
	}
	return datetime.Days(year, month, day), true
}

func plainCivil(s string) (year, month, day int, ok bool) {
	if len(s) != 10 || s[4] != '-' || s[7] != '-' {
		return 0, 0, 0, false
	}
	century, year, month, day := twoDigits(s), twoDigits(s[2:]), twoDigits(s[5:]), twoDigits(s[8:])
	return century*100 + year, month, day, century|year|month|day >= 0
}

// twoDigits reads the start of s, or returns -1.
func twoDigits(s string) int {
	if tens, ones := s[0]-'0', s[1]-'0'; tens <= 9 && ones <= 9 {
		return int(tens*10 + ones)
	}
	return -1
}
