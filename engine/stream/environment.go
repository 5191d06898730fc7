// Package stream is Flink's DataStream API: steps on Go values that run as
// records arrive.
//
// Steps only describe work; nothing runs until Execute, Collect or a preview.
// A function is checked when its step is built. It may take a *RuntimeContext
// first, and return an error last, which fails the job. A mistake is kept in
// the value, and passed along the chain to Err, Execute and Collect.
//
// Records are handed on as they are, not copied. A function must not change a
// slice, map or pointer that it has been given or has emitted.
package stream

import (
	"fmt"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flow"
)

type (
	envHandle = flow.EnvHandle
	handle    = flow.Handle
)

// Environment builds streams and runs them.
type Environment struct{ envHandle }

// NewEnvironment returns the default environment, which runs jobs in this process
// until its settings name a cluster. In a session it starts with the session's cluster.
func NewEnvironment(options ...engine.Option) *Environment {
	return &Environment{flow.NewEnv(false, options).Handle()}
}

// NewLocalEnvironment returns an environment that runs jobs in this process, with
// a parallelism of its own. It panics if that is not from 1 to 128.
func NewLocalEnvironment(parallelism int, options ...engine.Option) *Environment {
	e := NewEnvironment(options...)
	if err := e.SetParallelism(parallelism); err != nil {
		panic(err)
	}
	flow.EnvOf(e).Pin()
	return e
}

// NewRemoteEnvironment returns an environment whose jobs run on the Flink cluster
// with the JobManager at url. Nothing is sent until Execute, which also reports a
// mistake in url. The settings under 'runnel.cluster.' add a SQL gateway and TLS.
//
// A compiled program's Go functions run there in its own binary, which starts again with
// the same arguments. The first call that makes an environment then never returns, so
// make it early: package variables keep the values that they have at that call.
func NewRemoteEnvironment(url string, options ...engine.Option) *Environment {
	return &Environment{flow.NewRemoteEnv(false, url, options).Handle()}
}

// Config returns the environment's settings and job parameters. The methods
// below are short for setting one of its keys.
func (e *Environment) Config() *engine.Config { return (*engine.Config)(flow.EnvOf(e).Config) }

// SetParallelism sets 'parallelism.default'.
func (e *Environment) SetParallelism(n int) error {
	return e.Config().Set(config.ParallelismKey, strconv.Itoa(n))
}

// SetMaxParallelism sets 'pipeline.max-parallelism', the number of groups into
// which keys fall.
func (e *Environment) SetMaxParallelism(n int) error {
	return e.Config().Set(config.MaxParallelismKey, strconv.Itoa(n))
}

// SetBufferTimeout sets how long records wait for a batch to fill before they go
// to the next task. If d is negative, they wait until it is full.
func (e *Environment) SetBufferTimeout(d time.Duration) error {
	if d < 0 {
		return e.Config().Set(config.BufferTimeoutKey, "-1")
	}
	return e.Config().Set(config.BufferTimeoutKey, durationValue(d))
}

func durationValue(d time.Duration) string {
	if d%time.Millisecond == 0 {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprint(d.Nanoseconds(), " ns")
}

// DisableOperatorChaining gives every step a task of its own.
func (e *Environment) DisableOperatorChaining() {
	_ = e.Config().Set(config.ChainingKey, "false") // the key takes this value
}

// TimeCharacteristic is the time that windows follow.
type TimeCharacteristic string

// The time characteristics.
const (
	// EventTime is that of AssignTimestampsAndWatermarks. It is the default.
	EventTime = TimeCharacteristic(config.EventTime)
	// ProcessingTime is the machine's, when a record reaches the window.
	ProcessingTime = TimeCharacteristic(config.ProcessingTime)
	// IngestionTime is the machine's, when a record leaves its source.
	IngestionTime = TimeCharacteristic(config.IngestionTime)
)

// SetTimeCharacteristic sets the time of the sources and windows that are built next.
func (e *Environment) SetTimeCharacteristic(t TimeCharacteristic) error {
	return e.Config().Set(config.TimeKey, string(t))
}

// SlotSharingGroup describes the slots of the steps that are put into it. A slot
// holds one subtask of each. Steps of different groups are never chained.
type SlotSharingGroup struct {
	Name string
	// CPUCores is what each slot claims. Execute refuses a job whose slots claim
	// more than 'taskmanager.cpu.cores'.
	CPUCores float64
	// HeapBytes, unless it is 0, is the most state that each slot may hold, by the
	// engine's estimate. A job that outgrows it fails.
	HeapBytes int64
}

// RegisterSlotSharingGroup gives a group its resources. Steps for which none was
// chosen are in "default".
func (e *Environment) RegisterSlotSharingGroup(g SlotSharingGroup) error {
	return flow.EnvOf(e).Config.SetGroup(g.Name, config.Resources{CPUCores: g.CPUCores, HeapBytes: g.HeapBytes})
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
