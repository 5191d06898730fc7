package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// hashJoin takes inserts. It keeps all of its build side, and then pairs the
// rows of its probe side as they pass.
type hashJoin struct {
	defaults
	pairing

	build, probed *joinSide
	built, done   bool
	// kept stands in for the build side's rows. While no two of them share a key,
	// each has its key's id, and the build side's lists are not made.
	kept   *state.Columns
	unique bool
	// distinct is set if the join only looks for matches among them, and keeps equal ones once.
	distinct *state.Keys
	// early holds probe rows that came before the build side ended, as they
	// must when one step feeds both sides.
	early []*batch.Batch

	matched            bool
	partnered, leaving []int32
	// beside holds the build side's columns at the positions of the probe rows.
	beside       []*batch.Vector
	wide, picked batch.Batch
}

func newHashJoin(step *physical.Step, op *plan.Join, env *Env) *hashJoin {
	j := &hashJoin{pairing: newPairing(step, op, env), unique: true}
	j.side = 1 - step.BuildSide
	j.build, j.probed = j.sides[step.BuildSide], j.sides[j.side]
	columns := types.TypesOf(j.build.columns)
	j.kept, j.beside = state.NewColumns(columns), batch.NewVectors(columns)
	if j.read[step.BuildSide] = j.kept.Read; j.looksForProbeRows() {
		j.distinct = state.NewKeys(columns)
	}
	return j
}

// looksForProbeRows reports whether the join only tells if each probe row has a match.
func (j *hashJoin) looksForProbeRows() bool { return j.kind != plan.Pairs && j.side == plan.Left }

func (j *hashJoin) Wants(input int) bool { return j.built || input != j.side }

func (j *hashJoin) Push(input int, b *batch.Batch) error {
	switch {
	case input != j.side:
		rows := b.Rows()
		if !j.build.outer {
			_, rows = j.build.keyOf(b)
			j.env.dropAllBut(account.Unmatched, b, rows)
		}
		j.keep(b, rows)
		return nil
	case !j.built:
		j.early = append(j.early, b.Clone())
		return nil
	default:
		return j.pair(b)
	}
}

// keep adds rows to the build side.
func (j *hashJoin) keep(b *batch.Batch, rows []int32) {
	columns := b.Columns[:len(j.build.columns)]
	if j.distinct != nil {
		rows = j.firstCopies(columns, rows)
	}
	j.build.key = b.Pick(j.build.keyColumns, j.build.key)
	keys, first := j.keys.Insert(j.build.key, rows), int32(j.kept.Len())
	if j.kept.Add(columns, rows); j.build.outer {
		j.build.matches = state.Extend(j.build.matches, j.kept.Len())
	}
	if j.unique && j.keys.Len() == j.kept.Len() {
		return
	}
	if j.unique {
		j.unique = false
		for id := range first {
			j.build.byKey.Add(id, id)
		}
	}
	for k, i := range rows {
		j.build.byKey.Add(keys[i], first+int32(k))
	}
}

func (j *hashJoin) firstCopies(columns []*batch.Vector, rows []int32) []int32 {
	next := int32(j.distinct.Len())
	ids := j.distinct.Insert(columns, rows)
	j.partnered = j.partnered[:0]
	for _, i := range rows {
		if ids[i] == next {
			j.partnered, next = append(j.partnered, i), next+1
		}
	}
	return j.partnered
}

func (j *hashJoin) pair(b *batch.Batch) error {
	key, keyed := j.probed.keyOf(b)
	keys := j.keys.Find(key, keyed)
	rows := state.Found(keys, keyed, &j.partnered)
	j.b, j.leaving = b, j.leaving[:0]
	if !j.unique {
		return j.pairMany(b, rows, keys)
	}
	return j.pairOnce(b, rows, keys)
}

// pairOnce is for a build side with one row for each key, which is the usual case.
// The probe rows then need not be copied: their partners are put beside them.
func (j *hashJoin) pairOnce(b *batch.Batch, rows, ids []int32) (err error) {
	if j.kind == plan.Pairs || j.condition != nil {
		if rows, err = j.widen(b, rows, ids); err != nil {
			return err
		}
	}
	for k := 0; j.build.outer && k < len(rows); k++ {
		j.build.matches[ids[rows[k]]]++
	}
	if j.kind != plan.Pairs || j.probed.outer {
		j.leaving = appendAllBut(j.leaving, b.Rows(), rows)
	}
	switch {
	case j.kind == plan.Pairs && j.probed.outer:
		for _, column := range j.beside {
			for _, i := range j.leaving {
				column.SetNull(int(i))
			}
		}
		return j.env.emitRows(&j.picked, &j.wide, b.Rows())
	case j.kind == plan.Pairs:
		j.env.dropAllBut(account.Unmatched, b, rows)
		return j.env.emitRows(&j.picked, &j.wide, rows)
	case !j.looksForProbeRows():
		j.env.drop(account.Unmatched, b, j.leaving)
		return j.env.Context.Err()
	default:
		return j.emitJudged(b, rows, j.leaving)
	}
}

