package datetime

import (
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/types"
)

// AppendDate writes a DATE as 2024-02-29.
func AppendDate(buf []byte, days int64) []byte {
	year, month, day := Civil(days)
	if 0 <= year && year <= 9999 {
		buf = appendPair(appendPair(buf, year/100), year%100)
	} else {
		buf = appendPadded(buf, int64(year), 4)
	}
	buf = appendPair(append(buf, '-'), month)
	return appendPair(append(buf, '-'), day)
}

// AppendTime writes a TIME as 13:45:30, with precision digits of its fraction.
func AppendTime(buf []byte, millis int64, precision int) []byte {
	return appendClock(buf, int(millis/MillisPerSecond), millis%MillisPerSecond*1e6, precision)
}

// AppendTimestamp writes a timestamp as 2024-02-29 13:45:30.123, with as many
// fractional digits as t has. Only a TIMESTAMP_LTZ is moved into zone.
func AppendTimestamp(buf []byte, t types.Type, ticks int64, zone *time.Location) []byte {
	when := ToTime(t, ticks)
	seconds := when.Unix()
	if t.Kind == types.KindTimestampLTZ {
		seconds += Offset(seconds, zone)
	}
	buf = append(AppendDate(buf, FloorDiv(seconds, SecondsPerDay)), ' ')
	return appendClock(buf, int(FloorMod(seconds, SecondsPerDay)), int64(when.Nanosecond()), t.Precision)
}

// AppendMonths writes an INTERVAL YEAR TO MONTH as +1-02.
func AppendMonths(buf []byte, months int64) []byte {
	buf, size := appendSign(buf, months)
	buf = strconv.AppendUint(buf, size/12, 10)
	return appendPair(append(buf, '-'), int(size%12))
}

// AppendMillis writes an INTERVAL DAY TO SECOND as +1 02:03:04.500.
func AppendMillis(buf []byte, millis int64) []byte {
	buf, size := appendSign(buf, millis)
	buf = strconv.AppendUint(buf, size/MillisPerDay, 10)
	return AppendTime(append(buf, ' '), int64(size%MillisPerDay), 3)
}

func appendSign(buf []byte, n int64) (_ []byte, size uint64) {
	if n < 0 {
		return append(buf, '-'), uint64(-n)
	}
	return append(buf, '+'), uint64(n)
}

func appendClock(buf []byte, seconds int, nanos int64, precision int) []byte {
	buf = appendPair(buf, seconds/3600)
	buf = appendPair(append(buf, ':'), seconds/60%60)
	buf = appendPair(append(buf, ':'), seconds%60)
	if precision == 0 {
		return buf
	}
	return appendFraction(append(buf, '.'), nanos, precision)
}

// appendFraction writes the first digits of a fraction of a second.
func appendFraction(buf []byte, nanos int64, digits int) []byte {
	end := len(buf) + digits
	for _, group := range [...]int{int(nanos / 1e6), int(nanos / 1e3 % 1e3), int(nanos % 1e3)} {
		if len(buf) >= end {
			break
		}
		buf = appendPair(append(buf, byte('0'+group/100)), group%100)
	}
	return buf[:end]
}

func appendPair(buf []byte, n int) []byte {
	return append(buf, byte('0'+uint(n)/10), byte('0'+uint(n)%10))
}

func appendPadded(buf []byte, n int64, width int) []byte {
	if width == 2 && uint64(n) < 100 {
		return appendPair(buf, int(n))
	}
	if n < 0 {
		buf, n = append(buf, '-'), -n
	}
	for rest := n / 10; rest > 0; rest /= 10 {
		width--
	}
	for ; width > 1; width-- {
		buf = append(buf, '0')
	}
	return strconv.AppendInt(buf, n, 10)
}
