package render

import (
	"slices"
	"time"

	"github.com/runnel/runnel/internal/insight"
)

// Timeline draws event time, upward, against the order of arrival.
type Timeline struct{ *insight.Timeline }

func seconds(millis int64) float64 { return float64(millis) / 1000 }

// axes leave out a few times that lie so far from the rest that those would be one line.
func (t Timeline) axes(xTicks, yTicks int) (x, y axis) {
	const farOff = 5
	times := make([]int64, len(t.Points))
	for i, p := range t.Points {
		times[i] = p.Time
	}
	slices.Sort(times)
	few := max(len(times)/20, 1)
	if len(times) > 4*few {
		low, high := times[few], times[len(times)-1-few]
		reach := farOff * (high - low + 1000)
		times = slices.DeleteFunc(times, func(at int64) bool { return at < low-reach || at > high+reach })
	}
	low, high := times[0], times[len(times)-1]
	if len(t.Watermarks) > 0 && low-t.Watermarks[0].Time <= high-low {
		low = min(low, t.Watermarks[0].Time)
	}
	for _, w := range t.Windows {
		if w.End > times[0] && w.Start <= times[len(times)-1] && w.End-w.Start <= farOff*(times[len(times)-1]-times[0]+1000) {
			low, high = min(low, w.Start), max(high, w.End)
		}
	}
	x = numberAxis(0, float64(len(t.Points)+1), xTicks)
	x.high = float64(len(t.Points) + 1)
	x.ticks = slices.DeleteFunc(x.ticks, func(at tick) bool { return at.value >= x.high || at.value != float64(int(at.value)) })
	return x, timeAxis(seconds(low), seconds(high), yTicks, time.UTC)
}

// opened returns when a window got its first row.
func (t Timeline) opened(w insight.Window) int {
	return 1 + max(slices.IndexFunc(t.Points, func(p insight.Point) bool { return w.Start <= p.Time && p.Time < w.End }), 0)
}

// closed returns when a window last fired, or else the end of the timeline.
func (t Timeline) closed(w insight.Window) int {
	if len(w.Firings) == 0 {
		return len(t.Points) + 1
	}
	return w.Firings[len(w.Firings)-1]
}

// behind counts the rows that came when the watermark had reached their time.
func (t Timeline) behind() (rows int64) {
	marks := t.Watermarks
	for before, p := range t.Points {
		for len(marks) > 1 && marks[1].Arrival <= before {
			marks = marks[1:]
		}
		if len(marks) > 0 && marks[0].Arrival <= before && p.Time <= marks[0].Time {
			rows++
		}
	}
	return rows
}

func (t Timeline) footer() Footer {
	var late, fired, beyond int64
	_, y := t.axes(1, 1)
	for _, p := range t.Points {
		if p.Late {
			late++
		}
		if at := y.place(seconds(p.Time)); at < 0 || at > 1 {
			beyond++
		}
	}
	for _, w := range t.Windows {
		fired += min(int64(len(w.Firings)), 1)
	}
	footer := Footer{Count(int64(len(t.Points)), "row"), Number(t.behind()) + " behind the watermark", Number(late) + " late"}
	if len(t.Windows) > 0 {
		footer = append(footer, Number(fired)+" of "+Count(int64(len(t.Windows)), "window")+" fired")
	}
	if !t.Ended {
		footer[0] = "the first " + footer[0]
	}
	if beyond > 0 {
		footer = append(footer, Count(beyond, "row")+" far beyond the chart, drawn at its edge")
	}
	return footer
}
