package stream

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/task"
)

// RuntimeContext is a function's view of the subtask that runs it. A function
// gets one by taking a *RuntimeContext as its first parameter, and must not use
// it from another goroutine. A misuse fails the job when the function returns.
type RuntimeContext task.Context

func (c *RuntimeContext) inner() *task.Context { return (*task.Context)(c) }

// JobName returns the name that was given to Execute.
func (c *RuntimeContext) JobName() string { return c.inner().Info().Job.Name }

// TaskName returns the name of the step.
func (c *RuntimeContext) TaskName() string { return c.inner().Info().Step }

// SubtaskIndex returns the number of this subtask, from 0.
func (c *RuntimeContext) SubtaskIndex() int { return c.inner().Info().Subtask }

// Parallelism returns the number of the step's subtasks.
func (c *RuntimeContext) Parallelism() int { return c.inner().Info().Parallelism }

// MaxParallelism returns the number of groups into which keys fall.
func (c *RuntimeContext) MaxParallelism() int { return c.inner().Info().Job.KeyGroups }

// Param returns a job parameter.
func (c *RuntimeContext) Param(name string) (value string, ok bool) {
	value, ok = c.inner().Info().Job.Params[name]
	return value, ok
}

// Setting returns the value that a key of the configuration had when the job started.
func (c *RuntimeContext) Setting(key string) (value string, ok bool) {
	value, ok = c.inner().Info().Job.Settings[key]
	return value, ok
}

// Context returns a context that ends when the job does. Pass it to whatever may block.
func (c *RuntimeContext) Context() context.Context { return c.inner().Info().Job.Context }

// Local returns what SetLocal has stored in this subtask, or nil.
func (c *RuntimeContext) Local() any { return *c.inner().Local() }

// SetLocal stores what belongs to this subtask alone, such as a connection that
// Open has made. Unlike state, it is not saved.
func (c *RuntimeContext) SetLocal(value any) { *c.inner().Local() = value }

// Key returns the key of the record or timer at hand: its value, a []any if it
// has several fields, or nil if there is none.
func (c *RuntimeContext) Key() any { return c.inner().Key() }

// Timestamp returns that of the record or timer at hand, or the zero time.
func (c *RuntimeContext) Timestamp() time.Time { return timeOf(c.inner().Moment().Timestamp) }

// Watermark returns how far event time has come, or the zero time before the first
// watermark. While a timer fires, event time stands at that timer.
func (c *RuntimeContext) Watermark() time.Time { return timeOf(c.inner().KnownTime()) }

// ProcessingTime returns the time by the job's clock.
func (c *RuntimeContext) ProcessingTime() time.Time { return timeOf(c.inner().Now()) }

func timeOf(millis int64) time.Time {
	if millis == batch.NoTime {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

// Timer describes a timer that fires.
type Timer struct {
	Key  any
	Time time.Time
	// ProcessingTime tells it from a timer of event time.
	ProcessingTime bool
	// InputEnded is set if it fires only because the input has ended. Timers that
	// are set then fire at once, so one that repeats must stop here.
	InputEnded bool
}

// SetEventTimer makes OnTimer run for the key at hand when the watermark reaches
// a time. A key has at most one timer for each millisecond.
func (c *RuntimeContext) SetEventTimer(at time.Time) {
	c.inner().SetUserTimer(task.Timer{Domain: task.EventTime, Time: at.UnixMilli()})
}

// SetProcessingTimer is like SetEventTimer, by the job's clock. As in Flink, a
// stream that ends drops the timers that are not yet due.
func (c *RuntimeContext) SetProcessingTimer(at time.Time) {
	c.inner().SetUserTimer(task.Timer{Domain: task.ProcessingTime, Time: at.UnixMilli()})
}

// DeleteEventTimer removes a timer of the key at hand, if it is set.
func (c *RuntimeContext) DeleteEventTimer(at time.Time) {
	c.inner().DeleteUserTimer(task.Timer{Domain: task.EventTime, Time: at.UnixMilli()})
}

// DeleteProcessingTimer removes a timer of the key at hand, if it is set.
func (c *RuntimeContext) DeleteProcessingTimer(at time.Time) {
	c.inner().DeleteUserTimer(task.Timer{Domain: task.ProcessingTime, Time: at.UnixMilli()})
}

// SetPosition lets a source say where it is: after a restore, Position returns the
// last position before the checkpoint, and the function goes on from there. Any
// records that it then emits a second time are dropped. A bounded source that sets
// none is read from its start in that way; an unbounded one starts anew.
func (c *RuntimeContext) SetPosition(position string) { c.inner().SetPosition(position) }

// Position returns where a restored source must go on, or "" for its start.
func (c *RuntimeContext) Position() string { return c.inner().Position() }

// Output sends a record to a side output.
func (c *RuntimeContext) Output(tag OutputTag, record any) { c.inner().EmitSide(tag.tag, record) }

// Add adds a number to an accumulator: a total over all subtasks, which the job
// and its result show.
func (c *RuntimeContext) Add(name string, number any) { c.inner().Accumulate(name, number, nil) }

// Accumulate is like Add, for any value, with a func(a, b V) V that merges two.
func (c *RuntimeContext) Accumulate(name string, value, merge any) {
	c.inner().Accumulate(name, value, merge)
}

// LoadBroadcastVariable sets the slice that a pointer leads to, to the records of
// a set that was given to WithBroadcastSet. The slice must not be changed.
func (c *RuntimeContext) LoadBroadcastVariable(name string, pointer any) {
	c.inner().LoadVariable(name, pointer)
}
