package operator

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// timeQueue holds rows until the watermark reaches the time at which each is due.
//
// A row that is behind its own watermark is due just after that: where it would
// arrive if one subtask read all rows one by one. Any row still to come has a
// watermark no older than the operator's, so it is due later than those that were
// released, and neither batches nor threads change their order.
type timeQueue struct {
	columns []types.Field
	keys    []int
	rows    *state.Rows
	kinds   []batch.Kind // by id
	line    state.Timeline

	encoder state.Encoder
	ids     []int32
	marks   []int64
	out     *batch.Batch
}

func newTimeQueue(columns []types.Field, keys []int) *timeQueue {
	return &timeQueue{columns: columns, keys: keys, rows: state.NewRows(false), out: newBatch(columns)}
}

// add queues rows of b. When gives the time at which each is due, and what orders
// those of one time before their arrival does.
func (q *timeQueue) add(b *batch.Batch, rows []int32, when func(i int32) (due, tie int64)) {
	q.encoder.Encode(b.Columns[:len(q.columns)], rows)
	for k, i := range rows {
		id, _ := q.rows.Add(q.encoder.Row(k))
		q.kinds = state.Extend(q.kinds, q.rows.Limit())
		q.kinds[id] = b.Kind(i)
		due, tie := when(i)
		q.line.Add(due, tie, id)
	}
}

// release hands take the rows that are due, in order, about so many at a time;
// those of one time stay together. Each stands just before its time.
func (q *timeQueue) release(watermark int64, about int, take func(*batch.Batch) error) error {
	for q.line.Due(watermark) {
		q.ids, q.marks = q.ids[:0], q.marks[:0]
		for until := watermark; q.line.Due(until); {
			e := q.line.Take()
			if q.ids, q.marks = append(q.ids, e.ID), append(q.marks, e.At-1); len(q.ids) >= about {
				until = e.At
			}
		}
		if err := take(q.remove(q.ids, q.marks)); err != nil {
			return err
		}
	}
	return nil
}

// remove returns rows that have been taken from the line, and forgets them.
func (q *timeQueue) remove(ids []int32, marks []int64) *batch.Batch {
	fill(q.out, ids, q.rows.Read)
	q.out.Marks = append(q.out.Marks, marks...)
	changes := false
	for _, id := range ids {
		q.out.Kinds, changes = append(q.out.Kinds, q.kinds[id]), changes || q.kinds[id] != batch.Insert
		q.rows.Remove(id)
	}
	if !changes {
		q.out.Kinds = q.out.Kinds[:0]
	}
	return q.out
}

// table presents the rows in order, each followed by its place and its change.
func (q *timeQueue) table(name string) state.Table {
	width, columns := len(q.columns), withNumbers(q.columns, "due", "tie", "change")
	return state.Table{
		Name: name, Columns: columns, Keys: q.keys,
		Size: func() (int64, int64) { return int64(q.rows.Len()), q.rows.Bytes() + q.line.Bytes() },
		Dump: func(emit func(*batch.Batch) error) error {
			return dumpEach(slices.Values(q.line.Sorted()), columns, emit, func(e state.Entry, out []*batch.Vector) {
				q.rows.Read([]int32{e.ID}, out[:width])
				appendNumbers(out, e.At, e.Tie, int64(q.kinds[e.ID]))
			})
		},
		Load: func(b *batch.Batch) error {
			changes := *b
			changes.Kinds = make([]batch.Kind, b.Size)
			for _, i := range b.Rows() {
				changes.Kinds[i] = batch.Kind(b.Columns[width+2].Ints[i])
			}
			q.add(&changes, b.Rows(), func(i int32) (int64, int64) { return b.Columns[width].Ints[i], b.Columns[width+1].Ints[i] })
			return nil
		},
	}
}
