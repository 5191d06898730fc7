package operator

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
)

// combiner takes records with their keys, and inserts one for each key that it
// has seen, when it has gathered many or its input ends. A result keeps the key of
// its first record, whatever the function has made of it.
type combiner struct {
	defaults
	userStep
	columns []types.Field
	combine gofn.Combine

	keys *state.Keys
	// results has a row for each key, at the position that is its number.
	results *batch.Batch
	view    batch.Batch
}

func newCombiner(step *physical.Step, env *Env) *combiner {
	reducer := step.Node.Op.(*plan.Process).Reducer
	c := &combiner{userStep: userStep{env: env, site: step.Node.Span, name: reducer.Step}, columns: step.Columns}
	c.combine = reducer.Open(task.New(env.Task, task.Abilities{}))
	c.clear()
	return c
}

func (c *combiner) clear() {
	c.keys, c.results = state.NewKeys(types.TypesOf(c.columns[1:])), newBatch(c.columns)
}

func (c *combiner) Push(_ int, b *batch.Batch) error {
	var record any
	err := c.guard(func() string { return gofn.Show(record) }, func() (err error) {
		rows := b.Rows()
		keys := c.keys.Insert(b.Columns[1:], rows)
		for k := 0; k < len(rows) && err == nil; k++ {
			key, results := keys[rows[k]], c.results.Columns[0].Records
			if record = b.Columns[0].Records[rows[k]]; int(key) == c.results.Size {
				c.results.Append(&batch.Batch{Columns: b.Columns}, rows[k:k+1])
			} else if err = c.env.Context.Err(); err == nil {
				results[key], err = c.combine(results[key], record)
			}
		}
		return err
	})
	if err != nil || c.results.Size < maxLocalGroups {
		return err
	}
	return c.End(0)
}

func (c *combiner) End(int) error {
	defer c.clear()
	for rows := c.results.Rows(); len(rows) > 0; {
		n := min(len(rows), c.env.BatchRows)
		if err := c.env.emitRows(&c.view, c.results, rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (c *combiner) State() []state.Table {
	table := batchesTable("results", c.columns, func() []*batch.Batch { return []*batch.Batch{c.results} })
	table.Keys, table.Load = plan.Leading(len(c.columns))[1:], func(b *batch.Batch) error { return c.Push(0, b) }
	return []state.Table{table}
}
