package operator

import (
	"slices"
	"sort"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// mergeJoin takes inserts, each side in the order of its keys. It reads the side
// that is behind, and whenever both have passed a stretch of keys, pairs the rows
// of that stretch as a hash join does. So it remembers about a batch of each
// side, and the rows of one key.
type mergeJoin struct {
	defaults
	env   *Env
	step  *physical.Step
	op    *plan.Join
	keys  [2][]int
	queue [2][]*batch.Batch // none is empty
	ended [2]bool
}

func newMergeJoin(step *physical.Step, op *plan.Join, env *Env) *mergeJoin {
	return &mergeJoin{env: env, step: step, op: op, keys: [2][]int{op.KeyColumns(plan.Left), op.KeyColumns(plan.Right)}}
}

// position is a row of one side.
type position struct {
	side int
	b    *batch.Batch
	row  int32
}

func (j *mergeJoin) compare(p, q position) int {
	for k := range j.op.Keys {
		if order := batch.Compare(p.b.Columns[j.keys[p.side][k]], int(p.row), q.b.Columns[j.keys[q.side][k]], int(q.row)); order != 0 {
			return order
		}
	}
	return 0
}

func (j *mergeJoin) last(side int) position {
	b := j.queue[side][len(j.queue[side])-1]
	return position{side, b, b.Rows()[b.Len()-1]}
}

// behind returns the side from which more must come before more can be paired.
func (j *mergeJoin) behind() int {
	switch {
	case j.ended[plan.Left]:
		return plan.Right
	case j.ended[plan.Right] || len(j.queue[plan.Left]) == 0:
		return plan.Left
	case len(j.queue[plan.Right]) == 0 || j.compare(j.last(plan.Right), j.last(plan.Left)) < 0:
		return plan.Right
	default:
		return plan.Left
	}
}

func (j *mergeJoin) Wants(input int) bool { return input == j.behind() }

func (j *mergeJoin) Push(input int, b *batch.Batch) error {
	j.queue[input] = append(j.queue[input], b.Clone())
	return j.merge()
}

func (j *mergeJoin) End(input int) error {
	j.ended[input] = true
	return j.merge()
}

func (j *mergeJoin) merge() error {
	side := j.behind()
	if j.ended[side] {
		return j.pair(func(position) bool { return true })
	}
	if len(j.queue[side]) == 0 {
		return nil
	}
	open := j.last(side) // more rows with this key may come
	return j.pair(func(p position) bool { return j.compare(p, open) < 0 })
}

// pair joins the leading rows of both sides that are complete.
func (j *mergeJoin) pair(isComplete func(position) bool) error {
	stretch := [2][]*batch.Batch{j.take(plan.Left, isComplete), j.take(plan.Right, isComplete)}
	if len(stretch[plan.Left])+len(stretch[plan.Right]) == 0 {
		return nil
	}
	join := newHashJoin(j.step, j.op, j.env)
	for _, side := range []int{j.step.BuildSide, 1 - j.step.BuildSide} {
		for _, b := range stretch[side] {
			if err := join.Push(side, b); err != nil {
				return err
			}
		}
		if err := join.End(side); err != nil {
			return err
		}
	}
	return nil
}

func (j *mergeJoin) take(side int, isComplete func(position) bool) (taken []*batch.Batch) {
	for len(j.queue[side]) > 0 {
		b := j.queue[side][0]
		rows := b.Rows()
		n := sort.Search(len(rows), func(k int) bool { return !isComplete(position{side, b, rows[k]}) })
		if n == len(rows) {
			taken, j.queue[side] = append(taken, b), slices.Delete(j.queue[side], 0, 1)
			continue
		}
		if n > 0 {
			head := *b
			head.Selection, b.Selection = rows[:n], rows[n:]
			taken = append(taken, &head)
		}
		break
	}
	return taken
}

func (j *mergeJoin) State() (tables []state.Table) {
	for side, name := range []string{"left rows", "right rows"} {
		table := batchesTable(name, j.step.Inputs[side].From.Columns, func() []*batch.Batch { return j.queue[side] })
		table.Keys, table.Load = j.keys[side], func(b *batch.Batch) error { return j.Push(side, b) }
		tables = append(tables, table)
	}
	return tables
}
