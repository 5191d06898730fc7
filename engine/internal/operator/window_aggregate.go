package operator

import (
	"cmp"
	"slices"
	"sort"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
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
	open   []*pane // by first, then last

	touched []*pane // those with rows of the current batch
	late    []int32

	out *batch.Batch
	// The output's columns: those that the groups fill, and the window's own.
	filled []*batch.Vector
	bounds windowBounds
	saved  *batch.Batch
}

// pane holds the groups of the rows that count in the same windows: those with
// the ends from first to last. Overlapping windows share panes, so that a row is
// added once. One that has missed its first windows gets a pane of its own.
type pane struct {
	first, last int64
	closeTime   int64 // of the first window
	groups      *agg.Groups
	rows        []int32
}

func newWindowAggregate(step *physical.Step, op *plan.Aggregate, env *Env) *windowAggregate {
	a := &windowAggregate{env: env, step: step, window: op.WindowOf(step.Node.Inputs[0]), out: newBatch(step.Columns)}
	if a.saved = newBatch(step.Grouping.SavedColumns()); step.Phase != physical.Local {
		a.filled, a.bounds = splitBounds(step.Node, a.window, a.out, a.window.Kind == plan.Session)
	}
	return a
}

func (a *windowAggregate) Push(_ int, b *batch.Batch) error {
	if a.step.Phase == physical.Global {
		return a.merge(b)
	}
	ends := b.Columns[a.step.WindowEnd].Ints
	if a.step.Sliced {
		a.sortIntoPanes(b, ends, b.Columns[a.step.WindowStart].Ints, a.window.Size)
	} else {
		a.sortIntoPanes(b, ends, ends, 0)
	}
	for _, p := range a.touched {
		p.groups.Add(b, p.rows)
	}
	a.env.drop(account.Late, b, a.late)
	return nil
}

// merge takes saved groups, each followed by the ends of its pane.
func (a *windowAggregate) merge(b *batch.Batch) error {
	width := len(a.saved.Columns)
	a.sortIntoPanes(b, b.Columns[width].Ints, b.Columns[width+1].Ints, 0)
	for _, p := range a.touched {
		p.groups.Merge(b.Columns[:width], p.rows)
	}
	return nil
}

// sortIntoPanes takes each row's last end from lasts, plus a shift.
func (a *windowAggregate) sortIntoPanes(b *batch.Batch, firsts, lasts []int64, shift int64) {
	for _, p := range a.touched {
		p.rows = p.rows[:0]
	}
	a.touched, a.late = a.touched[:0], a.late[:0]
	var p *pane
	for _, i := range b.Rows() {
		first, last, mark := firsts[i], lasts[i]+shift, b.Mark(i)
		if p == nil || p.first != first || p.last != last || p.closeTime <= mark {
			for first <= last && a.window.CloseTime(first) <= mark {
				first += a.window.Slide
			}
			if first > last {
				a.late = append(a.late, i)
				continue
			}
			p = a.paneOf(first, last, nil)
		}
		if p.rows = append(p.rows, i); len(p.rows) == 1 {
			a.touched = append(a.touched, p)
		}
	}
}

// paneOf finds a pane, or adds one that starts with groups if they are not nil.
func (a *windowAggregate) paneOf(first, last int64, groups *agg.Groups) *pane {
	at, found := slices.BinarySearchFunc(a.open, first, func(p *pane, first int64) int { return cmp.Or(cmp.Compare(p.first, first), cmp.Compare(p.last, last)) })
	if !found {
		if groups == nil {
			groups = agg.NewGroups(a.step.Grouping)
		}
		a.open = slices.Insert(a.open, at, &pane{first: first, last: last, closeTime: a.window.CloseTime(first), groups: groups})
	}
	return a.open[at]
}

