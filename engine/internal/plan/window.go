package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Window describes windows of one size that start at regular times. Their
// bounds are on the wall clock, in milliseconds since 1970.
type Window struct {
	Size, Slide, Offset int64
	// Zone is the wall clock's zone if the times are instants, and otherwise nil.
	Zone *time.Location
}

// LastEnd returns the end of the last window that holds a time.
func (w *Window) LastEnd(millis int64) int64 {
	if w.Zone != nil {
		millis = datetime.ToWall(millis, w.Zone)
	}
	return millis - datetime.FloorMod(millis-w.Offset, w.Slide) + w.Size
}

// CloseTime returns the watermark at which the window with an end closes: its
// last millisecond. In an hour that a clock change repeats, that is the later
// of the two, and in one that it skips, the moment before the change.
func (w *Window) CloseTime(end int64) int64 {
	if w.Zone == nil {
		return end - 1
	}
	const day = 24 * 60 * 60 * 1000
	offsetAfter := datetime.ToWall(end+day, w.Zone) - (end + day)
	if later := end - 1 - offsetAfter; datetime.ToWall(later, w.Zone) == end-1 {
		return later
	}
	instant := datetime.FromWall(end-1, w.Zone)
	if datetime.ToWall(instant, w.Zone) != end-1 {
		change, _ := time.UnixMilli(instant).In(w.Zone).ZoneBounds()
		return change.UnixMilli() - 1
	}
	return instant
}

func (w *Window) sameAs(other *Window) bool {
	return w == other || w != nil && other != nil && *w == *other
}

func (w *Window) String() string {
	size, slide := time.Duration(w.Size)*time.Millisecond, time.Duration(w.Slide)*time.Millisecond
	if size == slide {
		return fmt.Sprint("TUMBLE ", size)
	}
	return fmt.Sprint("HOP ", size, " every ", slide)
}

// AssignWindows emits a row once for each window that holds its time, with the
// columns window_start, window_end and window_time added.
type AssignWindows struct {
	Window *Window
	Time   int
	// TimeSpan is where the query names the time column.
	TimeSpan diag.Span
}

// Name implements Op.
func (*AssignWindows) Name() string { return "Window" }

// Detail implements Op.
func (a *AssignWindows) Detail(inputs []*Node) string {
	return a.Window.String() + " on " + inputs[0].Columns[a.Time].Name
}

func (a *AssignWindows) derive(n *Node) {
	bound := types.Timestamp(3).Required()
	last := bound
	last.Kind = n.Inputs[0].Columns[a.Time].Type.Kind
	n.Columns = append(slices.Clip(n.Inputs[0].Columns),
		Column{Name: "window_start", Type: bound, Role: WindowStart, Window: a.Window},
		Column{Name: "window_end", Type: bound, Role: WindowEnd, Window: a.Window},
		Column{Name: "window_time", Type: last, Role: WindowTime, Window: a.Window})
}
