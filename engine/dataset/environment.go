// Package dataset is Flink's DataSet API: steps on bounded collections of Go
// values, which give only final results.
//
// Functions, keys and mistakes work as in package stream.
package dataset

import (
	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
)

type (
	envHandle = flow.EnvHandle
	handle    = flow.Handle
)

// Environment builds data sets and runs them, always in batch mode.
type Environment struct{ envHandle }

// NewEnvironment returns an environment that runs jobs in this process.
func NewEnvironment(options ...engine.Option) *Environment {
	return &Environment{flow.NewEnv(true, options).Handle()}
}

// Config returns the environment's settings and job parameters.
func (e *Environment) Config() *engine.Config { return (*engine.Config)(flow.EnvOf(e).Config) }

// FromElements returns a data set of values, which must have one type.
func (e *Environment) FromElements(elements ...any) *DataSet {
	return setOf(flow.EnvOf(e).FromElements(elements))
}

// FromCollection returns a data set of the elements that a slice has now.
func (e *Environment) FromCollection(slice any) *DataSet {
	return setOf(flow.EnvOf(e).FromCollection(slice))
}

// ReadTextFile returns a data set of the lines of a file, folder or glob.
func (e *Environment) ReadTextFile(path string) *DataSet {
	return setOf(flow.EnvOf(e).ReadTextFile(path))
}

// Execute runs the sinks that were added since the last Execute, as one job,
// and waits for it.
func (e *Environment) Execute(name string) (*engine.Result, error) {
	job, err := e.ExecuteAsync(name)
	if err != nil {
		return nil, err
	}
	flow.EnvOf(e).Await((*flow.Job)(job))
	return job.Wait()
}

// ExecuteAsync is like Execute, but returns once the job has started.
func (e *Environment) ExecuteAsync(name string) (*engine.Job, error) {
	job, err := flow.EnvOf(e).Execute(name)
	return (*engine.Job)(job), err
}
