package datetime

import (
	"math"
	"time"

	"github.com/runnel/runnel/engine/internal/types"
)

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// ToTime returns a timestamp of type t as a time in UTC.
func ToTime(t types.Type, ticks int64) time.Time {
	switch t.TicksPerSecond() {
	case 1e3:
		return time.UnixMilli(ticks).UTC()
	case 1e6:
		return time.UnixMicro(ticks).UTC()
	default:
		return time.Unix(0, ticks).UTC()
	}
}

// FromTime returns the instant when as a timestamp of type t, without the digits
// beyond t's precision. It reports false if t cannot reach that far.
func FromTime(t types.Type, when time.Time) (int64, bool) {
	seconds, nanos := when.Unix(), int64(when.Nanosecond())
	if t.Precision%3 != 0 || t.Precision == 0 {
		nanos -= nanos % powersOfTen[9-t.Precision]
	}
	switch t.TicksPerSecond() {
	case 1e3:
		return seconds*1e3 + nanos/1e6, within(seconds, math.MaxInt64/1_000)
	case 1e6:
		return seconds*1e6 + nanos/1e3, within(seconds, math.MaxInt64/1_000_000)
	default:
		return seconds*1e9 + nanos, within(seconds, math.MaxInt64/1_000_000_000)
	}
}

func within(n, limit int64) bool { return -limit <= n && n < limit }

// Offset returns the seconds by which zone is ahead of UTC at an instant. A nil
// zone is UTC, here and in the functions below.
func Offset(epochSeconds int64, zone *time.Location) int64 {
	if zone == nil || zone == time.UTC {
		return 0
	}
	_, offset := time.Unix(epochSeconds, 0).In(zone).Zone()
	return int64(offset)
}

// wallOffset returns the offset with which java.time reads a wall clock. A time
// that a change of the clocks skips or repeats has the offset before the change.
func wallOffset(wallSeconds int64, zone *time.Location) int64 {
	before, after := Offset(wallSeconds-SecondsPerDay, zone), Offset(wallSeconds+SecondsPerDay, zone)
	if before != after && Offset(wallSeconds-before, zone) != before && Offset(wallSeconds-after, zone) == after {
		return after
	}
	return before
}

// ToWall returns what a clock in zone shows at an instant.
func ToWall(epochMillis int64, zone *time.Location) int64 {
	return epochMillis + Offset(FloorDiv(epochMillis, MillisPerSecond), zone)*MillisPerSecond
}

// FromWall returns the instant at which a clock in zone shows wallMillis: the
// earlier of two, or for a skipped time, as much later as the gap is long.
func FromWall(wallMillis int64, zone *time.Location) int64 {
	return wallMillis - wallOffset(FloorDiv(wallMillis, MillisPerSecond), zone)*MillisPerSecond
}

// InZone returns the instant at which a clock in zone shows wall, which is given
// in UTC. It follows the rules of FromWall.
func InZone(wall time.Time, zone *time.Location) time.Time {
	return wall.Add(-time.Duration(wallOffset(wall.Unix(), zone)) * time.Second)
}

// Wall returns, in UTC, what a clock in zone shows at an instant.
func Wall(instant time.Time, zone *time.Location) time.Time {
	return instant.UTC().Add(time.Duration(Offset(instant.Unix(), zone)) * time.Second)
}
