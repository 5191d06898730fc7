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

// OfBatchJob is the clock of a batch job, in which the query has one time.
type OfBatchJob struct {
	Clock
	Started time.Time
}

// QueryTime returns the time of CURRENT_TIMESTAMP and its kin: that of the row
// in a stream, and that of the job's start in batch mode.
func QueryTime(c Clock) time.Time {
	if batch, ok := c.(OfBatchJob); ok {
		return batch.Started
	}
	return c.Now()
}
