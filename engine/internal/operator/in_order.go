package operator

import (
	"cmp"
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// inOrder takes inserts, and hands them to another operator in the order of
// their time, as the watermark passes. In batch mode that is at the end.
type inOrder struct {
	env       *Env
	inner     Operator
	order     rowOrder // a time first
	time      timeColumn
	streaming bool
	// lateBy is how far behind its watermark a row must be to be dropped here.
	lateBy int64
	queue  *timeQueue

	timed, kept []int32
	sorted      *batch.Batch
}

// neverLate is the lateBy that leaves the inner operator to judge.
const neverLate = math.MaxInt64

func newInOrder(step *physical.Step, p plan.Partitioning, lateBy int64, inner Operator, env *Env) *inOrder {
	columns := step.Inputs[0].From.Columns
	return &inOrder{
		env: env, inner: inner, order: p.Order, time: newTimeColumn(columns, p.Order[0].Column), streaming: step.Streaming,
		lateBy: lateBy, queue: newTimeQueue(columns, p.Partition), sorted: newBatch(columns),
	}
}

// newFirstRow keeps each key's first row by event time. As in Flink, a row at
// the watermark is not late.
func newFirstRow(step *physical.Step, op *plan.Rank, env *Env) *inOrder {
	first := *op
	first.Order = nil
	return newInOrder(step, op.Partitioning, 1, newRank(step, &first, env), env)
}

func (o *inOrder) Push(_ int, b *batch.Batch) error {
	if !o.streaming {
		b = &batch.Batch{Columns: b.Columns, Size: b.Size, Selection: b.Selection}
	}
	timed := b.Columns[o.time.column].WithoutNulls(b.Rows(), &o.timed)
	o.env.dropAllBut(account.Filtered, b, timed)
	o.kept = o.kept[:0]
	for _, i := range timed {
		if at, mark := o.time.at(b, i), b.Mark(i); at <= mark && mark-at >= o.lateBy {
			o.env.drop(account.Late, b, []int32{i})
		} else {
			o.kept = append(o.kept, i)
		}
	}
	o.queue.add(b, o.kept, func(i int32) (int64, int64) {
		return max(o.time.at(b, i), b.Mark(i)+1), b.Columns[o.time.column].Ints[i]
	})
	return nil
}

func (o *inOrder) Advance(watermark int64) error {
	if !o.streaming && watermark != batch.FinalWatermark {
		return nil
	}
	if err := o.queue.release(watermark, o.env.BatchRows, o.take); err != nil {
		return err
	}
	return o.inner.Advance(watermark)
}

func (o *inOrder) take(b *batch.Batch) error {
	if len(o.order) == 1 {
		return o.inner.Push(0, b)
	}
	o.kept = append(o.kept[:0], b.Rows()...)
	slices.SortStableFunc(o.kept, func(i, j int32) int {
		return cmp.Or(cmp.Compare(b.Marks[i], b.Marks[j]), o.order.compare(b.Columns, int(i), b.Columns, int(j)))
	})
	o.sorted.Reset(0)
	o.sorted.Append(b, o.kept)
	return o.inner.Push(0, o.sorted)
}

func (o *inOrder) End(input int) error { return o.inner.End(input) }

func (o *inOrder) forgetKeys(input int, keys *batch.Batch) {
	o.inner.(forgetful).forgetKeys(input, keys)
}

func (o *inOrder) State() []state.Table {
	return append(o.inner.State(), o.queue.table("waiting rows"))
}

// progress is the last row that has been taken in order.
type progress struct {
	time, mark int64
	rows       int64
}

// admits reports whether a row may follow. It must be later, or have waited for
// the same watermark.
func (p *progress) admits(time, mark int64) bool {
	return p.rows == 0 || time > p.time || time == p.time && mark == p.mark
}

// timeSort takes rows in order, and drops those that come after a later one was sent.
type timeSort struct {
	defaults
	env  *Env
	time timeColumn
	sent progress
	kept []int32
	view batch.Batch
}

func newTimeSort(step *physical.Step, op *plan.Sort, env *Env) *inOrder {
	inner := &timeSort{env: env, time: newTimeColumn(step.Columns, op.Keys[0].Column)}
	return newInOrder(step, plan.Partitioning{Order: op.Keys}, neverLate, inner, env)
}

func (s *timeSort) Push(_ int, b *batch.Batch) error {
	s.kept = s.kept[:0]
	for _, i := range b.Rows() {
		if at := s.time.at(b, i); s.sent.admits(at, b.Mark(i)) {
			s.kept, s.sent = append(s.kept, i), progress{at, b.Mark(i), s.sent.rows + 1}
		}
	}
	s.env.dropAllBut(account.Late, b, s.kept)
	return s.env.emitRows(&s.view, b, s.kept)
}

func (s *timeSort) State() []state.Table {
	columns := withNumbers(nil, "time", "watermark", "rows")
	return []state.Table{{
		Name: "last row sent", Columns: columns,
		Size: func() (_, _ int64) { return 0, 0 },
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(slices.Values([]progress{s.sent}), columns, emit, func(p progress, out []*batch.Vector) { appendNumbers(out, p.time, p.mark, p.rows) })
		},
		Load: func(b *batch.Batch) error {
			i := b.Rows()[0]
			s.sent = progress{b.Columns[0].Ints[i], b.Columns[1].Ints[i], b.Columns[2].Ints[i]}
			return nil
		},
	}}
}
