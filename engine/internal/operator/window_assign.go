package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// assignWindows emits each change once for every window that holds its time.
// It remembers nothing, and so drops no late row.
type assignWindows struct {
	defaults
	env           *Env
	window        *plan.Window
	time          int
	ticksPerMilli int64

	bounds  []*batch.Vector // window_start, window_end, window_time
	present []int32
	out     batch.Batch

	// Overlapping windows need copies of a row.
	copies *batch.Batch
	rows   []int32
	ends   []int64
}

func newAssignWindows(step *physical.Step, op *plan.AssignWindows, env *Env) *assignWindows {
	input := step.Inputs[0].From.Columns
	return &assignWindows{
		env: env, window: op.Window, time: op.Time, ticksPerMilli: input[op.Time].Type.TicksPerSecond() / 1000,
		bounds: batch.NewVectors(types.TypesOf(step.Columns[len(input):])), copies: newBatch(input),
	}
}

func (a *assignWindows) Push(_ int, b *batch.Batch) error {
	times := b.Columns[a.time]
	rows := times.WithoutNulls(b.Rows(), &a.present)
	a.env.dropAllBut(account.Filtered, b, rows)
	if a.window.Size == a.window.Slide {
		return a.tumble(b, times.Ints, rows)
	}
	return a.hop(b, times.Ints, rows)
}

func (a *assignWindows) millis(ticks int64) int64 {
	if a.ticksPerMilli == 1 {
		return ticks
	}
	return datetime.FloorDiv(ticks, a.ticksPerMilli)
}

func (a *assignWindows) tumble(b *batch.Batch, times []int64, rows []int32) error {
	a.ends = batch.Resize(a.ends, b.Size)
	var start, end int64
	for _, i := range rows {
		// Neighbours mostly share a window, which saves a division.
		if millis := a.millis(times[i]); millis < start || millis >= end || a.window.Zone != nil {
			end = a.window.LastEnd(millis)
			start = end - a.window.Size
		}
		a.ends[i] = end
	}
	return a.emit(b, rows)
}

func (a *assignWindows) hop(b *batch.Batch, times []int64, rows []int32) error {
	a.rows, a.ends = a.rows[:0], a.ends[:0]
	for _, i := range rows {
		wall := a.millis(times[i])
		last := a.window.LastEnd(wall)
		if a.window.Zone != nil {
			wall = datetime.ToWall(wall, a.window.Zone)
		}
		for end := last; end > wall; end -= a.window.Slide {
			if a.rows, a.ends = append(a.rows, i), append(a.ends, end); len(a.rows) == a.env.BatchRows {
				if err := a.emitCopies(b); err != nil {
					return err
				}
			}
		}
	}
	return a.emitCopies(b)
}

func (a *assignWindows) emitCopies(b *batch.Batch) error {
	a.copies.Reset(0)
	a.copies.Append(b, a.rows)
	err := a.emit(a.copies, a.copies.Rows())
	a.rows, a.ends = a.rows[:0], a.ends[:0]
	return err
}

// emit adds the columns of the window that ends at a.ends, by position.
func (a *assignWindows) emit(b *batch.Batch, rows []int32) error {
	for _, bound := range a.bounds {
		bound.Reset(b.Size)
	}
	starts, ends, lasts := a.bounds[0].Ints, a.bounds[1].Ints, a.bounds[2].Ints
	for _, i := range rows {
		end := a.ends[i]
		starts[i], ends[i], lasts[i] = end-a.window.Size, end, a.window.CloseTime(end)
	}
	columns := append(append(a.out.Columns[:0], b.Columns...), a.bounds...)
	widened := *b
	widened.Columns = columns
	return a.env.emitRows(&a.out, &widened, rows)
}
