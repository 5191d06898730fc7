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
	sliced        bool

	bounds  []*batch.Vector // window_start, window_end, window_time
	present []int32
	out     batch.Batch

	// Overlapping windows need copies of a row.
	copies       *batch.Batch
	rows         []int32
	starts, ends []int64
}

func newAssignWindows(step *physical.Step, op *plan.AssignWindows, env *Env) *assignWindows {
	input := step.Inputs[0].From.Columns
	return &assignWindows{
		env: env, window: op.Window, time: op.Time, sliced: step.Sliced, ticksPerMilli: input[op.Time].Type.TicksPerSecond() / 1000,
		bounds: batch.NewVectors(types.TypesOf(step.Columns[len(input):])), copies: newBatch(input),
	}
}

func (a *assignWindows) Push(_ int, b *batch.Batch) error {
	times := b.Columns[a.time]
	rows := times.WithoutNulls(b.Rows(), &a.present)
	a.env.dropAllBut(account.Filtered, b, rows)
	if a.sliced || a.window.Size == a.window.Slide {
		return a.slice(b, times.Ints, rows)
	}
	return a.hop(b, times.Ints, rows)
}

func toMillis(ticks, ticksPerMilli int64) int64 {
	if ticksPerMilli == 1 {
		return ticks
	}
	return datetime.FloorDiv(ticks, ticksPerMilli)
}

// slice gives each row the start of its last window and the end of its first.
func (a *assignWindows) slice(b *batch.Batch, times []int64, rows []int32) error {
	a.starts, a.ends = batch.Resize(a.starts, b.Size), batch.Resize(a.ends, b.Size)
	var from, to, first, last int64
	for _, i := range rows {
		// Neighbours mostly share a slice, which saves the divisions.
		if wall := a.window.Wall(toMillis(times[i], a.ticksPerMilli)); wall < from || wall >= to {
			first, last = a.window.Ends(wall)
			from, to = a.window.Slice(wall)
		}
		a.starts[i], a.ends[i] = last-a.window.Size, first
	}
	return a.emit(b, rows)
}

func (a *assignWindows) hop(b *batch.Batch, times []int64, rows []int32) error {
	for _, i := range rows {
		first, last := a.window.Ends(a.window.Wall(toMillis(times[i], a.ticksPerMilli)))
		if first > last {
			a.env.drop(account.Filtered, b, []int32{i})
		}
		for k := range (last-first)/a.window.Slide + 1 {
			end := last - k*a.window.Slide
			if a.window.Kind == plan.Cumulate { // Flink's order
				end = first + k*a.window.Slide
			}
			a.rows, a.starts, a.ends = append(a.rows, i), append(a.starts, a.window.Start(end)), append(a.ends, end)
			if len(a.rows) == a.env.BatchRows {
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
	a.rows, a.starts, a.ends = a.rows[:0], a.starts[:0], a.ends[:0]
	return err
}

// emit adds the columns of the window from a.starts to a.ends, by position.
func (a *assignWindows) emit(b *batch.Batch, rows []int32) error {
	for _, bound := range a.bounds {
		bound.Reset(b.Size)
	}
	starts, ends, lasts := a.bounds[0].Ints, a.bounds[1].Ints, a.bounds[2].Ints
	for _, i := range rows {
		end := a.ends[i]
		starts[i], ends[i], lasts[i] = a.starts[i], end, a.window.CloseTime(end)
	}
	columns := append(append(a.out.Columns[:0], b.Columns...), a.bounds...)
	widened := *b
	widened.Columns = columns
	return a.env.emitRows(&a.out, &widened, rows)
}
