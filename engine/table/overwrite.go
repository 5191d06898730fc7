package table

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
)

// mergeOverwrites makes one INSERT of those of a set that overwrite one table, since
// each would remove what the others wrote.
func (e *Environment) mergeOverwrites(flows []flow.Flow) (merged []flow.Flow) {
	for _, f := range flows {
		at := slices.IndexFunc(merged, func(earlier flow.Flow) bool { return overwriteAlike(earlier, f) })
		if at < 0 {
			merged = append(merged, f)
			continue
		}
		sink := merged[at].Node
		merged[at] = e.flowOf(sink.With(plan.New(sink.Span, &plan.Union{}, sink.Inputs[0], f.Node.Inputs[0])), nil)
	}
	return merged
}

func overwriteAlike(a, b flow.Flow) bool {
	if a.Err != nil || b.Err != nil {
		return false
	}
	x, y := a.Node.Op.(*plan.Sink), b.Node.Op.(*plan.Sink)
	return x.Overwrite && y.Overwrite && x.Table == y.Table && x.Sink.Traits().Target == y.Sink.Traits().Target
}
