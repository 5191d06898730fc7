package inspect

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
)

// makesTime reports whether a step is where rows get event times and watermarks.
func makesTime(step *physical.Step) bool {
	switch op := step.Node.Op.(type) {
	case *plan.Scan:
		return op.Watermark != nil || op.Traits.Timed
	default:
		_, stamps := op.(*plan.Stamp)
		return stamps
	}
}

// eventTimes reads the times of rows that have just been stamped.
type eventTimes map[*physical.Step]expr.Evaluator

// of returns them by position, or nil if they cannot be computed.
func (e eventTimes) of(step *physical.Step, b *batch.Batch) []int64 {
	scan, ok := step.Node.Op.(*plan.Scan)
	if !ok || scan.Watermark == nil {
		return b.Times
	}
	if e[step] == nil {
		e[step] = expr.Compile(scan.Watermark.Time, clock.System{})
	}
	times, err := e[step].Eval(b, b.Rows())
	if err != nil {
		return nil
	}
	return times.Ints
}

// deadline is when a row is too late for a step.
type deadline struct {
	// mark is the least watermark that makes it late. If its windows overlap, it misses
	// the first of them from firstMark on, which otherwise is 0.
	mark, firstMark int64
	// window is the last that would take it, if hasWindow.
	window    task.Span
	hasWindow bool
}

// deadlineOf looks at a row of a step's first input, or of one with the same roles.
func deadlineOf(step *physical.Step, b *batch.Batch, i int32) (d deadline, ok bool) {
	if process, ok := step.Node.Op.(*plan.Process); ok {
		if process.WindowsOf != nil {
			windows := process.WindowsOf(b.Time(i))
			if len(windows) == 0 {
				return d, false
			}
			last := windows[len(windows)-1]
			if d = (deadline{mark: last.End - 1 + process.Lateness, window: last, hasWindow: true}); len(windows) > 1 {
				d.firstMark = windows[0].End - 1 + process.Lateness
			}
			return d, true
		}
		return deadline{mark: b.Time(i) + 1}, b.Time(i) != batch.NoTime
	}
	at := slices.IndexFunc(step.Node.Inputs, func(n *plan.Node) bool {
		return slices.EqualFunc(n.Columns, b.Columns, func(c plan.Column, v *batch.Vector) bool { return c.Type.Kind == v.Type.Kind })
	})
	if at < 0 {
		return d, false
	}
	input := step.Node.Inputs[at]
	if span, window := windowAt(input, b, i); window != nil {
		if step.Sliced && window.Kind != plan.Session { // it has the start of its last window
			d.firstMark, span.End = window.CloseTime(span.End), span.Start+window.Size
		}
		d.mark, d.window, d.hasWindow = window.CloseTime(span.End), span, true
		return d, true
	}
	c := slices.IndexFunc(input.Columns, plan.Column.IsEventTime)
	if c < 0 {
		return d, false
	}
	return deadline{mark: datetime.FloorDiv(b.Columns[c].Ints[i], b.Columns[c].Type.TicksPerSecond()/1000)}, true
}

// windowAt returns the window whose bounds a row of n holds. The description is nil if it has none.
func windowAt(n *plan.Node, b *batch.Batch, i int32) (task.Span, *plan.Window) {
	end := slices.IndexFunc(n.Columns, func(c plan.Column) bool { return c.Role == plan.WindowEnd })
	if end < 0 || len(b.Columns) != len(n.Columns) {
		return task.Span{}, nil
	}
	window, span := n.Columns[end].Window, task.Span{End: b.Columns[end].Ints[i]}
	span.Start = window.Start(span.End)
	if start := slices.IndexFunc(n.Columns, func(c plan.Column) bool { return c.Role == plan.WindowStart && c.Window == window }); start >= 0 {
		span.Start = b.Columns[start].Ints[i]
	}
	return span, window
}

// firesWindows reports whether a step of SQL emits rows when their window closes.
func firesWindows(step *physical.Step) bool {
	_, assigns := step.Node.Op.(*plan.AssignWindows)
	return step.Streaming && step.Node.WaitsForWatermark() && (!assigns || !step.Sliced)
}

// jobWatermark returns the least watermark of the origins that are waited for.
func jobWatermark(job *local.Job) (watermark int64, ok bool) {
	watermark = batch.FinalWatermark
	job.Stages(func(stage local.Stage) {
		for _, origin := range stage.Origins {
			if !origin.Idle {
				watermark = min(watermark, origin.Watermark)
			}
		}
	})
	return watermark, watermark != batch.NoWatermark && watermark != batch.FinalWatermark
}

func isKnown(watermark int64) bool {
	return watermark > batch.Idle && watermark < batch.FinalWatermark-1
}

// withoutWindow leaves out the bounds that rows of n have been given, unless they are all that it has.
func withoutWindow(n *plan.Node, b *batch.Batch) *batch.Batch {
	var own []int
	for c, column := range n.Columns {
		if column.Window == nil {
			own = append(own, c)
		}
	}
	if len(own) == 0 || len(n.Columns) != len(b.Columns) {
		return b
	}
	return &batch.Batch{Columns: b.Pick(own, nil), Size: b.Size}
}

// hasOverlappingWindows reports whether a step takes a row once for several windows.
func hasOverlappingWindows(step *physical.Step) bool {
	return step.Strategy == physical.WindowAggregate && step.Sliced || strings.HasPrefix(step.Node.Windows(), "sliding")
}
