package operator

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
)

// runningAggregate takes every change kind. It inserts a group's result with
// its first row, updates it whenever a row changes it, and deletes it when the
// last row leaves.
type runningAggregate struct {
	defaults
	env    *Env
	spec   agg.Spec
	groups *agg.Changelog
	out    *batch.Batch
}

func newRunningAggregate(step *physical.Step, env *Env) *runningAggregate {
	return &runningAggregate{env: env, spec: step.Grouping, groups: agg.NewChangelog(step.Grouping), out: newBatch(step.Columns)}
}

func (a *runningAggregate) Push(_ int, b *batch.Batch) error {
	a.env.drop(account.Absent, b, a.groups.Update(b, a.out))
	if err := a.groups.Err(); err != nil {
		return err
	}
	return a.env.Emit(a.out)
}

func (a *runningAggregate) State() []state.Table {
	return groupsTable(a.spec, func() *agg.Groups { return a.groups.Groups })
}

func (a *runningAggregate) forgetKeys(_ int, keys *batch.Batch) {
	a.groups.Forget(keys.Columns, keys.Rows())
}
