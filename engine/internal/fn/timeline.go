package fn

import (
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// timeline converts between the stored values of a date, time or timestamp type
// and what a wall clock shows, which is held as a time in UTC.
type timeline struct {
	t    types.Type
	zone *time.Location
}

// isShort reports whether the type ends within four-digit years.
func (l *timeline) isShort() bool { return l.t.IsTimestamp() && l.t.TicksPerSecond() == 1e9 }

func (l *timeline) wall(stored int64) time.Time {
	switch l.t.Kind {
	case types.KindDate:
		return time.Unix(stored*datetime.SecondsPerDay, 0).UTC()
	case types.KindTime:
		return time.UnixMilli(stored).UTC()
	case types.KindTimestampLTZ:
		return datetime.Wall(datetime.ToTime(l.t, stored), l.zone)
	default:
		return datetime.ToTime(l.t, stored)
	}
}

// store keeps the parts of wall that the type has, or reports that it is out of reach.
func (l *timeline) store(wall time.Time) (int64, bool) {
	switch l.t.Kind {
	case types.KindDate:
		return datetime.FloorDiv(wall.Unix(), datetime.SecondsPerDay), true
	case types.KindTime:
		millis := datetime.FloorMod(wall.UnixMilli(), datetime.MillisPerDay)
		return millis - millis%[...]int64{1000, 100, 10, 1}[min(l.t.Precision, 3)], true
	case types.KindTimestampLTZ:
		return datetime.FromTime(l.t, datetime.InZone(wall, l.zone))
	default:
		return datetime.FromTime(l.t, wall)
	}
}

// set makes wall the result of r, or fails if it is out of reach.
func (l *timeline) set(r *row, wall time.Time) {
	stored, ok := l.store(wall)
	if r.setInt(stored); !ok {
		r.err = outOfReach(wall, l.t)
	}
}

// parse reads a value as CAST does.
func (l *timeline) parse(s string) (int64, bool) {
	switch l.t.Kind {
	case types.KindDate:
		return datetime.ParseDate(s)
	case types.KindTime:
		millis, ok := datetime.ParseTime(s)
		stored, _ := l.store(time.UnixMilli(millis))
		return stored, ok
	default:
		wall, ok := datetime.ParseTimestamp(s)
		stored, fits := l.store(wall)
		return stored, ok && fits
	}
}

func outOfReach(wall time.Time, t types.Type) error {
	err := failure("%s is out of the range of %s", wall.Format(time.DateTime), t)
	if t.TicksPerSecond() == 1e9 {
		return err.Hintf("with more than 6 fractional digits it reaches from 1678 to 2261; CAST it to TIMESTAMP(6)")
	}
	return err.Hintf("check the unit of what is added")
}

// unit is a length of time: either months or nanoseconds.
type unit struct{ months, nanos int64 }

const (
	nanosPerMilli = int64(time.Millisecond)
	nanosPerDay   = int64(24 * time.Hour)
)

func unitNamed(name string) (unit, bool) {
	for _, known := range [...]struct {
		name string
		unit
	}{
		{"MILLENNIUM", unit{months: 12000}}, {"CENTURY", unit{months: 1200}}, {"DECADE", unit{months: 120}},
		{"YEAR", unit{months: 12}}, {"QUARTER", unit{months: 3}}, {"MONTH", unit{months: 1}},
		{"WEEK", unit{nanos: 7 * nanosPerDay}}, {"DAY", unit{nanos: nanosPerDay}},
		{"HOUR", unit{nanos: int64(time.Hour)}}, {"MINUTE", unit{nanos: int64(time.Minute)}},
		{"SECOND", unit{nanos: 1e9}}, {"MILLISECOND", unit{nanos: 1e6}},
		{"MICROSECOND", unit{nanos: 1e3}}, {"NANOSECOND", unit{nanos: 1}},
	} {
		if known.name == name {
			return known.unit, true
		}
	}
	return unit{}, false
}

// count returns the unit as an interval stores it: in months or milliseconds.
func (u unit) count() int64 { return u.months + u.nanos/nanosPerMilli }

func (u unit) isWholeDays() bool { return u.nanos%nanosPerDay == 0 }

// unitAt returns the unit that the keyword at position k names.
func (c *Call) unitAt(k int) (unit, error) {
	u, ok := unitNamed(c.symbol(k))
	if !ok {
		return u, diag.Errorf(c.Span, diag.Invalid, "%s needs a unit of time, such as DAY or HOUR", c.Name)
	}
	return u, nil
}
