package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// topN takes every change kind, and keeps each partition's rows in order. It
// inserts a row when it enters a range of ranks, and deletes it when it leaves.
// If rows can be retracted it remembers them all, and otherwise only those up
// to the end of the range.
type topN struct {
	defaults
	env *Env
	ranking
	numbers *batch.Vector // the last column of out, if the step adds one
	// unnumbered is set if that column is to be NULL.
	unnumbered bool
	// The range is from rank skip up to rank end, counting from 0.
	skip, end int64
	// byRank updates each rank whose row changes, and final emits only at the end.
	byRank, final bool
	out           *batch.Batch
	// ids and shown are the rows that out has yet to read, and their numbers. Gone
	// lists the rows that are kept only until then.
	ids, gone []int32
	shown     []int64
	leaving   []int32
	// released, if set, is told of each row that is forgotten.
	released func(id int32)
}

func newTopN(step *physical.Step, op *plan.Sort, env *Env) *topN {
	t := &topN{env: env, skip: op.Offset, end: op.End(), out: newBatch(step.Columns)}
	t.init(step.Inputs[0].From, plan.Partitioning{Order: op.Keys}, false, t.end)
	return t
}

func newRank(step *physical.Step, op *plan.Rank, env *Env) *topN {
	t := &topN{env: env, skip: op.First - 1, end: op.Last, final: step.Strategy == physical.FinalRank, out: newBatch(step.Columns)}
	t.init(step.Inputs[0].From, op.Partitioning, op.NewestFirst, t.end)
	t.numbers, t.unnumbered = t.out.Columns[len(t.columns)], op.Unnumbered
	t.byRank = !op.Unnumbered || op.First > 1 || op.Last == 1 && !t.retracts // as in Flink
	if t.final && !t.retracts && t.skip < t.end && t.end <= state.LongestShortlist {
		t.contest.places = int(t.end)
	}
	return t
}

func (t *topN) Push(_ int, b *batch.Batch) error {
	sets, rows := t.place(b), b.Rows()
	if t.contest.places > 0 {
		rows = t.contest.survivors(rows, sets, t.incoming, t.sets.Limit())
		t.env.dropAllBut(account.BeyondLimit, b, rows)
	}
	t.encoder.Encode(b.Columns, rows)
	t.leaving = t.leaving[:0]
	for k, i := range rows {
		switch set := sets[i]; {
		case t.incoming[i] > ^t.bars[set]:
			t.leaving = append(t.leaving, i)
			continue
		case b.Kind(i).Retracts():
			if !t.retract(set, k) {
				t.env.drop(account.Absent, b, []int32{i})
			}
		case t.canNeverEnter(set, b, i):
			t.leaving = append(t.leaving, i)
		default:
			t.insert(set, t.keep(set, k, b, i))
		}
		if len(b.Marks) > 0 && !t.final {
			markAll(t.out, b.Marks[i])
		}
		if t.out.Size >= t.env.BatchRows {
			if err := t.flush(); err != nil {
				return err
			}
		}
	}
	t.env.drop(account.BeyondLimit, b, t.leaving)
	if t.retracts || t.skip == t.end {
		t.forgetEmpty(sets, b.Rows())
	}
	return t.flush()
}

func (t *topN) canNeverEnter(set int32, b *batch.Batch, i int32) bool {
	return t.skip == t.end || !t.retracts && t.size(set) == t.end && !t.precedes(b, i, t.at(set, t.end-1))
}

// insert emits what follows from a new row at a rank: the rows after it have
// all moved down by one.
func (t *topN) insert(set int32, rank int64) {
	size := t.size(set)
	switch {
	case t.final || rank >= t.end:
	case t.byRank:
		for rank = max(rank, t.skip); rank < min(t.end, size); rank++ {
			if rank+1 == size {
				t.emit(set, rank, rank, batch.Insert)
				continue
			}
			t.emit(set, rank+1, rank, batch.UpdateBefore)
			t.emit(set, rank, rank, batch.UpdateAfter)
		}
	default:
		t.emit(set, t.end, 0, batch.Delete)
		t.emit(set, max(rank, t.skip), 0, batch.Insert)
	}
	if t.retracts || size < t.end {
		return
	}
	if size > t.end {
		t.release(set, t.at(set, t.end))
	}
	t.bars[set] = ^t.prefixes[t.at(set, t.end-1)]
}

// retract takes back the k-th row of the batch: the rows after it move up.
func (t *topN) retract(set int32, k int) (found bool) {
	id := t.find(k)
	if id == state.None {
		return false
	}
	switch rank, size := t.rank(set, id), t.size(set); {
	case rank >= t.end:
	case t.byRank:
		for rank = max(rank, t.skip); rank < min(t.end, size); rank++ {
			if rank+1 == size {
				t.emit(set, rank, rank, batch.Delete)
				continue
			}
			t.emit(set, rank, rank, batch.UpdateBefore)
			t.emit(set, rank+1, rank, batch.UpdateAfter)
		}
	default:
		t.emit(set, max(rank, t.skip), 0, batch.Delete)
		t.emit(set, t.end, 0, batch.Insert)
	}
	t.release(set, id)
	return true
}

// emit emits the row at a rank, if there is one, as having the rank shown.
func (t *topN) emit(set int32, rank, shown int64, kind batch.Kind) {
	if rank >= t.size(set) {
		return
	}
	t.ids, t.shown = append(t.ids, t.at(set, rank)), append(t.shown, shown+1)
	if t.out.Size++; !t.final {
		t.out.Kinds = append(t.out.Kinds, kind)
	}
}

// read copies the emitted rows out of the state.
func (t *topN) read() {
	t.rows.Read(t.ids, t.out.Columns[:len(t.columns)])
	switch {
	case t.unnumbered:
		t.numbers.AppendNulls(len(t.ids))
	case t.numbers != nil:
		first := t.numbers.Grow(len(t.ids))
		copy(t.numbers.Ints[first:], t.shown)
	}
	for _, id := range t.gone {
		t.rows.Remove(id)
	}
	t.ids, t.shown, t.gone = t.ids[:0], t.shown[:0], t.gone[:0]
}

func (t *topN) release(set, id int32) {
	t.unrank(set, id)
	if t.gone = append(t.gone, id); t.rows.IsRetractable() {
		t.read() // the next row may be its equal
	}
	if t.released != nil {
		t.released(id)
	}
}

func (t *topN) flush() error {
	t.read()
	defer t.out.Reset(0)
	return t.env.Emit(t.out)
}

func (t *topN) End(int) error {
	if !t.final {
		return nil
	}
	return t.sets.Each(t.env.BatchRows, func(sets []int32) error {
		for _, set := range sets {
			for rank := t.skip; rank < t.size(set); rank++ {
				if t.emit(set, rank, rank, batch.Insert); t.out.Size < t.env.BatchRows {
					continue
				}
				if err := t.flush(); err != nil {
					return err
				}
			}
		}
		return t.flush()
	})
}

func (t *topN) State() []state.Table { return t.tables() }
