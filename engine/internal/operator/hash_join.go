package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// hashJoin takes inserts. It keeps all of its build side, and then pairs the
// rows of its probe side as they pass.
type hashJoin struct {
	defaults
	pairing

	build, probed *joinSide
	built, done   bool
	// early holds probe rows that came before the build side ended, as they
	// must when one step feeds both sides.
	early []*batch.Batch

	matched   bool
	unmatched []int32
}

func newHashJoin(step *physical.Step, op *plan.Join, env *Env) *hashJoin {
	j := &hashJoin{pairing: newPairing(step, op, env)}
	j.side = 1 - step.BuildSide
	j.build, j.probed = j.sides[step.BuildSide], j.sides[j.side]
	return j
}

func (j *hashJoin) Wants(input int) bool { return j.built || input != j.side }

func (j *hashJoin) Push(input int, b *batch.Batch) error {
	switch {
	case input != j.side:
		rows := b.Rows()
		if !j.build.outer {
			_, rows = j.build.keyOf(b)
			j.env.dropAllBut(account.Unmatched, b, rows)
		}
		j.build.addAll(j.keys, b, rows)
		return nil
	case !j.built:
		j.early = append(j.early, b.Clone())
		return nil
	default:
		return j.pair(b)
	}
}

func (j *hashJoin) pair(b *batch.Batch) error {
	j.b, j.unmatched = b, j.unmatched[:0]
	key, keyed := j.probed.keyOf(b)
	keys := j.keys.Find(key, keyed)
	for _, i := range b.Rows() {
		rowKey := state.None
		if len(keyed) > 0 && keyed[0] == i {
			rowKey, keyed = keys[i], keyed[1:]
		}
		if j.isSettled(rowKey) {
			continue
		}
		if err := j.probe(i, rowKey, j); err != nil {
			return err
		}
	}
	err := j.flush(j)
	j.env.drop(j.dropReason(j.side), b, j.unmatched)
	return err
}

// isSettled reports whether the kept rows of a key need no further match.
func (j *hashJoin) isSettled(key int32) bool {
	if j.kind == plan.Pairs || j.side == plan.Left || j.condition != nil {
		return false
	}
	first := j.build.byKey.First(key)
	return first != state.None && j.build.matches[first] > 0
}

func (j *hashJoin) match(row, kept int32) {
	if j.kind == plan.Pairs {
		j.output.add(row, kept, batch.Insert)
	}
	if j.matched = true; j.build.outer {
		j.build.matches[kept]++
	}
}

func (j *hashJoin) endRow(row int32) {
	kept := j.matched
	switch {
	case j.kind != plan.Pairs && j.side == plan.Left:
		kept = j.judge(row, state.None, j.matched, batch.Insert)
	case !j.matched && j.probed.outer:
		j.output.add(row, state.None, batch.Insert)
		kept = true
	}
	if j.matched = false; !kept {
		j.unmatched = append(j.unmatched, row)
	}
}

func (j *hashJoin) End(input int) error {
	if input == j.side {
		j.done = true
	} else {
		j.built = true
		for _, b := range j.early {
			if err := j.pair(b); err != nil {
				return err
			}
		}
		j.early = nil
	}
	if !j.built || !j.done || !j.build.outer {
		return nil
	}
	return j.finishBuildRows()
}

// finishBuildRows emits the kept rows whose fate depends on having a match.
func (j *hashJoin) finishBuildRows() error {
	j.b = nil
	dropped := newBatch(j.build.columns)
	return j.build.rows.Each(j.env.BatchRows, func(ids []int32) error {
		j.unmatched = j.unmatched[:0]
		for _, id := range ids {
			switch hasMatch := j.build.matches[id] > 0; {
			case j.kind == plan.Pairs && !hasMatch:
				j.output.add(state.None, id, batch.Insert)
			case j.kind != plan.Pairs && !j.judge(state.None, id, hasMatch, batch.Insert):
				j.unmatched = append(j.unmatched, id)
			}
		}
		j.env.Ledger.Drop(j.dropReason(plan.Left), len(j.unmatched), func(k int) string {
			return j.env.show(fill(dropped, j.unmatched[k:k+1], j.build.rows.Read), 0)
		})
		return j.emit()
	})
}

func (j *hashJoin) State() []state.Table {
	early := batchesTable("early probe rows", j.probed.columns, func() []*batch.Batch { return j.early })
	early.Keys = j.probed.keyColumns
	early.Load = func(b *batch.Batch) error {
		j.early = append(j.early, b.Clone())
		return nil
	}
	return []state.Table{j.build.table("build rows", j.keys), early}
}