// widen puts the rows with some ids beside rows of b, and returns those that meet the condition.
func (j *hashJoin) widen(b *batch.Batch, rows, ids []int32) ([]int32, error) {
	for _, column := range j.beside {
		column.Reset(b.Size)
	}
	j.kept.Place(ids, rows, j.beside)
	var sides [2][]*batch.Vector
	sides[j.side], sides[1-j.side] = b.Columns, j.beside
	columns := append(append(j.wide.Columns[:0], sides[plan.Left]...), sides[plan.Right]...)
	if j.wide = (batch.Batch{Columns: columns, Size: b.Size, Selection: b.Selection}); j.condition == nil || len(rows) == 0 {
		return rows, nil
	}
	return j.condition.Select(&j.wide, rows)
}

// emitJudged emits the probe rows of a join that only looks for their matches.
func (j *hashJoin) emitJudged(b *batch.Batch, matched, unmatched []int32) error {
	j.wide = batch.Batch{Columns: append(j.wide.Columns[:0], b.Columns...), Size: b.Size, Selection: b.Selection}
	if j.kind == plan.Mark {
		j.marks.Reset(b.Size)
		clear(j.marks.Bools)
		for _, i := range matched {
			j.marks.Bools[i] = true
		}
		j.wide.Columns = append(j.wide.Columns, j.marks)
		return j.env.Emit(&j.wide)
	}
	if j.kind == plan.Anti {
		matched, unmatched = unmatched, matched
	}
	j.env.drop(j.dropReason(j.side), b, unmatched)
	return j.env.emitRows(&j.picked, &j.wide, matched)
}

// appendAllBut appends those of rows that are not among some of them. Both ascend.
func appendAllBut(list, rows, some []int32) []int32 {
	for _, i := range rows {
		if len(some) > 0 && some[0] == i {
			some = some[1:]
		} else {
			list = append(list, i)
		}
	}
	return list
}

// pairMany is for any build side. Partnered lists the rows of b whose key it has.
func (j *hashJoin) pairMany(b *batch.Batch, partnered, keys []int32) error {
	rows := b.Rows()
	if !j.probed.outer {
		rows = partnered
		j.env.dropAllBut(account.Unmatched, b, rows)
	}
	for _, i := range rows {
		rowKey := state.None
		if len(partnered) > 0 && partnered[0] == i {
			rowKey, partnered = keys[i], partnered[1:]
		}
		if j.isSettled(rowKey) {
			continue
		}
		if err := j.probe(i, rowKey, j); err != nil {
			return err
		}
	}
	err := j.flush(j)
	j.env.drop(j.dropReason(j.side), b, j.leaving)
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
	case j.looksForProbeRows():
		kept = j.judge(row, state.None, j.matched, batch.Insert)
	case !j.matched && j.probed.outer:
		j.output.add(row, state.None, batch.Insert)
		kept = true
	}
	if j.matched = false; !kept {
		j.leaving = append(j.leaving, row)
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
	return j.kept.Each(j.env.BatchRows, func(ids []int32) error {
		j.leaving = j.leaving[:0]
		for _, id := range ids {
			switch hasMatch := j.build.matches[id] > 0; {
			case j.kind == plan.Pairs && !hasMatch:
				j.output.add(state.None, id, batch.Insert)
			case j.kind != plan.Pairs && !j.judge(state.None, id, hasMatch, batch.Insert):
				j.leaving = append(j.leaving, id)
			}
		}
		j.env.Ledger.Drop(j.dropReason(plan.Left), len(j.leaving), func(k int) string {
			return j.env.show(fill(dropped, j.leaving[k:k+1], j.kept.Read), 0)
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
	return []state.Table{j.buildTable(), early}
}

// buildTable presents the kept rows, each followed by its number of matches.
func (j *hashJoin) buildTable() state.Table {
	width, columns := len(j.build.columns), withNumbers(j.build.columns, "matches")
	return state.Table{
		Name: "build rows", Columns: columns, Keys: j.build.keyColumns,
		Size: func() (int64, int64) {
			bytes := j.kept.Bytes() + j.keys.Bytes() + j.build.byKey.Bytes() + int64(8*cap(j.build.matches))
			if j.distinct != nil {
				bytes += j.distinct.Bytes()
			}
			return int64(j.kept.Len()), bytes
		},
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(columns)
			return j.kept.Each(batch.DefaultRows, func(ids []int32) error {
				return emit(fill(out, ids, func(ids []int32, columns []*batch.Vector) {
					j.kept.Read(ids, columns[:width])
					j.build.appendMatches(ids, columns[width])
				}))
			})
		},
		Load: func(b *batch.Batch) error {
			first := j.kept.Len()
			if j.keep(b, b.Rows()); j.build.outer {
				for k, i := range b.Rows() {
					j.build.matches[first+k] = b.Columns[width].Ints[i]
				}
			}
			return nil
		},
	}
}
