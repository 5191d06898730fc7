package fn

import (
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func calendarFunctions() []*Scalar {
	const stamp = "(TIMESTAMP '2024-02-29 13:45:30')"
	shorthand := func(name, field, doc, want string) *Scalar {
		return function(name+"(time)", doc, Example{name + stamp, want}, bindExtract(field))
	}
	return []*Scalar{
		function("EXTRACT(field FROM time)",
			"Gives a field of a time or an interval: a unit from MILLENNIUM to NANOSECOND, or DOW, ISODOW, DOY, ISOYEAR or EPOCH.",
			Example{"EXTRACT(DOY FROM DATE '2024-02-29')", "60"},
			func(c *Call) (Binding, error) { return bindExtract(c.symbol(0))(c) }),
		shorthand("YEAR", "YEAR", "Gives the year.", "2024"),
		shorthand("QUARTER", "QUARTER", "Gives the quarter, from 1 to 4.", "1"),
		shorthand("MONTH", "MONTH", "Gives the month, from 1 to 12.", "2"),
		shorthand("WEEK", "WEEK", "Gives the ISO week, from 1 to 53.", "9"),
		shorthand("DAYOFYEAR", "DOY", "Gives the day of the year, from 1 to 366.", "60"),
		shorthand("DAYOFMONTH", "DAY", "Gives the day of the month, from 1 to 31.", "29"),
		shorthand("DAYOFWEEK", "DOW", "Gives the day of the week, from 1 for Sunday to 7.", "5"),
		shorthand("HOUR", "HOUR", "Gives the hour, from 0 to 23.", "13"),
		shorthand("MINUTE", "MINUTE", "Gives the minute, from 0 to 59.", "45"),
		shorthand("SECOND", "SECOND", "Gives the second, from 0 to 59.", "30"),
	}
}

func bindExtract(name string) binder {
	return takes(oneOf(aMoment, anInterval)).gives(types.BigInt).with(func(c *Call, b *Binding) error {
		t := b.Params[0]
		line, ofDate, ofClock, ofInterval := timeline{t, c.Zone}, dateField(name), clockField(name), intervalPart(name, t)
		switch {
		case ofInterval != nil:
			b.NewKernel = eachRow(func(r *row) { r.setInt(ofInterval(r.int(0))) })
		case ofDate != nil && t.Kind == types.KindDate:
			b.NewKernel = eachRow(func(r *row) { r.setInt(int64(ofDate(r.int(0)))) })
		case ofDate != nil && t.IsTimestamp():
			b.NewKernel = eachRow(func(r *row) {
				r.setInt(int64(ofDate(datetime.FloorDiv(line.wall(r.int(0)).Unix(), datetime.SecondsPerDay))))
			})
		case ofClock != nil && isMoment(t):
			b.NewKernel = eachRow(func(r *row) { r.setInt(ofClock(line.wall(r.int(0)))) })
		default:
			return diag.Errorf(c.Span, diag.Type, "%s has no field %s", t, name)
		}
		return nil
	})
}

// dateField returns how to compute a field from the days since 1970, or nil.
func dateField(name string) func(days int64) int {
	ofCivil := func(pick func(year, month, day int) int) func(int64) int {
		return func(days int64) int { return pick(datetime.Civil(days)) }
	}
	switch name {
	case "MILLENNIUM":
		return ofCivil(func(year, _, _ int) int { return (year + 999) / 1000 })
	case "CENTURY":
		return ofCivil(func(year, _, _ int) int { return (year + 99) / 100 })
	case "DECADE":
		return ofCivil(func(year, _, _ int) int { return year / 10 })
	case "YEAR":
		return ofCivil(func(year, _, _ int) int { return year })
	case "QUARTER":
		return ofCivil(func(_, month, _ int) int { return (month + 2) / 3 })
	case "MONTH":
		return ofCivil(func(_, month, _ int) int { return month })
	case "DAY":
		return ofCivil(func(_, _, day int) int { return day })
	case "ISOYEAR":
		return func(days int64) int { year, _ := datetime.ISOWeek(days); return year }
	case "WEEK":
		return func(days int64) int { _, week := datetime.ISOWeek(days); return week }
	case "DOY", "DAYOFYEAR":
		return datetime.YearDay
	case "DOW", "DAYOFWEEK":
		return func(days int64) int { return datetime.Weekday(days) + 1 }
	case "ISODOW":
		return func(days int64) int { return datetime.Weekday(days-1) + 1 }
	}
	return nil
}

// clockField returns how to compute a field that a TIME has too, or nil.
func clockField(name string) func(wall time.Time) int64 {
	switch name {
	case "EPOCH":
		return time.Time.Unix
	case "HOUR":
		return func(wall time.Time) int64 { return datetime.FloorMod(wall.Unix(), datetime.SecondsPerDay) / 3600 }
	case "MINUTE":
		return func(wall time.Time) int64 { return datetime.FloorMod(wall.Unix(), 3600) / 60 }
	case "SECOND":
		return func(wall time.Time) int64 { return datetime.FloorMod(wall.Unix(), 60) }
	case "MILLISECOND", "MICROSECOND", "NANOSECOND":
		u, _ := unitNamed(name)
		return func(wall time.Time) int64 { return int64(wall.Nanosecond()) / u.nanos }
	}
	return nil
}

// intervalPart returns how to compute a field of an interval of type t, or nil.
func intervalPart(name string, t types.Type) func(stored int64) int64 {
	u, isUnit := unitNamed(name)
	inMonths := t.Kind == types.KindIntervalMonths
	switch {
	case name == "EPOCH" && t.Kind == types.KindIntervalMillis:
		return func(millis int64) int64 { return millis / datetime.MillisPerSecond }
	case !t.IsInterval() || !isUnit || inMonths != (u.months > 0) || name == "WEEK":
		return nil
	case name == "QUARTER":
		return func(months int64) int64 { return (months%12-1)/3 + 1 }
	case name == "MONTH":
		return func(months int64) int64 { return months % 12 }
	case u.isWholeDays():
		return func(stored int64) int64 { return stored / u.count() }
	case name == "HOUR":
		return func(millis int64) int64 { return millis / u.count() % 24 }
	case u.nanos >= 1e9:
		return func(millis int64) int64 { return millis / u.count() % 60 }
	default:
		return func(millis int64) int64 { return millis % datetime.MillisPerSecond * nanosPerMilli / u.nanos }
	}
}
