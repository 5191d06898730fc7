package logic

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

// WindowKind is how records are put into windows.
type WindowKind uint8

// The kinds. A tumbling window is one that slides by its size.
const (
	Sliding WindowKind = iota + 1
	Session
	Counted
	Global
)

// Assigner describes windows. The public WindowAssigner wraps it.
type Assigner struct {
	Kind WindowKind
	// Size is a session's gap.
	Size, Slide, Offset time.Duration
	Count, CountSlide   int
	Domain              task.Domain
}

// Trigger mirrors stream.Trigger.
type Trigger struct {
	Count          int
	Every          time.Duration
	EveryEventTime time.Duration
	When           any
	LateCount      int
	Purge          bool
	AtEnd          bool
}

// Windowing is all that decides when windows fire.
type Windowing struct {
	Assigner
	Lateness time.Duration
	// LateOutput has no type if late records are dropped.
	LateOutput task.Tag

	trigger Trigger
	when    *gofn.Func
}

// forever is the one window of a key whose windows are not in time.
var forever = task.Span{Start: math.MinInt64, End: math.MaxInt64}

// InTime reports whether windows have a start and an end.
func (a Assigner) InTime() bool { return a.Kind == Sliding || a.Kind == Session }

// InEventTime reports whether watermarks close the windows.
func (a Assigner) InEventTime() bool { return a.InTime() && a.Domain == task.EventTime }

// maxOverlap bounds the windows that one record can be in.
const maxOverlap = 100_000

// Check reports a mistake in the description.
func (a Assigner) Check() error {
	isLength := func(d time.Duration) bool { return d > 0 && d%time.Millisecond == 0 }
	switch {
	case a.Kind == 0:
		return mistake("use stream.Tumbling, Sliding, Session, Count or Global", "the windows are not described")
	case a.Kind == Counted && (a.Count < 1 || a.CountSlide < 1):
		return mistake("give it a size and a slide of at least 1", "a count window cannot be %s", a)
	case a.InTime() && (!isLength(a.Size) || !isLength(a.Slide)):
		return mistake("give whole milliseconds, with a unit, as in 5*time.Second", "windows cannot be %s", a)
	case a.Kind != Sliding && a.Offset != 0:
		return mistake("remove it", "only tumbling and sliding windows take an offset")
	case a.Offset%time.Millisecond != 0:
		return mistake("give whole milliseconds, with a unit, as in 8*time.Hour", "the offset cannot be %v", a.Offset)
	case !a.InTime() && a.Domain == task.ProcessingTime:
		return mistake("remove InProcessingTime", "count and global windows do not follow time")
	case a.Kind == Sliding && a.Size/a.Slide > maxOverlap:
		return mistake("use a longer slide", "each record would be in %d windows, and the limit is %d", a.Size/a.Slide, maxOverlap)
	default:
		return nil
	}
}

func mistake(hint, format string, args ...any) error {
	return diag.Errorf(diag.Span{}, diag.Invalid, format, args...).Hintf("%s", hint)
}

func (a Assigner) String() (text string) {
	switch {
	case a.Kind == Sliding && a.Size == a.Slide:
		text = fmt.Sprint("tumbling ", a.Size)
	case a.Kind == Sliding:
		text = fmt.Sprint("sliding ", a.Size, " by ", a.Slide)
	case a.Kind == Session:
		text = fmt.Sprint("sessions with a gap of ", a.Size)
	case a.Kind == Counted:
		text = fmt.Sprint(a.Count, " records every ", a.CountSlide)
	default:
		text = "global"
	}
	if a.Offset != 0 {
		text += fmt.Sprint(", offset ", a.Offset)
	}
	if a.Domain == task.ProcessingTime {
		text += " in processing time"
	}
	return text
}

// spans appends the windows of a timestamp to list, the earliest first.
func (a Assigner) spans(list []task.Span, timestamp int64) []task.Span {
	size, slide := a.Size.Milliseconds(), a.Slide.Milliseconds()
	switch a.Kind {
	case Session:
		return append(list, task.Span{Start: timestamp, End: timestamp + size})
	case Sliding:
		offset := a.Offset.Milliseconds()
		for start := nextMultiple(timestamp-size-offset, slide) + offset; start <= timestamp; start += slide {
			list = append(list, task.Span{Start: start, End: start + size})
		}
		return list
	default:
		return append(list, forever)
	}
}

// nextMultiple returns the least multiple of step that is greater than n.
func nextMultiple(n, step int64) int64 { return n - (n%step+step)%step + step }

// SetTrigger checks a trigger for windows of records. Timed tells whether those
// have timestamps.
func (w *Windowing) SetTrigger(t Trigger, records []reflect.Type, timed bool) (err error) {
	isInterval := func(d time.Duration) bool { return d >= 0 && d%time.Millisecond == 0 }
	switch {
	case t.Count < 0 || t.LateCount < 0 || !isInterval(t.Every) || !isInterval(t.EveryEventTime):
		return mistake("give whole milliseconds, with a unit, as in 5*time.Second", "a trigger's counts and intervals cannot be negative or finer than a millisecond")
	case w.Kind == Counted && (t.Count > 0 || t.Purge):
		return mistake("use stream.Global() with a trigger of your own", "a count window has its own Count and Purge")
	case t.EveryEventTime > 0 && (!timed || w.Domain == task.ProcessingTime):
		return mistake("use Every, or call AssignTimestampsAndWatermarks and keep to event time", "EveryEventTime needs event time")
	case t.When != nil && records[0] != records[len(records)-1]:
		return mistake("use Count or Every", "When takes one type of record, and these windows hold two")
	case t.When != nil:
		w.when, err = gofn.Testing(records[0]).Check("When", t.When)
	}
	w.trigger = t
	return err
}

// check reports what is wrong with the whole.
func (w *Windowing) check() error {
	t := w.trigger
	switch {
	case w.Kind == Global && t.Count == 0 && t.Every == 0 && t.EveryEventTime == 0 && t.When == nil && !t.AtEnd:
		return mistake("add a Trigger, such as stream.Trigger{Count: 100}", "a global window never fires by itself")
	case t.LateCount > 0 && w.Lateness == 0:
		return mistake("call AllowedLateness", "the trigger has a LateCount, but no late record is allowed")
	default:
		return nil
	}
}
