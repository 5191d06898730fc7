package datetime

import (
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone database
)

// LoadZone returns the zone with a name such as Europe/Paris, UTC, GMT-08:00 or
// +05:30.
func LoadZone(name string) (*time.Location, bool) {
	offset := strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")
	if seconds, rest, ok := CutOffset(offset); ok && rest == "" {
		if seconds == 0 {
			return time.UTC, true
		}
		return time.FixedZone(name, int(seconds)), true
	}
	switch name {
	case "", "Local": // Go's own names
		return nil, false
	case "PST": // Java's short names, which follow daylight saving
		name = "America/Los_Angeles"
	case "CST":
		name = "America/Chicago"
	case "JST":
		name = "Asia/Tokyo"
	case "IST":
		name = "Asia/Kolkata"
	case "CTT":
		name = "Asia/Shanghai"
	}
	zone, err := time.LoadLocation(name)
	return zone, err == nil
}

// CutOffset reads Z, +h, +hh, +hhmm or +hh:mm at the start of s, as seconds.
func CutOffset(s string) (seconds int64, rest string, ok bool) {
	if rest, found := strings.CutPrefix(s, "Z"); found {
		return 0, rest, true
	}
	if s == "" || s[0] != '+' && s[0] != '-' {
		return 0, s, false
	}
	r := reader{rest: s[1:]}
	hours, minutes := r.number(1, 2), 0
	if r.skip(':') || r.atDigit() {
		minutes = r.number(2, 2)
	}
	seconds = int64(hours*3600 + minutes*60)
	if s[0] == '-' {
		seconds = -seconds
	}
	return seconds, r.rest, !r.failed && hours <= 18 && minutes < 60
}
