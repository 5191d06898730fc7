package operator

import (
	"container/heap"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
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

	runs    []*batch.Batch // each sorted
	pending *batch.Batch   // not yet sorted
	// worst is the row, of pending, that a new row must beat; or -1.
	worst int
	rows  []int32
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
		s.rows = s.rows[:0]
		for _, i := range rows {
			if s.order.compare(b.Columns, int(i), s.pending.Columns, s.worst) < 0 {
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

func (s *sorter) End(int) error {
	cursors := &runHeap{order: s.order}
	for number, run := range append(s.runs, s.sortPending()) {
		if run.Size > 0 {
			cursors.runs = append(cursors.runs, runCursor{run: run, number: number})
		}
	}
	s.runs, s.pending = nil, newBatch(s.columns)
	heap.Init(cursors)
	out := newBatch(s.columns)
	for rank := int64(0); cursors.Len() > 0; rank++ {
		run, i := cursors.next()
		if row := []int32{i}; rank < s.skip || rank >= s.end {
			s.env.drop(account.BeyondLimit, run, row)
		} else {
			out.Append(run, row)
		}
		if out.Size == s.env.BatchRows || cursors.Len() == 0 {
			if err := s.env.Emit(out); err != nil {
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
	return []state.Table{table}
}

// batchesTable presents rows that are kept as batches. It lacks a Load.
func batchesTable(name string, columns []types.Field, batches func() []*batch.Batch) state.Table {
	return state.Table{
		Name: name, Columns: columns,
		Size: func() (rows, bytes int64) {
			for _, b := range batches() {
				rows += int64(b.Size)
			}
			const bytesPerValue = 16 // the text of strings is not counted
			return rows, rows * int64(len(columns)) * bytesPerValue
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
	number, at int
}

func (h *runHeap) next() (*batch.Batch, int32) {
	first := h.runs[0]
	if h.runs[0].at++; h.runs[0].at == first.run.Size {
		heap.Pop(h)
	} else {
		heap.Fix(h, 0)
	}
	return first.run, int32(first.at)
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