func (a *windowAggregate) Advance(watermark int64) error {
	if a.window.ByClock && watermark == batch.FinalWatermark {
		return a.abandon()
	}
	for len(a.open) > 0 && a.open[0].closeTime <= watermark {
		n := sort.Search(len(a.open), func(k int) bool { return a.open[k].first > a.open[0].first })
		panes := slices.Clone(a.open[:n])
		clear(a.open[:n])
		a.open = a.open[n:]
		if err := a.close(panes); err != nil {
			return err
		}
	}
	return nil
}

// close emits the window that is the first of some panes, and moves them on to the next.
func (a *windowAggregate) close(panes []*pane) error {
	if a.step.Phase == physical.Local {
		return a.dump(panes, a.out, func(p *pane) error { return a.env.Emit(markAll(a.out, p.closeTime-1)) })
	}
	end, whole := panes[0].first, panes[0].groups
	if len(panes) > 1 && panes[0].last > end {
		whole = agg.NewGroups(a.step.Grouping)
	}
	for _, p := range panes {
		if err := a.addTo(whole, p.groups); err != nil {
			return err
		}
	}
	err := whole.Each(a.env.BatchRows, func(groups []int32) error {
		a.out.Reset(0)
		a.out.Size = len(groups)
		whole.Results(groups, a.filled)
		a.bounds.add(a.window, a.window.Start(end), end, len(groups))
		if err := whole.Err(); err != nil {
			return err
		}
		// The results stand just before the watermark that closed their window.
		return a.env.Emit(markAll(a.out, a.window.CloseTime(end)-1))
	})
	for _, p := range panes {
		if p.last > end && err == nil {
			err = a.moveOn(p)
		}
	}
	return err
}

// moveOn keeps a pane for its next window. The older rows take in the newer,
// which are fewer in a CUMULATE.
func (a *windowAggregate) moveOn(p *pane) error {
	next := a.paneOf(p.first+a.window.Slide, p.last, p.groups)
	newer := next.groups
	next.groups = p.groups
	return a.addTo(p.groups, newer)
}

func (a *windowAggregate) addTo(whole, part *agg.Groups) error {
	if whole == part {
		return nil
	}
	return part.Each(batch.DefaultRows, func(groups []int32) error {
		whole.Merge(fill(a.saved, groups, part.Save).Columns, batch.All(len(groups)))
		return nil
	})
}

// abandon accounts for the windows of processing time that outlast the input.
func (a *windowAggregate) abandon() error {
	defer func() { a.open = nil }()
	keys := len(a.step.Grouping.Keys)
	for _, p := range a.open {
		err := p.groups.Each(batch.DefaultRows, func(groups []int32) error {
			for _, rows := range fill(a.saved, groups, p.groups.Save).Columns[keys].Ints {
				dropUnfired(a.env, rows, p.last)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *windowAggregate) State() []state.Table {
	columns := append(a.step.Grouping.SavedColumns(), physical.PaneColumns...)
	return []state.Table{{
		Name: "open windows", Columns: columns, Keys: plan.Leading(len(a.step.Grouping.Keys)),
		Size: func() (entries, bytes int64) {
			for _, p := range a.open {
				entries, bytes = entries+int64(p.groups.Len()), bytes+p.groups.Bytes()
			}
			return entries, bytes
		},
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(columns)
			return a.dump(a.open, out, func(*pane) error { return emit(out) })
		},
		Load: a.merge,
	}}
}

// dump fills out with the saved groups of panes, and calls emit each time.
func (a *windowAggregate) dump(panes []*pane, out *batch.Batch, emit func(*pane) error) error {
	width := len(a.saved.Columns)
	for _, p := range panes {
		err := p.groups.Each(a.env.BatchRows, func(groups []int32) error {
			fill(out, groups, func(groups []int32, columns []*batch.Vector) {
				p.groups.Save(groups, columns[:width])
				appendRepeated(columns[width], p.first, len(groups))
				appendRepeated(columns[width+1], p.last, len(groups))
			})
			return emit(p)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
