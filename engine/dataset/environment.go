// Package dataset is Flink's DataSet API: steps on bounded collections of Go
// values, which give only final results.
//
// Functions, keys and mistakes work as in package stream.
package dataset

import (
	"strconv"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/source"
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

// NewRemoteEnvironment is like stream.NewRemoteEnvironment.
func NewRemoteEnvironment(url string, options ...engine.Option) *Environment {
	return &Environment{flow.NewRemoteEnv(true, url, options).Handle()}
}

// Config returns the environment's settings and job parameters.
func (e *Environment) Config() *engine.Config { return (*engine.Config)(flow.EnvOf(e).Config) }

// SetParallelism sets 'parallelism.default'.
func (e *Environment) SetParallelism(n int) error {
	return e.Config().Set(config.ParallelismKey, strconv.Itoa(n))
}

// FromElements returns a data set of values, which must have one type.
func (e *Environment) FromElements(elements ...any) *DataSet {
	return setOf(flow.EnvOf(e).FromElements(elements))
}

// FromCollection returns a data set of the elements that a slice has now, or of
// the values of an iter.Seq.
func (e *Environment) FromCollection(collection any) *DataSet {
	return setOf(flow.EnvOf(e).FromCollection(collection))
}

// FromSequence returns a data set of the ints from first to last, both included.
func (e *Environment) FromSequence(first, last int) *DataSet {
	return setOf(flow.EnvOf(e).FromSequence(first, last))
}

func (e *Environment) files(path string) flow.Files {
	return flow.Files{Env: flow.EnvOf(e), Path: path}
}

// ReadTextFile returns a data set of the lines of a file, folder or glob.
func (e *Environment) ReadTextFile(path string) *DataSet { return setOf(e.files(path).Text()) }

// ReadCSV returns a data set of records of the type of example, as the ReadCSV of
// package stream reads them.
func (e *Environment) ReadCSV(path string, example any, options ...engine.CSVOption) *DataSet {
	return setOf(e.files(path).CSV(example, source.CSVOptionsOf(options)))
}

// ReadJSON returns a data set of records of the type of example, as encoding/json
// decodes them from JSON Lines or from an array.
func (e *Environment) ReadJSON(path string, example any) *DataSet {
	return setOf(e.files(path).JSON(example))
}

// ReadParquet returns a data set of records of the type of example, as the
// ReadParquet of package stream reads them.
func (e *Environment) ReadParquet(path string, example any) *DataSet {
	return setOf(e.files(path).Parquet(example))
}

// ReadFile returns a data set of what a func(file io.Reader, emit func(T)) finds
// in each file.
func (e *Environment) ReadFile(path string, parse any) *DataSet {
	return setOf(e.files(path).Parsed(parse))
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
