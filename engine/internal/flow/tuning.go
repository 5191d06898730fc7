package flow

import (
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/internal/diag"
)

// tune changes how the step that the user called last will run.
func (f Flow) tune(method string, change func(*plan.Tuning)) Flow {
	f.Err = f.attempt(func() error {
		if f.Tuned == nil {
			return mistake("call it on a source, a sink, or a step such as Map", "%s applies to the last step, and %s cannot be tuned", method, f.Node.Op.Name())
		}
		changed := *f.Tuned.Tuning()
		change(&changed)
		err := checkParallelism(f.Tuned, changed.Parallelism)
		if err == nil {
			*f.Tuned.Tuning() = changed
		}
		return err
	})
	return f
}

// SetParallelism gives the last step a number of subtasks.
func (f Flow) SetParallelism(n int) Flow {
	if f.Err == nil && (n < 1 || n > state.KeyGroups) {
		f.Err = diag.Errorf(f.Env.Host.Site(), diag.Invalid, "the parallelism must be from 1 to %d, not %d", state.KeyGroups, n)
	}
	return f.tune("SetParallelism", func(t *plan.Tuning) { t.Parallelism = n })
}

func checkParallelism(n *plan.Node, parallelism int) error {
	if parallelism <= 1 {
		return nil
	}
	for _, f := range n.Funcs() {
		if variable, writes := f.Writes(); writes {
			return mistake("keep that in state or an accumulator, or use sync/atomic", "%s may change the variable %s, so it must run in one subtask", f.Step, variable)
		}
	}
	if physical.MustRunAlone(n) {
		return mistake("give the records a key first", "%s sees all records, so it must run in one subtask", n.Op.Name())
	}
	if scan, ok := n.Op.(*plan.Scan); ok && !isDivisible(scan) {
		return mistake("follow it with Rebalance", "%s is one sequence of records, so it must run in one subtask", scan.Table)
	}
	return nil
}

func isDivisible(scan *plan.Scan) bool {
	switch s := scan.Source.(type) {
	case source.Function:
		return true
	case source.Files:
		return s.Watch == 0
	default:
		return scan.Traits.Parallel
	}
}

// Name sets what plans and errors call the last step.
func (f Flow) Name(name string) Flow { return f.tune("Name", func(t *plan.Tuning) { t.Label = name }) }

// UID sets the last step's identity.
func (f Flow) UID(uid string) Flow { return f.tune("UID", func(t *plan.Tuning) { t.UID = uid }) }

// StartNewChain keeps the last step out of its input's task.
func (f Flow) StartNewChain() Flow {
	return f.tune("StartNewChain", func(t *plan.Tuning) { t.NewChain = true })
}

// DisableChaining gives the last step a task of its own.
func (f Flow) DisableChaining() Flow {
	return f.tune("DisableChaining", func(t *plan.Tuning) { t.Unchained = true })
}

// SlotSharingGroup puts the last step into a group.
func (f Flow) SlotSharingGroup(name string) Flow {
	return f.tune("SlotSharingGroup", func(t *plan.Tuning) { t.Group = name })
}
