// Package jobgraph chains the steps of a job into tasks.
package jobgraph

import (
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Graph is a job, ready to run.
type Graph struct {
	// Tasks come after the tasks that feed them.
	Tasks []*Task
	// Steps come after their inputs, in an order that chaining does not change.
	Steps []*physical.Step
	// Selective holds the steps that may leave an input waiting.
	Selective map[*physical.Step]bool
}

// Task is steps that hand rows on by calling each other, on one goroutine for
// each subtask. The first is a scan, or reads from other tasks; each of the
// rest has one input, among those before it.
type Task struct {
	Steps []*physical.Step
	// Group is its slot sharing group.
	Group string
}

// Head returns the task's first step.
func (t *Task) Head() *physical.Step { return t.Steps[0] }

// Build makes the graph of the steps that lead to sinks. As in Flink, a step
// joins its input's task if that is its only input, rows are forwarded, both
// are in one slot sharing group, and the user has not asked otherwise.
func Build(sinks []*physical.Step, chaining bool) *Graph {
	g := &Graph{}
	tasks := map[*physical.Step]*Task{}
	var place func(*physical.Step)
	place = func(step *physical.Step) {
		if tasks[step] != nil {
			return
		}
		var inputs []*Task
		for _, input := range step.Inputs {
			place(input.From)
			inputs = append(inputs, tasks[input.From])
		}
		task := &Task{Group: groupOf(step, inputs)}
		if chaining && mayChain(step) && inputs[0].Group == task.Group {
			task = inputs[0]
		} else {
			g.Tasks = append(g.Tasks, task)
		}
		task.Steps, g.Steps = append(task.Steps, step), append(g.Steps, step)
		tasks[step] = task
	}
	for _, sink := range sinks {
		place(sink)
	}
	g.Selective = selectiveSteps(g.Steps)
	return g
}

func mayChain(step *physical.Step) bool {
	if len(step.Inputs) != 1 || step.Tuning.NewChain || step.Tuning.Unchained {
		return false
	}
	edge := step.Inputs[0]
	return edge.Ship == plan.Forward && !edge.From.Tuning.Unchained
}
