package operator

import (
	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
)

// maxLocalGroups is how many groups a pre-aggregation gathers before it sends
// them on: few enough to stay in the processor's cache.
const maxLocalGroups = 1 << 15

// hashAggregate takes inserts, and inserts each group's result at the end.
type hashAggregate struct {
	defaults
	env    *Env
	step   *physical.Step
	groups *agg.Groups
	out    *batch.Batch
}

func newHashAggregate(step *physical.Step, env *Env) *hashAggregate {
	return &hashAggregate{env: env, step: step, groups: agg.NewGroups(step.Grouping), out: newBatch(step.Columns)}
}

func (a *hashAggregate) Push(_ int, b *batch.Batch) error {
	if a.step.Phase == physical.Global {
		a.groups.Merge(b.Columns, b.Rows())
		return nil
	}
	a.groups.Add(b, b.Rows())
	if a.step.Phase == physical.Local && a.groups.Len() >= maxLocalGroups {
		return a.flush(a.groups.Save)
	}
	return nil
}

func (a *hashAggregate) End(int) error {
	if a.step.Phase == physical.Local {
		return a.flush(a.groups.Save)
	}
	if len(a.step.Grouping.Keys) == 0 {
		a.groups.AddEmptyGroup()
	}
	return a.flush(a.groups.Results)
}

func (a *hashAggregate) flush(read func([]int32, []*batch.Vector)) error {
	err := a.groups.Each(a.env.BatchRows, func(groups []int32) error {
		fill(a.out, groups, read)
		if err := a.groups.Err(); err != nil {
			return err
		}
		return a.env.Emit(a.out)
	})
	a.groups = agg.NewGroups(a.step.Grouping)
	return err
}

func (a *hashAggregate) State() []state.Table {
	return groupsTable(a.step.Grouping, func() *agg.Groups { return a.groups })
}

// fill resets out to the rows that read appends for ids.
func fill(out *batch.Batch, ids []int32, read func(ids []int32, columns []*batch.Vector)) *batch.Batch {
	out.Reset(0)
	read(ids, out.Columns)
	out.Size = len(ids)
	return out
}

func groupsTable(spec agg.Spec, groups func() *agg.Groups) []state.Table {
	columns := spec.SavedColumns()
	return []state.Table{{
		Name: "groups", Columns: columns, Keys: plan.Leading(len(spec.Keys)),
		Size: func() (int64, int64) { return int64(groups().Len()), groups().Bytes() },
		Dump: func(emit func(*batch.Batch) error) error {
			out := newBatch(columns)
			return groups().Each(batch.DefaultRows, func(ids []int32) error { return emit(fill(out, ids, groups().Save)) })
		},
		Load: func(b *batch.Batch) error {
			groups().Merge(b.Columns, b.Rows())
			return nil
		},
	}}
}
