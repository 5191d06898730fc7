// Package jobgraph chains the steps of a job into tasks.
package jobgraph

import (
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine/internal/physical"
)

// Graph is a job, ready to run.
type Graph struct {
	// Tasks come after the tasks that feed them.
	Tasks []*Task
	// Branches is set if some step feeds several others.
	Branches bool
}

// Task is steps that hand rows on by calling each other, on one goroutine for
// each subtask. The first is a scan, or reads from other tasks; each of the
// rest has one input, among those before it.
type Task struct {
	Steps []*physical.Step
}

// Head returns the task's first step.
func (t *Task) Head() *physical.Step { return t.Steps[0] }

// Build makes the graph of the steps that lead to sinks. As in Flink, a step
// joins its input's task if that is its only input and rows are forwarded.
func Build(sinks []*physical.Step, chaining bool) *Graph {
	g := &Graph{}
	tasks := map[*physical.Step]*Task{}
	var place func(*physical.Step)
	place = func(step *physical.Step) {
		if tasks[step] != nil {
			g.Branches = true
			return
		}
		for _, input := range step.Inputs {
			place(input.From)
		}
		task := &Task{}
		if chaining && len(step.Inputs) == 1 && step.Inputs[0].Ship == physical.Forward {
			task = tasks[step.Inputs[0].From]
		} else {
			g.Tasks = append(g.Tasks, task)
		}
		task.Steps = append(task.Steps, step)
		tasks[step] = task
	}
	for _, sink := range sinks {
		place(sink)
	}
	return g
}

// String lists the tasks with their inputs and steps.
func (g *Graph) String() string {
	var text strings.Builder
	numbers := map[*physical.Step]int{}
	for i, task := range g.Tasks {
		fmt.Fprintf(&text, "task %d, parallelism %d", i+1, task.Head().Parallelism)
		for _, input := range task.Head().Inputs {
			fmt.Fprintf(&text, ", %s from task %d", describeEdge(input), numbers[input.From])
		}
		text.WriteByte('\n')
		for _, step := range task.Steps {
			numbers[step] = i + 1
			fmt.Fprintln(&text, strings.TrimRight("  "+step.Name()+" "+step.Detail(), " "))
		}
	}
	return text.String()
}

func describeEdge(edge physical.Edge) string {
	if edge.Ship != physical.Hash {
		return string(edge.Ship)
	}
	names := make([]string, len(edge.Keys))
	for i, key := range edge.Keys {
		names[i] = edge.From.Columns[key].Name
	}
	return "HASH(" + strings.Join(names, ", ") + ")"
}
