package operator

import (
	"cmp"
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
	radix   radixSort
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
	s := &sorter{env: env, columns: step.Columns, order: op.Keys, radix: radixSort{order: op.Keys}, skip: op.Offset, end: op.End(), pending: newBatch(step.Columns), worst: -1}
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
	rows := s.radix.sort(s.pending)
	kept := min(int64(len(rows)), s.end)
	s.env.drop(account.BeyondLimit, s.pending, rows[kept:])
	run := newBatch(s.columns)
	run.Append(s.pending, rows[:kept])
	return run
}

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
	merger := runMerger{sorter: &s.radix, stretch: newBatch(s.columns)}
	for _, run := range spilled {
		merger.runs = append(merger.runs, runCursor{more: run.Reader()})
	}
	for _, run := range append(s.runs, s.sortPending()) {
		merger.runs = append(merger.runs, runCursor{rows: run})
	}
	s.runs, s.pending, s.worst = nil, newBatch(s.columns), -1
	out := newBatch(s.columns)
	for rank := int64(0); ; {
		stretch, rows, err := merger.next()
		if err = cmp.Or(err, s.env.Context.Err()); err != nil || len(rows) == 0 {
			return err
		}
		size := int64(len(rows))
		from, to := min(max(skip-rank, 0), size), min(max(s.end-rank, 0), size)
		s.env.drop(account.BeyondLimit, stretch, rows[:from])
		for some := range slices.Chunk(rows[from:to], batchRows) {
			out.Reset(0)
			out.Append(stretch, some)
			if err := emit(out); err != nil {
				return err
			}
		}
		s.env.drop(account.BeyondLimit, stretch, rows[to:])
		rank += size
	}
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
