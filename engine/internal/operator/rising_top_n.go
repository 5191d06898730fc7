package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
)

// risingTopN is a topN of groups that never leave or fall, as when they are
// ordered by COUNT(*) DESC. A group that drops out can return only by an update,
// so it remembers just the first rows, and as in Flink updates them in place.
type risingTopN struct {
	*topN
	groups  keyed
	rowOf   []int32 // by group: the id of its row, plus one
	groupOf []int32 // by id
	idle    []int32 // groups that may have no row
}

// orRising returns the better operator where a step allows it.
func (t *topN) orRising(step *physical.Step) Operator {
	if step.Identity == nil {
		return t
	}
	r := &risingTopN{topN: t, groups: newKeyed(t.columns, step.Identity)}
	t.retracts, t.byRank = false, t.byRank || t.skip > 0 || t.end == 1
	t.released = func(id int32) {
		if group := r.groupOf[id]; r.rowOf[group] == id+1 {
			r.rowOf[group], r.idle = 0, append(r.idle, group)
		}
	}
	return r
}

func (r *risingTopN) Push(_ int, b *batch.Batch) error {
	r.take(b)
	return r.flush()
}

func (r *risingTopN) take(b *batch.Batch) {
	sets, groups := r.begin(b), r.groups.of(b, b.Rows())
	r.rowOf, r.leaving = state.Extend(r.rowOf, r.groups.Limit()), r.leaving[:0]
	for k, i := range b.Rows() {
		set, group := sets[i], groups[i]
		switch old := r.rowOf[group] - 1; {
		case b.Kind(i).Retracts(): // the new row follows
			r.idle = append(r.idle, group)
		case old != state.None:
			r.update(set, group, old, k, b, i)
		case r.canNeverEnter(set, b, i):
			r.leaving, r.idle = append(r.leaving, i), append(r.idle, group)
		default:
			r.insert(set, r.own(set, group, r.keep(set, k, b, i)))
		}
	}
	r.env.drop(account.BeyondLimit, b, r.leaving)
	r.forgetEmpty(sets, b.Rows())
	r.forgetIdle()
}

// own makes the row at a rank that of a group, and returns the rank.
func (r *risingTopN) own(set, group int32, rank int64) int64 {
	id := r.at(set, rank)
	r.groupOf = state.Extend(r.groupOf, int(id)+1)
	r.rowOf[group], r.groupOf[id] = id+1, group
	return rank
}

func (r *risingTopN) update(set, group, old int32, k int, b *batch.Batch, i int32) {
	was := r.rank(set, old)
	if r.order.compare(b.Columns, int(i), r.sortColumns, int(old)) == 0 { // it keeps its place among equals
		arrival := r.arrivals[old]
		r.emitShown(set, was, was, batch.UpdateBefore)
		r.release(set, old)
		r.emitShown(set, r.own(set, group, r.add(set, k, b, i, arrival)), was, batch.UpdateAfter)
		return
	}
	now := r.own(set, group, r.keep(set, k, b, i))
	switch {
	case now > was: // the group had outlived its TTL, and has started afresh
		r.fall(set, was, now)
	case r.byRank:
		// The group's old row leaves before its new one enters.
		for rank := now; rank <= was; rank++ {
			if rank < was {
				r.emitShown(set, rank+1, rank, batch.UpdateBefore)
			}
			if rank == now {
				r.emitShown(set, was+1, was, batch.UpdateBefore)
			}
			r.emitShown(set, rank, rank, batch.UpdateAfter)
		}
	default:
		r.emit(set, was+1, 0, batch.UpdateBefore)
		r.emit(set, now, 0, batch.UpdateAfter)
	}
	r.release(set, old)
}

// fall moves up the rows between a group's old rank and its new, lower one.
func (r *risingTopN) fall(set int32, was, now int64) {
	for rank := was; rank < now && r.byRank; rank++ {
		r.emitShown(set, rank, rank, batch.UpdateBefore)
		r.emitShown(set, rank+1, rank, batch.UpdateAfter)
	}
	if !r.byRank {
		r.emit(set, was, 0, batch.UpdateBefore)
		r.emit(set, now, 0, batch.UpdateAfter)
	}
}

func (r *risingTopN) emitShown(set int32, rank, shown int64, kind batch.Kind) {
	if shown >= r.skip {
		r.emit(set, rank, shown, kind)
	}
}

func (r *risingTopN) forgetIdle() {
	for _, group := range r.idle {
		if r.rowOf[group] == 0 && r.groups.Has(group) {
			r.groups.Remove(group)
		}
	}
	r.idle = r.idle[:0]
}

func (r *risingTopN) forgetKeys(_ int, keys *batch.Batch) {
	r.forgetSets(keys, r.release)
	r.forgetIdle()
}

func (r *risingTopN) State() []state.Table {
	tables := r.tables()
	tables[0].Load = func(b *batch.Batch) error {
		r.take(b)
		r.read()
		r.out.Reset(0)
		return nil
	}
	return tables
}
