// Package stream is Flink's DataStream API: steps on Go values that run as
// records arrive.
//
// Steps only describe work; nothing runs until Execute, Collect or a preview.
// A function is checked when its step is built. It may take a *RuntimeContext
// first, and return an error last, which fails the job. A mistake is kept in
// the value, and passed along the chain to Err, Execute and Collect.
package stream

import (
	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
)

type (
	envHandle = flow.EnvHandle
	handle    = flow.Handle
)

// Environment builds streams and runs them.
type Environment struct{ envHandle }

// NewEnvironment returns an environment that runs jobs in this process.
func NewEnvironment(options ...engine.Option) *Environment {
	return &Environment{flow.NewEnv(false, options).Handle()}
}

// Config returns the environment's settings and job parameters.
func (e *Environment) Config() *engine.Config { return (*engine.Config)(flow.EnvOf(e).Config) }

// FromElements returns a stream of values, which must have one type.
func (e *Environment) FromElements(elements ...any) *DataStream {
	return streamOf(flow.EnvOf(e).FromElements(elements))
}

// FromCollection returns a stream of the elements that a slice has now.
func (e *Environment) FromCollection(slice any) *DataStream {
	return streamOf(flow.EnvOf(e).FromCollection(slice))
}

// ReadTextFile returns a stream of the lines of a file, folder or glob.
func (e *Environment) ReadTextFile(path string) *DataStream {
	return streamOf(flow.EnvOf(e).ReadTextFile(path))
}

// Execute runs the sinks that were added since the last Execute, as one job,
// and waits for it. That includes the inserts that a table environment deferred.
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
