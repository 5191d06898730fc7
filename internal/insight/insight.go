// Package insight is what runnel has seen of a running stream, as plain data, from
// which the session draws its explanations.
package insight

import (
	"context"
	"strconv"
	"time"

	"github.com/runnel/runnel/internal/diagram"
)

// Subject is a stream, a data set or a table. Each method runs its steps, and
// writes to no sink. An end of ctx stops the run, and is no error.
type Subject interface {
	Why(ctx context.Context) (*Report, error)
	// Timeline follows at most so many rows.
	Timeline(ctx context.Context, rows int) (*Timeline, error)
	// Step returns a stepper before the first row. It lasts until ctx ends.
	Step(ctx context.Context) (Stepper, error)
}

// NoRowsYet starts the note in which an endless job says why it has given none.
const NoRowsYet = "No rows yet: "

// ResumedFrom starts the note in which a job names the checkpoint that it has started from.
const ResumedFrom = "resumed from "

// Report accounts for the rows of a run.
type Report struct {
	// Findings name the likely causes of missing rows, the likeliest first.
	Findings []string
	// Plan has the properties "in" and "out" on each node. Its remarks count the
	// other rows by their fate, and those named "sample" show some.
	Plan *diagram.Plan
	// Ended is false if the run was stopped before its input ended.
	Ended   bool
	Elapsed time.Duration
}

// Timeline sets event time against the order of arrival. Its times are milliseconds
// on the wall clock, as if that were in UTC.
type Timeline struct {
	// Points are in the order of their arrival, which counts from 1.
	Points []Point
	// Origins names the files and partitions that the points come from.
	Origins []string
	// Watermarks lists each time that the job's watermark rose.
	Watermarks []Moment
	Windows    []Window
	Ended      bool
}

// Point is a row with an event time.
type Point struct {
	Time   int64
	Origin int
	Late   bool
}

// Moment is a time that was reached once so many rows had arrived.
type Moment struct {
	Arrival int
	Time    int64
}

// Window is a span of event time that has held rows.
type Window struct {
	Start, End int64
	// Firings lists after how many rows it gave results. One beyond the last row
	// stands for the end of the input.
	Firings []int
}

// Calendar spells times briefly: it leaves out the date of the first that it spells.
type Calendar struct{ day string }

// Spell writes milliseconds on the wall clock.
func (c *Calendar) Spell(millis int64) string {
	t, layout := time.UnixMilli(millis).UTC(), time.TimeOnly
	if millis%1000 != 0 {
		layout += ".000"
	}
	if day := t.Format(time.DateOnly); c.day == "" {
		c.day = day
	} else if day != c.day {
		return day + " " + t.Format(layout)
	}
	return t.Format(layout)
}

// Day returns the date that it leaves out, or "".
func (c *Calendar) Day() string { return c.day }

// Number writes a count in groups of three digits.
func Number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Shorten cuts text to at most limit characters, of which the last then says so.
func Shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
