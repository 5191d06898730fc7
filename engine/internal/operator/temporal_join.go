package operator

import (
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// temporalJoin takes every change kind, and pairs each left row with the version
// of its key that was in force at its time. Both wait until the watermark has
// passed them, so only one version of a key need be remembered after that. A row
// that comes when its version has been replaced finds none.
type temporalJoin struct {
	defaults
	env       *Env
	op        *plan.Join
	sides     [2]*joinSide
	times     [2]timeColumn
	queues    [2]*timeQueue
	condition *expr.Predicate

	keys     *state.Keys
	versions []version // by key

	out                            *batch.Batch
	view                           batch.Batch
	leftKeys, found, touched, late []int32
}

type version struct {
	row   int32 // its id in the right side's rows, plus one; 0 for none
	since int64
}

func newTemporalJoin(step *physical.Step, op *plan.Join, env *Env) *temporalJoin {
	j := &temporalJoin{env: env, op: op, condition: expr.NewPredicate(op.Condition, env.Clock), out: newBatch(step.Columns)}
	j.sides, j.keys = newJoinSides(step, op)
	for side, s := range j.sides {
		j.times[side], j.queues[side] = newTimeColumn(s.columns, op.Times[side]), newTimeQueue(s.columns, s.keyColumns)
	}
	return j
}

func (j *temporalJoin) Delay() int64 { return j.op.Delay() }

func (j *temporalJoin) Push(side int, b *batch.Batch) error {
	rows := b.Rows()
	if side == plan.Right { // the new row of an update says all
		_, keyed := j.sides[side].keyOf(b)
		j.found = slices.DeleteFunc(append(j.found[:0], keyed...), func(i int32) bool { return b.Kind(i) == batch.UpdateBefore })
		rows = j.found
		j.env.dropAllBut(account.Filtered, b, rows)
	}
	j.queues[side].add(b, rows, func(i int32) (int64, int64) {
		return max(j.times[side].at(b, i), b.Mark(i)) + 1, j.times[side].at(b, i)
	})
	return nil
}

func (j *temporalJoin) Advance(watermark int64) error {
	if err := j.queues[plan.Left].release(watermark, j.env.BatchRows, j.pair); err != nil {
		return err
	}
	j.applyVersions(watermark, math.MaxInt64)
	for _, key := range j.touched {
		if j.versions[key].row == 0 && j.keys.Has(key) {
			j.keys.Remove(key)
		}
	}
	j.touched = j.touched[:0]
	return nil
}

// applyVersions takes those that come no later than a place in the queue.
func (j *temporalJoin) applyVersions(due, time int64) {
	for q := j.queues[plan.Right]; q.line.Due(due) && (q.line.First().At < due || q.line.First().Tie <= time); {
		j.apply(q.remove([]int32{q.line.Take().ID}, nil))
	}
}

func (j *temporalJoin) keysOf(side int, b *batch.Batch) []int32 {
	s := j.sides[side]
	s.key = b.Pick(s.keyColumns, s.key)
	keys := j.keys.Insert(s.key, b.Rows())
	j.versions = state.Extend(j.versions, j.keys.Limit())
	return keys
}

func (j *temporalJoin) apply(b *batch.Batch) {
	right, keys := j.sides[plan.Right], j.keysOf(plan.Right, b)
	right.encoder.Encode(b.Columns, b.Rows())
	for k, i := range b.Rows() {
		current, since := &j.versions[keys[i]], j.times[plan.Right].at(b, i)
		if current.row != 0 && since < current.since {
			j.env.drop(account.Late, b, []int32{i})
			continue
		}
		if current.row != 0 {
			right.rows.Remove(current.row - 1)
		}
		if *current = (version{}); b.Kind(i).Retracts() {
			j.touched = append(j.touched, keys[i])
		} else {
			id, _ := right.rows.Add(right.encoder.Row(k))
			*current = version{id + 1, since}
		}
	}
}

func (j *temporalJoin) pair(b *batch.Batch) error {
	j.leftKeys = append(j.leftKeys[:0], j.keysOf(plan.Left, b)...)
	j.out.Reset(0)
	j.found, j.late = j.found[:0], j.late[:0]
	right := j.out.Columns[len(b.Columns):]
	for i, key := range j.leftKeys {
		at, id := j.times[plan.Left].at(b, int32(i)), state.None
		j.applyVersions(b.Marks[i]+1, at)
		switch current := j.versions[key]; {
		case current.row == 0:
			j.touched = append(j.touched, key)
		case current.since <= at:
			id, j.found = current.row-1, append(j.found, int32(i))
		default:
			j.late = append(j.late, int32(i))
		}
		j.sides[plan.Right].rows.Read([]int32{id}, right)
		j.out.Marks = append(j.out.Marks, b.Marks[i]-j.Delay())
	}
	joined := batch.Batch{Columns: slices.Concat(b.Columns, right), Size: b.Size, Kinds: b.Kinds, Marks: j.out.Marks}
	passed, err := j.condition.Select(&joined, j.found)
	if err != nil {
		return err
	}
	return j.emit(b, &joined, passed)
}

func (j *temporalJoin) emit(left, joined *batch.Batch, passed []int32) error {
	outer := j.op.Outer[plan.Left]
	for _, i := range left.Rows() {
		_, matches := slices.BinarySearch(passed, i)
		switch _, late := slices.BinarySearch(j.late, i); {
		case matches:
		case outer:
			for _, column := range joined.Columns[len(left.Columns):] {
				column.SetNull(int(i))
			}
		case late:
			j.env.drop(account.Late, left, []int32{i})
		default:
			j.env.drop(account.Unmatched, left, []int32{i})
		}
	}
	if outer {
		passed = left.Rows()
	}
	return j.env.emitRows(&j.view, joined, passed)
}

func (j *temporalJoin) State() []state.Table {
	right := j.sides[plan.Right]
	return []state.Table{j.queues[plan.Left].table("waiting rows"), j.queues[plan.Right].table("waiting versions"), {
		Name: "versions in force", Columns: right.columns, Keys: right.keyColumns,
		Size: func() (int64, int64) {
			return int64(right.rows.Len()), right.rows.Bytes() + j.keys.Bytes() + int64(16*cap(j.versions))
		},
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(right.columns)
			return right.rows.Each(batch.DefaultRows, func(ids []int32) error { return emit(dumpRows(out, right.rows, ids)) })
		},
		Load: func(b *batch.Batch) error {
			j.apply(b)
			return nil
		},
	}}
}
