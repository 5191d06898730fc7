package stream

import "github.com/runnel/runnel/engine/internal/gofn"

// RuntimeContext tells a function about the subtask that runs it. A function
// gets one by taking a *RuntimeContext as its first parameter.
type RuntimeContext gofn.Task

func (c *RuntimeContext) info() gofn.TaskInfo { return (*gofn.Task)(c).Info() }

// TaskName returns the name of the step.
func (c *RuntimeContext) TaskName() string { return c.info().Name }

// SubtaskIndex returns the number of this subtask, from 0.
func (c *RuntimeContext) SubtaskIndex() int { return c.info().Subtask }

// Parallelism returns the number of the step's subtasks.
func (c *RuntimeContext) Parallelism() int { return c.info().Parallelism }

// Param returns a job parameter.
func (c *RuntimeContext) Param(name string) (value string, ok bool) {
	value, ok = c.info().Params[name]
	return value, ok
}
