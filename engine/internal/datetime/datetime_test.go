package datetime

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/types"
)

const trials = 20000

// randomTime returns a time in the years 1 to 9999.
func randomTime(r *rand.Rand) time.Time {
	const first, last = -62135596800, 253402300799
	return time.Unix(first+r.Int64N(last-first), r.Int64N(1e9)).UTC()
}

func zoneNamed(t *testing.T, name string) *time.Location {
	zone, ok := LoadZone(name)
	if !ok {
		t.Fatalf("no zone %s", name)
	}
	return zone
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range trials {
		when := randomTime(r)
		days := FloorDiv(when.Unix(), SecondsPerDay)
		year, month, day := Civil(days)
		isoYear, isoWeek := ISOWeek(days)
		wantYear, wantWeek := when.ISOWeek()
		got := [...]int{year, month, day, Weekday(days), YearDay(days), isoYear, isoWeek}
		want := [...]int{when.Year(), int(when.Month()), when.Day(), int(when.Weekday()), when.YearDay(), wantYear, wantWeek}
		if got != want || Days(year, month, day) != days {
			t.Fatalf("%v has fields %v, want %v", when, got, want)
		}
		months := r.IntN(200) - 100
		monthEnd := time.Date(year, time.Month(month+months+1), 0, 0, 0, 0, 0, time.UTC)
		if got, want := AddMonths(days, int64(months)), monthEnd.Unix()/SecondsPerDay-int64(max(monthEnd.Day()-day, 0)); got != want {
			t.Fatalf("%v plus %d months is day %d, want %d", when, months, got, want)
		}
	}
}

func TestTimestampsRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range trials {
		when, kind := randomTime(r), types.Timestamp(r.IntN(10))
		ticks, ok := FromTime(kind, when)
		if !ok {
			if kind.Precision <= 6 || 1678 <= when.Year() && when.Year() <= 2261 {
				t.Fatalf("%s cannot hold %v", kind, when)
			}
			continue
		}
		written := string(AppendTimestamp(nil, kind, ticks, nil))
		if want := when.Format(strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", kind.Precision), ".")); written != want {
			t.Fatalf("%s is written as %s, want %s", kind, written, want)
		}
		if read, ok := ParseTimestamp(written); !ok || !read.Equal(ToTime(kind, ticks)) {
			t.Fatalf("%s is read as %v", written, read)
		}
	}
}

func TestPatternsAgreeWithPackageTime(t *testing.T) {
	r, zone := rand.New(rand.NewPCG(5, 6)), zoneNamed(t, "America/St_Johns")
	for source, layout := range map[string]string{
		"yyyy-MM-dd'T'HH:mm:ss.SSSXXX":     "2006-01-02T15:04:05.000Z07:00",
		"EEE, d MMM yyyy hh:mm:ss.SSS a Z": "Mon, 2 Jan 2006 03:04:05.000 PM -0700",
		"yyyyMMddHHmmssSSS XX":             "20060102150405.000 Z0700",
	} {
		modern, _ := Compile(source, Modern)
		legacy, _ := Compile(source, Legacy)
		for range trials / 10 {
			when := time.UnixMilli(r.Int64N(4e12)).In(zone)
			want := when.Format(layout)
			if !strings.Contains(source, ".") {
				want = strings.Replace(want, ".", "", 1)
			}
			if a, b := string(modern.Append(nil, when)), string(legacy.Append(nil, when)); a != want || b != want {
				t.Fatalf("%s writes %s and %s, want %s", source, a, b, want)
			}
			if wall, ok := modern.Wall(want); !ok || !wall.Equal(Wall(when, zone)) {
				t.Fatalf("%s has the wall clock %v", want, wall)
			}
			if instant, ok := legacy.Instant(want, time.UTC); !ok || !instant.Equal(when) {
				t.Fatalf("%s is the instant %v", want, instant)
			}
		}
	}
}

func TestGapsAndOverlaps(t *testing.T) {
	for _, c := range []struct{ zone, wall, want string }{
		{"America/New_York", "2024-03-10 01:59:59", "2024-03-10 06:59:59"},
		{"America/New_York", "2024-03-10 02:30:00", "2024-03-10 07:30:00"},
		{"America/New_York", "2024-03-10 03:00:00", "2024-03-10 07:00:00"},
		{"America/New_York", "2024-11-03 01:30:00", "2024-11-03 05:30:00"},
		{"America/New_York", "2024-11-03 02:00:00", "2024-11-03 07:00:00"},
		{"Europe/Berlin", "2024-03-31 02:30:00", "2024-03-31 01:30:00"},
		{"Europe/Berlin", "2024-10-27 02:30:00", "2024-10-27 00:30:00"},
		{"GMT-08:00", "1969-12-31 12:00:00", "1969-12-31 20:00:00"},
	} {
		wall, _ := ParseTimestamp(c.wall)
		if got := time.UnixMilli(FromWall(wall.UnixMilli(), zoneNamed(t, c.zone))).UTC().Format(time.DateTime); got != c.want {
			t.Errorf("%s in %s is %s UTC, want %s", c.wall, c.zone, got, c.want)
		}
	}
}

func TestWallClocksRoundTrip(t *testing.T) {
	r, zone := rand.New(rand.NewPCG(7, 8)), zoneNamed(t, "Australia/Lord_Howe")
	for range trials {
		instant := r.Int64N(4e12) - 1e12
		wall := ToWall(instant, zone)
		if back := FromWall(wall, zone); back > instant || ToWall(back, zone) != wall {
			t.Fatalf("the instant %d comes back as %d", instant, back)
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for _, s := range []string{"", "2023-02-29", "2024-13-01", "2024-01-01 24:00:00", "2024-01-01 10:60:00", "24-01-01"} {
		if _, _, ok := CutTimestamp(s); ok {
			t.Errorf("%q is read as a timestamp", s)
		}
	}
	for _, source := range []string{"yyyy-bb", "'open", "ddd", "]", "#"} {
		if _, err := Compile(source, Modern); err == nil {
			t.Errorf("the pattern %q is accepted", source)
		}
	}
	for _, name := range []string{"", "Local", "Nowhere/City", "GMT+25"} {
		if _, ok := LoadZone(name); ok {
			t.Errorf("the zone %q is accepted", name)
		}
	}
}
