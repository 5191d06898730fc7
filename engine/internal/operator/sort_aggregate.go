package operator

import (
	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// sortAggregate takes inserts in the order of their keys, and inserts the groups'
// results in that order. It remembers the groups of about one batch: all before
// the last key of a batch are complete.
type sortAggregate struct {
	defaults
	env    *Env
	spec   agg.Spec
	order  rowOrder
	groups *agg.Groups
	out    *batch.Batch
}

func newSortAggregate(step *physical.Step, env *Env) *sortAggregate {
	return &sortAggregate{env: env, spec: step.Grouping, order: keyOrder(step.Grouping.Keys), groups: agg.NewGroups(step.Grouping), out: newBatch(step.Columns)}
}

func keyOrder(columns []int) (order rowOrder) {
	for _, c := range columns {
		order = append(order, plan.SortKey{Column: c, NullsFirst: true})
	}
	return order
}

func (a *sortAggregate) Push(_ int, b *batch.Batch) error {
	rows := b.Rows()
	open := len(rows) - 1 // where the last key starts
	for open > 0 && a.order.compare(b.Columns, int(rows[open-1]), b.Columns, int(rows[open])) == 0 {
		open--
	}
	if open > 0 {
		a.groups.Add(b, rows[:open])
		if err := a.End(0); err != nil {
			return err
		}
	}
	a.groups.Add(b, rows[open:])
	return nil
}

func (a *sortAggregate) End(int) error {
	groups := a.groups
	a.groups = agg.NewGroups(a.spec)
	return groups.Each(a.env.BatchRows, func(ids []int32) error {
		fill(a.out, ids, groups.Results)
		if err := groups.Err(); err != nil {
			return err
		}
		return a.env.Emit(a.out)
	})
}

func (a *sortAggregate) State() []state.Table {
	return groupsTable(a.spec, func() *agg.Groups { return a.groups })
}
