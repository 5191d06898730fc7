package operator

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// windowAggregate takes every change kind, and inserts a window's groups when
// the watermark closes it. It remembers the groups of the open windows.
//
// A row is late if its window had closed by the row's own watermark. That is
// never behind the operator's, so a row that is not late finds its window
// open, and neither batches nor threads change which rows are dropped.
type windowAggregate struct {
	defaults
	env    *Env
	step   *physical.Step
	window *plan.Window
	open   []*openWindow // by end

	touched []*openWindow // those with rows of the current batch
	late    []int32

	out *batch.Batch
	// The output's columns: those that the groups fill, and the window's own.
	filled []*batch.Vector
	bounds []boundColumn
}

type openWindow struct {
	end, closeTime int64
	groups         *agg.Groups
	rows           []int32
}

type boundColumn struct {
	role   plan.Role
	vector *batch.Vector
}

func newWindowAggregate(step *physical.Step, op *plan.Aggregate, env *Env) *windowAggregate {
	a := &windowAggregate{env: env, step: step, window: op.WindowOf(step.Node.Inputs[0]), out: newBatch(step.Columns)}
	for c, vector := range a.out.Columns {
		switch {
		case step.Phase == physical.Local && c == len(a.out.Columns)-1:
			a.bounds = append(a.bounds, boundColumn{plan.WindowEnd, vector})
		case step.Phase != physical.Local && step.Node.Columns[c].Window == a.window:
			a.bounds = append(a.bounds, boundColumn{step.Node.Columns[c].Role, vector})
		default:
			a.filled = append(a.filled, vector)
		}
	}
	return a
}

func (a *windowAggregate) Push(_ int, b *batch.Batch) error {
	if a.step.Phase == physical.Global {
		return a.merge(b)
	}
	a.sortIntoWindows(b, b.Columns[a.step.WindowEnd].Ints)
	for _, window := range a.touched {
		window.groups.Add(b, window.rows)
	}
	a.env.drop(account.Late, b, a.late)
	return nil
}

// merge takes saved groups, each followed by its window's end.
func (a *windowAggregate) merge(b *batch.Batch) error {
	last := len(b.Columns) - 1
	a.sortIntoWindows(b, b.Columns[last].Ints)
	for _, window := range a.touched {
		window.groups.Merge(b.Columns[:last], window.rows)
	}
	return nil
}

func (a *windowAggregate) sortIntoWindows(b *batch.Batch, ends []int64) {
	for _, window := range a.touched {
		window.rows = window.rows[:0]
	}
	a.touched, a.late = a.touched[:0], a.late[:0]
	var window *openWindow
	for _, i := range b.Rows() {
		if window == nil || window.end != ends[i] {
			if a.window.CloseTime(ends[i]) <= b.Mark(i) {
				a.late = append(a.late, i)
				continue
			}
			window = a.windowEnding(ends[i])
		}
		if window.closeTime <= b.Mark(i) {
			a.late = append(a.late, i)
			continue
		}
		if window.rows = append(window.rows, i); len(window.rows) == 1 {
			a.touched = append(a.touched, window)
		}
	}
}

func (a *windowAggregate) windowEnding(end int64) *openWindow {
	at, found := slices.BinarySearchFunc(a.open, end, func(w *openWindow, end int64) int { return cmp.Compare(w.end, end) })
	if !found {
		a.open = slices.Insert(a.open, at, &openWindow{end: end, closeTime: a.window.CloseTime(end), groups: agg.NewGroups(a.step.Grouping)})
	}
	return a.open[at]
}

func (a *windowAggregate) Advance(watermark int64) error {
	for len(a.open) > 0 && a.open[0].closeTime <= watermark {
		window := a.open[0]
		a.open[0], a.open = nil, a.open[1:]
		err := window.groups.Each(a.env.BatchRows, func(groups []int32) error { return a.emit(window, groups) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *windowAggregate) emit(window *openWindow, groups []int32) error {
	a.out.Reset(0)
	if a.out.Size = len(groups); a.step.Phase == physical.Local {
		window.groups.Save(groups, a.filled)
	} else {
		window.groups.Results(groups, a.filled)
	}
	for _, bound := range a.bounds {
		value := window.closeTime
		switch bound.role {
		case plan.WindowStart:
			value = window.end - a.window.Size
		case plan.WindowEnd:
			value = window.end
		}
		appendRepeated(bound.vector, value, len(groups))
	}
	// The results stand just before the watermark that closed their window.
	for range groups {
		a.out.Marks = append(a.out.Marks, window.closeTime-1)
	}
	return a.env.Emit(a.out)
}

func appendRepeated(column *batch.Vector, value int64, n int) {
	first := column.Grow(n)
	for i := range n {
		column.Ints[first+i] = value
	}
}

func (a *windowAggregate) State() []state.Table {
	columns := append(a.step.Grouping.SavedColumns(), types.Field{Name: "window_end", Type: types.Timestamp(3)})
	return []state.Table{{
		Name: "open windows", Columns: columns, Keys: leading(len(a.step.Grouping.Keys)),
		Size: func() (entries, bytes int64) {
			for _, window := range a.open {
				entries, bytes = entries+int64(window.groups.Len()), bytes+window.groups.Bytes()
			}
			return entries, bytes
		},
		Dump: func(emit func(*batch.Batch) error) error { return a.dump(newBatch(columns), emit) },
		Load: a.merge,
	}}
}

func (a *windowAggregate) dump(out *batch.Batch, emit func(*batch.Batch) error) error {
	for _, window := range a.open {
		err := window.groups.Each(batch.DefaultRows, func(groups []int32) error {
			return emit(fill(out, groups, func(groups []int32, columns []*batch.Vector) {
				last := len(columns) - 1
				window.groups.Save(groups, columns[:last])
				appendRepeated(columns[last], window.end, len(groups))
			}))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
