package operator

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/spill"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// runRows is the length of a sorted run. Sorting one takes milliseconds, so a
// cancel is never kept waiting.
const runRows = 1 << 16

// sorter takes inserts, and emits them in order at the end. Equal rows keep
// their order of arrival. With a small limit it remembers only the best rows.
type sorter struct {
	defaults
	env     *Env
	columns []types.Field
	order   rowOrder
	// The rows to emit are those from rank skip up to rank end.
	skip, end int64

	spilled []*spill.Run   // each sorted, and earlier than the runs
	runs    []*batch.Batch // each sorted
	pending *batch.Batch   // not yet sorted
	// worst is the row, of pending, that a new row must beat; or -1.
	worst    int
	rows     []int32
	prefixes []uint64
}

func newSort(step *physical.Step, op *plan.Sort, env *Env) *sorter {
	s := &sorter{env: env, columns: step.Columns, order: op.Keys, skip: op.Offset, end: op.End(), pending: newBatch(step.Columns), worst: -1}
	if step.Phase == physical.Local {
		s.skip = 0
	}
	return s
}

func (s *sorter) Push(_ int, b *batch.Batch) error {
	rows := b.Rows()
	if s.worst >= 0 {
		s.rows, s.prefixes = s.rows[:0], s.order.prefixes(b, s.prefixes)
		worst := sortPrefix(s.order[0], s.pending.Columns[s.order[0].Column], s.worst)
		for _, i := range rows {
			if s.prefixes[i] <= worst && s.order.compare(b.Columns, int(i), s.pending.Columns, s.worst) < 0 {
				s.rows = append(s.rows, i)
			}
		}
		rows = s.rows
		s.env.dropAllBut(account.BeyondLimit, b, rows)
	}
	s.pending.Append(&batch.Batch{Columns: b.Columns}, rows)
	switch size := int64(s.pending.Size); {
	case s.end <= runRows/2 && size >= 2*s.end+int64(s.env.BatchRows):
		s.pending = s.sortPending()
		s.worst = s.pending.Size - 1
	case s.end > runRows/2 && size >= runRows:
		s.runs = append(s.runs, s.sortPending())
		s.pending.Reset(0)
	}
	return nil
}

// sortPending returns the pending rows in order, less those beyond the limit.
func (s *sorter) sortPending() *batch.Batch {
	rows := s.order.sort(s.pending)
	kept := min(int64(len(rows)), s.end)
	s.env.drop(account.BeyondLimit, s.pending, rows[kept:])
	run := newBatch(s.columns)
	run.Append(s.pending, rows[:kept])
	return run
}

// mergeRows is how many rows of each spilled run are in memory while they are merged.
const mergeRows = 256

func (s *sorter) End(int) error { return s.merge(s.spilled, s.skip, s.env.BatchRows, s.env.Emit) }

// Spill implements Spiller.
func (s *sorter) Spill(to *spill.File) error {
	run := to.NewRun(s.columns)
	err := s.merge(nil, 0, mergeRows, func(b *batch.Batch) error { return cmp.Or(s.env.Context.Err(), run.Write(b, b.Rows())) })
	s.spilled = append(s.spilled, run)
	return cmp.Or(err, run.Seal())
}

// merge emits, from rank skip on, the rows in memory and those of some spilled
// runs. It leaves none in memory.
func (s *sorter) merge(spilled []*spill.Run, skip int64, batchRows int, emit func(*batch.Batch) error) error {
	cursors := &runHeap{order: s.order}
	for _, run := range spilled {
		cursor := runCursor{more: run.Reader(), number: len(cursors.runs)}
		if more, err := cursor.refill(); err != nil {
			return err
		} else if more {
			cursors.runs = append(cursors.runs, cursor)
		}
	}
	for _, run := range append(s.runs, s.sortPending()) {
		if run.Size > 0 {
			cursors.runs = append(cursors.runs, runCursor{run: run, number: len(cursors.runs)})
		}
	}
	s.runs, s.pending, s.worst = nil, newBatch(s.columns), -1
	heap.Init(cursors)
	out := newBatch(s.columns)
	for rank := int64(0); cursors.Len() > 0; rank++ {
		if first := cursors.runs[0]; rank < skip || rank >= s.end {
			s.env.drop(account.BeyondLimit, first.run, []int32{int32(first.at)})
		} else {
			out.Append(first.run, []int32{int32(first.at)})
		}
		if err := cursors.advance(); err != nil {
			return err
		}
		if out.Size == batchRows || cursors.Len() == 0 {
			if err := emit(out); err != nil {
				return err
			}
			out.Reset(0)
		}
	}
	return nil
}

func (s *sorter) State() []state.Table {
	table := batchesTable("rows", s.columns, func() []*batch.Batch { return append(slices.Clip(s.runs), s.pending) })
	table.Load = func(b *batch.Batch) error { return s.Push(0, b) }
	inMemory := table.Dump
	table.Dump = func(emit func(*batch.Batch) error) error {
		for _, run := range s.spilled {
			if err := run.Each(batch.DefaultRows, emit); err != nil {
				return err
			}
		}
		return inMemory(emit)
	}
	return []state.Table{table}
}

// batchesTable presents rows that are kept as batches. It lacks a Load.
func batchesTable(name string, columns []types.Field, batches func() []*batch.Batch) state.Table {
	return state.Table{
		Name: name, Columns: columns,
		Size: func() (rows, bytes int64) {
			var sample *batch.Batch
			for _, b := range batches() {
				if rows += int64(b.Size); b.Size > 0 {
					sample = b
				}
			}
			if sample == nil {
				return 0, 0
			}
			return rows, rows * sample.BytesPerRow()
		},
		Dump: func(emit func(*batch.Batch) error) error {
			for _, b := range batches() {
				if err := emit(b); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// runHeap merges sorted runs. Of equal rows, the earlier run's comes first.
type runHeap struct {
	order rowOrder
	runs  []runCursor
}

type runCursor struct {
	run        *batch.Batch
	more       *spill.Reader // nil if run is all there is
	number, at int
}

// refill reports whether there are more rows.
func (c *runCursor) refill() (more bool, err error) {
	if c.more == nil {
		return false, nil
	}
	c.at = 0
	c.run, err = c.more.Next(mergeRows)
	return err == nil && c.run.Size > 0, err
}

// advance passes the first row.
func (h *runHeap) advance() (err error) {
	first, more := &h.runs[0], true
	if first.at++; first.at == first.run.Size {
		more, err = first.refill()
	}
	if more {
		heap.Fix(h, 0)
	} else if err == nil {
		heap.Pop(h)
	}
	return err
}

func (h *runHeap) Len() int      { return len(h.runs) }
func (h *runHeap) Swap(i, j int) { h.runs[i], h.runs[j] = h.runs[j], h.runs[i] }
func (h *runHeap) Push(run any)  { h.runs = append(h.runs, run.(runCursor)) }

func (h *runHeap) Pop() any {
	last := h.runs[len(h.runs)-1]
	h.runs = h.runs[:len(h.runs)-1]
	return last
}

func (h *runHeap) Less(i, j int) bool {
	a, b := &h.runs[i], &h.runs[j]
	order := h.order.compare(a.run.Columns, a.at, b.run.Columns, b.at)
	return order < 0 || order == 0 && a.number < b.number
}
