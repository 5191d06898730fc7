package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// WindowKind is the function that makes windows.
type WindowKind string

// The kinds.
const (
	Tumble   WindowKind = "TUMBLE"
	Hop      WindowKind = "HOP"
	Cumulate WindowKind = "CUMULATE"
	Session  WindowKind = "SESSION"
)

// Window describes windows. Their bounds are on the wall clock, in milliseconds
// since 1970.
type Window struct {
	Kind WindowKind
	// Size is the greatest of a CUMULATE and the gap of a SESSION. Slide is the
	// distance from one end to the next.
	Size, Slide, Offset int64
	// Zone is the wall clock's zone if the times are instants, and otherwise nil.
	Zone *time.Location
	// ByClock is set in processing time, which the end of the input does not end.
	ByClock bool
}

// Wall returns a time as the bounds count it.
func (w *Window) Wall(millis int64) int64 {
	if w.Zone != nil {
		return datetime.ToWall(millis, w.Zone)
	}
	return millis
}

// Ends returns those of the first and the last window that hold a wall time.
// Between windows that leave gaps, the first is the greater. Of a session they
// are the end that the time alone would give it.
func (w *Window) Ends(wall int64) (first, last int64) {
	switch w.Kind {
	case Session:
		return wall + w.Size, wall + w.Size
	case Cumulate:
		last = wall - datetime.FloorMod(wall-w.Offset, w.Size) + w.Size
	default:
		last = wall - datetime.FloorMod(wall-w.Offset, w.Slide) + w.Size
	}
	return last - datetime.FloorDiv(last-wall-1, w.Slide)*w.Slide, last
}

// Slice returns the wall times around one that are all in the same windows.
func (w *Window) Slice(wall int64) (from, to int64) {
	switch first, last := w.Ends(wall); w.Kind {
	case Session:
		return wall, wall + 1
	case Cumulate:
		return first - w.Slide, first
	default:
		return max(first-w.Slide, last-w.Size), min(first, last-w.Size+w.Slide)
	}
}

// Start returns that of the window with an end. A session's does not follow from it.
func (w *Window) Start(end int64) int64 {
	if w.Kind == Cumulate {
		return end - 1 - datetime.FloorMod(end-1-w.Offset, w.Size)
	}
	return end - w.Size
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

// Same reports whether two descriptions, which may be nil, give the same windows.
func (w *Window) Same(other *Window) bool {
	return w == other || w != nil && other != nil && *w == *other
}

func (w *Window) String() string {
	text := fmt.Sprint(w.Kind, " ", millis(w.Size))
	if w.Kind == Hop || w.Kind == Cumulate {
		text += fmt.Sprint(" every ", millis(w.Slide))
	}
	if w.Offset != 0 {
		text += fmt.Sprint(" offset ", millis(w.Offset))
	}
	return text
}

func millis(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// AssignWindows emits a row once for each window that holds its time, with the
// columns window_start, window_end and window_time added.
type AssignWindows struct {
	Window *Window
	Time   int
	// Partition lists the columns whose values have sessions of their own.
	Partition []int
	// TimeSpan is where the query names the time column.
	TimeSpan diag.Span
}

// Name implements Op.
func (*AssignWindows) Name() string { return "Window" }

// Detail implements Op.
func (a *AssignWindows) Detail(inputs []*Node) string {
	return a.Window.String() + " on " + inputs[0].Columns[a.Time].Name + Partitioning{Partition: a.Partition}.detail(inputs[0])
}

func (a *AssignWindows) derive(n *Node) {
	bound := types.Timestamp(3).Required()
	last := bound
	last.Kind = n.Inputs[0].Columns[a.Time].Type.Kind
	n.Columns = slices.Clone(n.Inputs[0].Columns)
	if a.Window.Kind == Session { // its rows wait for it to close
		n.Columns = plainColumns(n.Inputs[0])
	}
	n.Columns = append(n.Columns,
		Column{Name: "window_start", Type: bound, Role: WindowStart, Window: a.Window},
		Column{Name: "window_end", Type: bound, Role: WindowEnd, Window: a.Window},
		Column{Name: "window_time", Type: last, Role: WindowTime, Window: a.Window})
	n.Updating = n.Updating && a.Window.Kind != Session
}

// WindowEnd returns the column with the end of a window whose start and end are
// both among the given ones, or -1.
func (n *Node) WindowEnd(columns []int) int {
	for _, c := range columns {
		end := n.Columns[c]
		isItsStart := func(s int) bool { return n.Columns[s].Role == WindowStart && n.Columns[s].Window == end.Window }
		if end.Role == WindowEnd && slices.ContainsFunc(columns, isItsStart) {
			return c
		}
	}
	return -1
}

// Windows describes those that the step's state is divided by, or is empty.
func (n *Node) Windows() string {
	if op, ok := n.Op.(*Process); ok {
		return op.Windows
	}
	if window := n.AwaitedWindow(); window != nil {
		return window.String()
	}
	return ""
}

// AwaitedWindow returns the window of its input's rows, if the step waits for the watermark. Otherwise it is nil.
func (n *Node) AwaitedWindow() *Window {
	if !n.WaitsForWatermark() {
		return nil
	}
	for _, column := range n.Inputs[0].Columns {
		if column.Window != nil {
			return column.Window
		}
	}
	return nil
}

// windowColumns returns the columns of n for a step that holds each row until a
// window closes. Only that window's columns keep their roles.
func windowColumns(n *Node, window *Window) []Column {
	columns := plainColumns(n)
	for c, column := range n.Columns {
		if column.Window == window {
			columns[c] = column
		}
	}
	return columns
}

// Clock makes processing time the event time of its input: it writes the
// present into the column Time, and its watermark follows the clock.
type Clock struct{ Time int }

// Name implements Op.
func (*Clock) Name() string { return "Clock" }

// Detail implements Op.
func (c *Clock) Detail(inputs []*Node) string { return inputs[0].Columns[c.Time].Name }

func (c *Clock) derive(n *Node) {
	n.Columns = plainColumns(n.Inputs[0])
	n.Columns[c.Time].Role = EventTime
}

// WaitsForWatermark reports whether the step, on a stream, emits rows or frees
// state as event time passes.
func (n *Node) WaitsForWatermark() bool {
	switch op := n.Op.(type) {
	case *Aggregate:
		return op.WindowOf(n.Inputs[0]) != nil
	case *AssignWindows:
		return op.Window.Kind == Session
	case *Join:
		return op.Timing != Regular
	case *Rank:
		return op.Pace >= ByWatermark
	case *Over:
		return op.Pace >= ByWatermark
	case *Sort:
		return op.Pace >= ByWatermark
	case *Match:
		return true
	default:
		return false
	}
}
