package insight

import (
	"context"

	"github.com/runnel/runnel/internal/diagram"
)

// Stepper runs a job one record at a time. Its methods are for one goroutine.
type Stepper interface {
	// Frames returns all that has happened. The first is the job before any row.
	Frames() []*Frame
	// Advance adds at least one frame. It reports false if the job has ended, or
	// ctx does before a source has something to give.
	Advance(ctx context.Context) (bool, error)
	// Ended reports whether there can be no further frame.
	Ended() bool
	// Insert puts in a row, written as "value, value" or "source: value, value",
	// after a frame. The frames after that are forgotten. It returns the new one's index.
	Insert(ctx context.Context, after int, row string) (int, error)
	// Raise is like Insert, but moves the watermark to a time, or by one such as "+5s".
	Raise(ctx context.Context, after int, watermark string) (int, error)
	// Columns names those of the result.
	Columns() []string
	// Forms says how a row of each source is written.
	Forms() []string
	Close()
}

// Frame is one thing that has happened, and the job after it.
type Frame struct {
	// Story tells what has happened, in a sentence or a few.
	Story  string
	Events Events
	// Input holds the values of the record that was read, if one was.
	Input []Value
	// Watermark is the job's, or empty if it has none.
	Watermark string
	// Graph marks the nodes that took part, and says in their remarks what they did.
	Graph *diagram.Plan
	State []*State
	// Changes are those that reached the result.
	Changes []Change
}

// Events is a set of the kinds of things that can happen.
type Events uint8

// The kinds.
const (
	Record Events = 1 << iota
	Watermark
	Timer // or a window's firing
	Output
	Late
	Dropped
	Retraction
	End
)

// Value is a named value as text.
type Value struct{ Name, Text string }

// State is the first rows of something that a step remembers.
type State struct {
	Step, Name string
	Columns    []string
	Rows       [][]string
	Total      int64
}

// Change is a change to the result.
type Change struct {
	// Kind is "+I", "-U", "+U" or "-D".
	Kind  string
	Cells []string
	// Cause names the input that led to it. For a retraction, TakesBack is the frame
	// that had added the row.
	Cause     string
	TakesBack int
}

// Retracts reports whether the change removes a row.
func (c Change) Retracts() bool { return c.Kind[0] == '-' }
