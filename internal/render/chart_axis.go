package render

import (
	"math"
	"slices"
	"strconv"
	"time"
)

// axis maps values to fractions of a length, and names some of them.
type axis struct {
	low, high float64
	ticks     []tick
}

type tick struct {
	value float64
	label string
}

// place returns where a value lies, from 0 to 1. Halving avoids overflow.
func (a axis) place(value float64) float64 { return (value/2 - a.low/2) / (a.high/2 - a.low/2) }

// roundStep returns the least of 1, 2 and 5 times a power of ten that is at
// least rough.
func roundStep(rough float64) float64 {
	if rough <= 0 {
		return 1
	}
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= rough {
			return factor * power
		}
	}
	return 10 * power
}

// shortNumber writes a multiple of step without the noise of rounding.
func shortNumber(value, step float64) string {
	if math.Abs(value) >= 1e15 || step < 1e-6 {
		return strconv.FormatFloat(value, 'g', 6, 64)
	}
	return strconv.FormatFloat(value+0, 'f', max(0, -int(math.Floor(math.Log10(step)+1e-9))), 64)
}

func (c *Chart) extent(of func(point) float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, s := range c.series {
		for _, p := range s.points {
			low, high = min(low, of(p)), max(high, of(p))
		}
	}
	return low, high
}

// yAxis has about n ticks. That of bars starts at zero, or lengths would lie.
func (c *Chart) yAxis(n int) axis {
	low, high := c.extent(func(p point) float64 { return p.y })
	if c.hasBars() {
		low, high = min(low, 0), max(high, 0)
	}
	return numberAxis(low, high, n)
}

func (c *Chart) xAxis(n int) axis {
	low, high := c.extent(func(p point) float64 { return p.x })
	switch {
	case c.labels != nil:
		a := axis{low: -0.5, high: float64(len(c.labels)) - 0.5}
		for i := 0; i < len(c.labels); i += (len(c.labels) + n - 1) / n {
			a.ticks = append(a.ticks, tick{float64(i), c.labels[i]})
		}
		return a
	case c.zone != nil:
		return timeAxis(low, high, n, c.zone)
	default:
		return numberAxis(low, high, n)
	}
}

func numberAxis(low, high float64, n int) axis {
	if margin := max(math.Abs(low)*1e-9, 1e-300); high-low < margin {
		low, high = low-max(1, margin), high+max(1, margin)
	}
	a := roundAxis(low, high, n)
	// A round end is worth little if much of the picture stays empty for it.
	const mostEmpty = 0.1
	slack := (high/2 - low/2) * 2 * mostEmpty
	if a.high-high <= slack && low-a.low <= slack {
		return a
	}
	a = roundAxis(low, high, n+n/2)
	if low-a.low > slack {
		a.low = low - slack/4
	}
	if a.high-high > slack {
		a.high = high + slack/4
	}
	a.ticks = slices.DeleteFunc(a.ticks, func(t tick) bool { return t.value < a.low || t.value > a.high })
	return a
}

// roundAxis starts and ends at a tick.
func roundAxis(low, high float64, n int) axis {
	step := min(roundStep(high/float64(n)-low/float64(n)), 1e308)
	first, last := math.Floor(low/step), math.Ceil(high/step)
	a := axis{low: max(first*step, -math.MaxFloat64), high: min(last*step, math.MaxFloat64)}
	for i := range int(last-first) + 1 {
		if value := (first + float64(i)) * step; !math.IsInf(value, 0) {
			a.ticks = append(a.ticks, tick{value, shortNumber(value, step)})
		}
	}
	return a
}

// timeAxis puts at most n ticks on round times of the zone's clock.
func timeAxis(low, high float64, n int, zone *time.Location) axis {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	if high == low {
		low, high = low-1, high+1
	}
	a, rough := axis{low: low, high: high}, (high-low)/float64(n)
	start := time.Unix(int64(low), 0).In(zone)
	if rough <= 0.5 {
		step := max(roundStep(rough), 0.001)
		first, millis := int64(math.Floor(low/step)), int64(math.Round(step*1000))
		a.addTimes("15:04:05.000", func(i int) time.Time { return time.UnixMilli((first + int64(i)) * millis).In(zone) })
		return a
	}
	if rough > 14*day {
		months := int(math.Ceil(rough / (28 * day)))
		for _, round := range []int{1, 2, 3, 6, 12 * int(roundStep(rough/(365*day)))} {
			if months = round; float64(round)*31*day >= rough {
				break
			}
		}
		a.addTimes("2006-01", func(i int) time.Time { return time.Date(start.Year(), time.Month(1+i*months), 1, 0, 0, 0, 0, zone) })
		return a
	}
	var step int
	for _, step = range []int{
		1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 4 * day, 7 * day, 14 * day,
	} {
		if float64(step) >= rough {
			break
		}
	}
	layout := time.TimeOnly
	if step >= day {
		layout = time.DateOnly
	} else if high-low >= day {
		layout = "01-02 15:04"
	}
	first := (start.Hour()*hour + start.Minute()*minute + start.Second()) / step * step
	a.addTimes(layout, func(i int) time.Time {
		return time.Date(start.Year(), start.Month(), start.Day(), 0, 0, first+i*step, 0, zone)
	})
	return a
}

func (a *axis) addTimes(layout string, nth func(int) time.Time) {
	for i := 0; secondsOf(nth(i)) <= a.high; i++ {
		if value := secondsOf(nth(i)); value >= a.low {
			a.ticks = append(a.ticks, tick{value, nth(i).Format(layout)})
		}
	}
}

// secondsOf returns a time's place on an axis.
func secondsOf(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }
