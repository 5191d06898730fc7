package stream

import (
	"time"

	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/task"
)

// WindowAssigner says which windows a record is in. Windows in time start at
// multiples of their slide since 1970 in UTC, and follow the environment's
// TimeCharacteristic.
type WindowAssigner struct{ spec logic.Assigner }

// Tumbling returns windows of one size that follow each other.
func Tumbling(size time.Duration) WindowAssigner { return Sliding(size, size) }

// Sliding returns windows of one size, of which one starts after each slide.
func Sliding(size, slide time.Duration) WindowAssigner {
	return WindowAssigner{logic.Assigner{Kind: logic.Sliding, Size: size, Slide: slide}}
}

// Session returns windows that end when a key has had no record for a gap.
func Session(gap time.Duration) WindowAssigner {
	return WindowAssigner{logic.Assigner{Kind: logic.Session, Size: gap, Slide: gap}}
}

// Count returns windows that fire when they have n records.
func Count(n int) WindowAssigner { return SlidingCount(n, n) }

// SlidingCount returns windows of the last size records, of which one fires
// after each slide.
func SlidingCount(size, slide int) WindowAssigner {
	return WindowAssigner{logic.Assigner{Kind: logic.Counted, Count: size, CountSlide: slide}}
}

// Global returns one window for each key, which fires only by its Trigger.
func Global() WindowAssigner { return WindowAssigner{logic.Assigner{Kind: logic.Global}} }

// Offset shifts tumbling or sliding windows. Days in UTC+8 have one of -8 hours.
func (a WindowAssigner) Offset(d time.Duration) WindowAssigner {
	a.spec.Offset = d
	return a
}

// InProcessingTime makes the windows follow the machine's clock.
func (a WindowAssigner) InProcessingTime() WindowAssigner {
	a.spec.Domain = task.ProcessingTime
	return a
}

// Window describes a window that fires. A window's function may take one before
// its other arguments.
type Window struct {
	// Key is the key's value, or a []any if it has several fields.
	Key any
	// End is the first instant after the window. Both are zero for count and global windows.
	Start, End time.Time
	// Early is set before time has reached End, and Late for a record that came after that.
	Early, Late bool
}

// Trigger makes windows fire at other times than their ends. A window fires
// early only if it has had a record since it last fired.
type Trigger struct {
	// Count fires a window after so many records.
	Count int
	// Every fires it at multiples of an interval of processing time, and
	// EveryEventTime at those of event time.
	Every          time.Duration
	EveryEventTime time.Duration
	// When is a func(T) bool, which fires the windows of a record if it is true.
	When any
	// LateCount is how many late records fire a window again, if more than one.
	// Any that are left fire it when its allowed lateness is over.
	LateCount int
	// Purge empties a window when it fires.
	Purge bool
	// AtEnd fires the count, global and processing-time windows that are open when
	// the input ends. Otherwise they are dropped, as in Flink, and the job's notes say so.
	AtEnd bool
}

// WindowedStream is a stream in windows, waiting for a function.
type WindowedStream struct{ windows flow.Windows }

// Window puts the records of each key into windows.
func (k *KeyedStream) Window(assigner WindowAssigner) *WindowedStream {
	return &WindowedStream{flow.Of(k).Window(assigner.spec)}
}

// WindowAll puts all records into windows, in one subtask.
func (s *DataStream) WindowAll(assigner WindowAssigner) *WindowedStream {
	return &WindowedStream{flow.Of(s).Unkeyed().Window(assigner.spec)}
}

// Err returns the first mistake that was made on the way.
func (w *WindowedStream) Err() error { return w.windows.Flow.Err }

// Trigger adds early and late firings.
func (w *WindowedStream) Trigger(t Trigger) *WindowedStream {
	return &WindowedStream{w.windows.Trigger(logic.Trigger(t))}
}

// AllowedLateness keeps each window until the watermark is d beyond its end. A
// record that comes in that time fires it again.
func (w *WindowedStream) AllowedLateness(d time.Duration) *WindowedStream {
	return &WindowedStream{w.windows.AllowedLateness(d)}
}

// SideOutputLateData sends the records that are too late for all their windows
// to a side output of the result.
func (w *WindowedStream) SideOutputLateData(tag OutputTag) *WindowedStream {
	return &WindowedStream{w.windows.SideOutputLateData(tag.tag)}
}

// Reduce combines each window's records into one as they come, with a func(T, T) T.
func (w *WindowedStream) Reduce(f any) *DataStream { return streamOf(w.windows.Reduce("Reduce", f)) }

// Sum is KeyedStream.Sum for each window.
func (w *WindowedStream) Sum(field any) *DataStream { return streamOf(w.windows.Reduce("Sum", field)) }

// Min is KeyedStream.Min for each window.
func (w *WindowedStream) Min(field any) *DataStream { return streamOf(w.windows.Reduce("Min", field)) }

// Max is KeyedStream.Max for each window.
func (w *WindowedStream) Max(field any) *DataStream { return streamOf(w.windows.Reduce("Max", field)) }

// MinBy is KeyedStream.MinBy for each window.
func (w *WindowedStream) MinBy(field any) *DataStream {
	return streamOf(w.windows.Reduce("MinBy", field))
}

// MaxBy is KeyedStream.MaxBy for each window.
func (w *WindowedStream) MaxBy(field any) *DataStream {
	return streamOf(w.windows.Reduce("MaxBy", field))
}

// Aggregator folds records of type T into an accumulator of type A.
type Aggregator struct {
	// New is a func() A. Without it, an accumulator starts as the zero A.
	New any
	// Add is a func(A, T) A.
	Add any
	// Merge is a func(earlier, later A) A. Only sessions need it.
	Merge any
	// Result is a func(A) U or a func(w Window, a A) U. Without it, the
	// accumulator is emitted.
	Result any
}

// Aggregate folds each window's records as they come.
func (w *WindowedStream) Aggregate(a Aggregator) *DataStream {
	return streamOf(w.windows.Aggregate(logic.Aggregator(a)))
}

// Process keeps each window's records, and calls a func(w Window, records []T) U
// or a func(w Window, records []T, emit func(U)) when it fires.
func (w *WindowedStream) Process(f any) *DataStream { return streamOf(w.windows.Process(f)) }
