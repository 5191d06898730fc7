package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// PaneColumns follow saved groups of windows: the ends of the first and the last
// window in which they count.
var PaneColumns = []types.Field{{Name: "window_end", Type: types.Timestamp(3)}, {Name: "last_window_end", Type: types.Timestamp(3)}}

// windowAggregate chooses how to aggregate by the windows of a stream.
func (p *Planner) windowAggregate(step *Step, window *plan.Window, input *Step) {
	columns := step.Node.Inputs[0].Columns
	find := func(role plan.Role) int {
		return slices.IndexFunc(columns, func(c plan.Column) bool { return c.Window == window && c.Role == role })
	}
	step.Strategy, step.WindowStart, step.WindowEnd = WindowAggregate, find(plan.WindowStart), find(plan.WindowEnd)
	all := step.Grouping.Keys
	step.Grouping.Keys = slices.DeleteFunc(slices.Clone(all), func(c int) bool { return columns[c].Window == window })
	assign := p.assignerOf(input, window)
	switch {
	case window.Kind == plan.Session && assign != nil && mergesSessions(step, assign):
		rows := assign.Inputs[0].From
		assign.Strategy, assign.Inputs, assign.Parallelism = "", nil, 0
		assign.forward(rows)
		assign.Layout = Layout{}
		for s := input; s != rows; s = s.Inputs[0].From {
			s.Parallelism, s.Updating, s.Layout = rows.Parallelism, rows.Updating, Layout{}
		}
		step.Strategy, step.Sliced, assign.Sliced, step.Grouping.Retracts = SessionAggregate, true, true, rows.Updating
	case window.Kind == plan.Session: // sessions with one end may differ in their start
		step.Grouping.Keys = slices.DeleteFunc(slices.Clone(all), func(c int) bool { return columns[c].Window == window && columns[c].Role != plan.WindowStart })
	case assign != nil && window.Size > window.Slide && !input.Updating && !dependsOnOrder(step.Grouping.Calls) && !readsWindow(step):
		step.Sliced, assign.Sliced = true, true
	}
}

// assignerOf returns the step that gave rows their windows, if the steps since
// have done nothing that would tell a slice from a window. Otherwise it is nil.
func (p *Planner) assignerOf(step *Step, window *plan.Window) *Step {
	if p.isShared(step.Node) { // its other readers want whole windows
		return nil
	}
	switch op := step.Node.Op.(type) {
	case *plan.AssignWindows:
		if op.Window == window {
			return step
		}
	case *plan.Filter, *plan.Project:
		input := step.Node.Inputs[0]
		seesWindow := func(e *expr.Expr) bool {
			return e.Op != expr.OpColumn && (e.Volatile() || slices.ContainsFunc(expr.Columns(e), func(c int) bool { return input.Columns[c].Window == window }))
		}
		// A row that is filtered out must still hold its session open.
		if _, filters := op.(*plan.Filter); !slices.ContainsFunc(step.Node.Exprs(), seesWindow) && (!filters || window.Kind != plan.Session) {
			return p.assignerOf(step.Inputs[0].From, window)
		}
	}
	return nil
}

// readsWindow reports whether an aggregation has a window's column as an argument.
func readsWindow(step *Step) bool {
	columns := step.Node.Inputs[0].Columns
	return slices.ContainsFunc(step.Grouping.Calls, func(call agg.Call) bool {
		return slices.ContainsFunc(call.Columns(), func(c int) bool { return columns[c].Window == columns[step.WindowEnd].Window })
	})
}

// mergesSessions reports whether an aggregation can find the sessions itself,
// and so keep a tally for each instead of its rows. Its keys must be theirs.
func mergesSessions(step, assign *Step) bool {
	var keys []int
	for _, key := range step.Grouping.Keys {
		for n := step.Node.Inputs[0]; n != assign.Node; n = n.Inputs[0] {
			value := n.Op.(*plan.Project).Exprs[key]
			if key = value.Index; value.Op != expr.OpColumn {
				return false
			}
		}
		keys = append(keys, key)
	}
	distinct := func(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }
	return slices.Equal(distinct(keys), distinct(assign.Node.Op.(*plan.AssignWindows).Partition)) && !readsWindow(step) &&
		!slices.ContainsFunc(step.Grouping.Calls, func(call agg.Call) bool {
			return call.Binding.NoMerge || call.Binding.NoRetract && assign.Inputs[0].From.Updating
		})
}
