// Package datetime computes with, reads and writes the stored forms of dates,
// times and timestamps, in the proleptic Gregorian calendar.
package datetime

// Lengths of time.
const (
	MillisPerSecond = 1000
	MillisPerMinute = 60 * MillisPerSecond
	MillisPerHour   = 60 * MillisPerMinute
	MillisPerDay    = 24 * MillisPerHour
	SecondsPerDay   = MillisPerDay / MillisPerSecond
)

// The calendar repeats in eras of 400 years. Years are counted here from March,
// which puts the leap day last.
const (
	daysPerEra     = 146097
	daysBefore1970 = 719468 // since 0000-03-01
)

// FloorDiv divides by a positive unit, rounding toward minus infinity.
func FloorDiv(n, unit int64) int64 { return n/unit + (n%unit)>>63 }

// FloorMod returns the remainder of FloorDiv, which is never negative.
func FloorMod(n, unit int64) int64 {
	rest := n % unit
	return rest + unit&(rest>>63)
}

// Days returns the days since 1970 of a date. The month must be from 1 to 12.
func Days(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	era := FloorDiv(int64(year), 400)
	y := int64(year) - era*400
	return era*daysPerEra + y*365 + y/4 - y/100 + int64((153*(month-3)+2)/5+day-1) - daysBefore1970
}

// Civil returns the date that lies some days after 1970-01-01.
func Civil(days int64) (year, month, day int) {
	era := FloorDiv(days+daysBefore1970, daysPerEra)
	d := uint32(days + daysBefore1970 - era*daysPerEra)
	y := (d - d/1460 + d/36524 - d/146096) / 365
	d -= 365*y + y/4 - y/100
	m := (5*d + 2) / 153
	year, month, day = int(era)*400+int(y), int(m)+3, int(d-(153*m+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	default:
		return 28
	}
}

// IsDate reports whether the calendar has such a day.
func IsDate(year, month, day int) bool {
	return 1 <= month && month <= 12 && 1 <= day && day <= DaysIn(year, month)
}

// Weekday returns 0 for a Sunday, up to 6 for a Saturday.
func Weekday(days int64) int { return int(FloorMod(days+4, 7)) }

// YearDay returns 1 for the first of January, up to 366.
func YearDay(days int64) int {
	year, _, _ := Civil(days)
	return int(days-Days(year, 1, 1)) + 1
}

// ISOWeek returns the ISO 8601 week of a date, and the year that owns the week.
func ISOWeek(days int64) (year, week int) {
	thursday := days - FloorMod(days+3, 7) + 3
	year, _, _ = Civil(thursday)
	return year, int(thursday-Days(year, 1, 1))/7 + 1
}

// AddMonths moves a date by whole months, stopping at the end of a shorter one.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	months += int64(year)*12 + int64(month-1)
	year, month = int(FloorDiv(months, 12)), int(FloorMod(months, 12))+1
	return Days(year, month, min(day, DaysIn(year, month)))
}
