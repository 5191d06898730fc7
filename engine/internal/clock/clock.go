// Package clock is the source of processing time for a job.
package clock

import "time"

// Clock tells the time. Operators, functions and sources are given one instead
// of asking the system, so that a test or a replay can decide what it says.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f, on any goroutine, once d has passed.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// System is the machine's clock.
type System struct{}

// Now returns the current time.
func (System) Now() time.Time { return time.Now() }

// AfterFunc calls f on its own goroutine once d has passed.
func (System) AfterFunc(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }
