package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// streamJoin takes every change kind on both sides, and remembers every row
// that could still match. A row of an outer side is emitted with NULLs while it
// has no match; that is taken back when its first match arrives, and emitted
// again when its last one leaves.
type streamJoin struct {
	defaults
	pairing

	ids     []int32 // by position: the id under which the row is kept
	matched int64   // the matches of the row being paired

	emptied, absent, keyless []int32
}

func newStreamJoin(step *physical.Step, op *plan.Join, env *Env) *streamJoin {
	return &streamJoin{pairing: newPairing(step, op, env)}
}

func (j *streamJoin) Push(side int, b *batch.Batch) error {
	j.b, j.side, j.ids = b, side, batch.Resize(j.ids, b.Size)
	j.emptied, j.absent, j.keyless = j.emptied[:0], j.absent[:0], j.keyless[:0]
	own := j.sides[side]
	key, keyed := own.keyOf(b)
	keys := j.keys.Insert(key, keyed)
	own.encoder.Encode(b.Columns, keyed)

	k := 0
	for _, i := range b.Rows() {
		rowKey := state.None
		if j.ids[i] = state.None; k < len(keyed) && keyed[k] == i {
			rowKey, k = keys[i], k+1
			if !j.remember(i, rowKey, k-1) {
				continue
			}
		} else if !own.outer || j.kind == plan.Semi {
			j.keyless = append(j.keyless, i)
		}
		if err := j.probe(i, rowKey, j); err != nil {
			return err
		}
	}
	j.env.drop(account.Absent, b, j.absent)
	j.env.drop(account.Unmatched, b, j.keyless)
	j.forgetUnusedKeys()
	return j.flush(j)
}

// remember applies the row at position i, the k-th encoded, to its side. It
// reports false for the retraction of a row that is not there.
func (j *streamJoin) remember(i, key int32, k int) bool {
	own := j.sides[j.side]
	if !j.b.Kind(i).Retracts() {
		j.ids[i] = own.add(key, k)
		return true
	}
	j.emptied = append(j.emptied, key)
	found := own.remove(key, k)
	if !found {
		j.absent = append(j.absent, i)
	}
	return found
}

func (j *streamJoin) forgetUnusedKeys() {
	for _, key := range j.emptied {
		if j.keys.Has(key) && j.sides[plan.Left].byKey.First(key) == state.None && j.sides[plan.Right].byKey.First(key) == state.None {
			j.keys.Remove(key)
		}
	}
}

func (j *streamJoin) match(row, kept int32) {
	other, kind := j.sides[1-j.side], j.b.Kind(row)
	copies := other.rows.Copies(kept)
	j.matched += int64(copies)
	if j.kind != plan.Pairs {
		j.recount(kept, kind)
		return
	}
	if !other.outer {
		j.repeat(copies, row, kept, j.kindOf(row))
		return
	}
	if other.matches[kept] == 0 {
		j.repeat(copies, state.None, kept, batch.Delete)
	}
	j.repeat(copies, row, kept, j.kindOf(row))
	if other.matches[kept] += kind.Sign(); other.matches[kept] == 0 {
		j.repeat(copies, state.None, kept, batch.Insert)
	}
}

// recount applies a change of the right side to a left row that it matches, in
// a join that only looks for matches.
func (j *streamJoin) recount(kept int32, kind batch.Kind) {
	if j.side == plan.Left {
		return
	}
	left := j.sides[plan.Left]
	hadMatch := left.matches[kept] > 0
	if left.matches[kept] += kind.Sign(); hadMatch == (left.matches[kept] > 0) {
		return
	}
	leaves, enters := batch.Delete, batch.Insert
	if j.kind == plan.Semi {
		leaves, enters = kind, kind
	}
	for range left.rows.Copies(kept) {
		j.judge(state.None, kept, hadMatch, leaves)
		j.judge(state.None, kept, !hadMatch, enters)
	}
}

func (j *streamJoin) endRow(row int32) {
	if own := j.sides[j.side]; own.outer {
		if j.kind != plan.Pairs {
			j.judge(row, state.None, j.matched > 0, j.b.Kind(row))
		} else if j.matched == 0 {
			j.output.add(row, state.None, j.kindOf(row))
		}
		if id := j.ids[row]; id != state.None {
			own.matches[id] = j.matched
		}
	}
	j.matched = 0
}

// kindOf follows Flink: where padding may come between the halves of an
// update, they become a delete and an insert.
func (j *streamJoin) kindOf(row int32) batch.Kind {
	switch kind := j.b.Kind(row); {
	case kind.Retracts() && j.sides[j.side].outer:
		return batch.Delete
	case !kind.Retracts() && (j.sides[plan.Left].outer || j.sides[plan.Right].outer):
		return batch.Insert
	default:
		return kind
	}
}

func (j *streamJoin) repeat(copies, row, kept int32, kind batch.Kind) {
	for range copies {
		j.output.add(row, kept, kind)
	}
}

func (j *streamJoin) State() []state.Table {
	return []state.Table{j.sides[plan.Left].table("left rows", j.keys), j.sides[plan.Right].table("right rows", j.keys)}
}

func (j *streamJoin) forgetKeys(side int, rows *batch.Batch) {
	own := j.sides[side]
	key, keyed := own.keyOf(rows)
	keys := j.keys.Find(key, keyed)
	own.encoder.Encode(rows.Columns, keyed)
	j.emptied = j.emptied[:0]
	for k, i := range keyed {
		for keys[i] != state.None && own.remove(keys[i], k) {
			j.emptied = append(j.emptied, keys[i])
		}
	}
	j.forgetUnusedKeys()
}
