// Package local runs a job graph in this process.
//
// Two drivers run the same operators. The parallel one gives each subtask a
// goroutine, joined by bounded channels. The serial one runs all subtasks on
// one goroutine, in an order that depends only on the data.
package local

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Options say how a job runs.
type Options struct {
	Serial bool
	// Decoders is the number of goroutines that may decode one scan's chunks.
	Decoders      int
	BatchRows     int
	BufferTimeout time.Duration
	Zone          *time.Location
	// Output is where print sinks write. It must be safe for concurrent use.
	Output io.Writer
	// Task is what users' functions see of the job. Start sets its Context.
	Task *task.Job
	// Groups holds the resources of slot sharing groups, by name.
	Groups map[string]config.Resources
}

// Job is a running or finished job.
type Job struct {
	options Options
	task    *task.Job
	graph   *jobgraph.Graph
	started time.Time
	ctx     context.Context
	// stop ends the job. The first cause that it is given is the outcome.
	stop context.CancelCauseFunc

	stages       map[*physical.Step][]*stage // by subtask
	subtasks     []*subtask
	slots        map[slotID]*slot
	transactions []transaction
	sinksLeft    atomic.Int64
	bytesRead    atomic.Int64
	aligner      aligner

	done chan struct{}
	err  error // set before done is closed
}

type transaction struct {
	connector.Transaction
	step *physical.Step
}

// errFinished stops what still runs when every sink has had its last row, such
// as an endless source before a limit.
var errFinished = errors.New("the job has finished")

// Start starts a job, which ends early if ctx does.
func Start(ctx context.Context, graph *jobgraph.Graph, options Options) (*Job, error) {
	j, err := prepare(ctx, graph, options)
	if err != nil {
		return nil, err
	}
	go func() {
		defer close(j.done)
		j.driveInterruptibly()
		j.err = j.conclude()
	}()
	return j, nil
}

func prepare(ctx context.Context, graph *jobgraph.Graph, options Options) (*Job, error) {
	j := &Job{
		options: options, task: options.Task, graph: graph, started: options.Task.Clock.Now(),
		stages: map[*physical.Step][]*stage{}, slots: map[slotID]*slot{}, done: make(chan struct{}),
	}
	j.ctx, j.stop = context.WithCancelCause(ctx)
	j.task.Context = j.ctx
	if err := j.deploy(); err != nil {
		j.stop(err)
		return nil, j.conclude()
	}
	return j, nil
}

// driveInterruptibly lets a failure or a cancel stop the functions of cells
// too, even in an endless loop.
func (j *Job) driveInterruptibly() {
	abandoned, abandon := context.WithCancel(context.Background())
	defer abandon()
	context.AfterFunc(j.ctx, func() {
		if !errors.Is(context.Cause(j.ctx), errFinished) {
			abandon()
		}
	})
	gotype.Interruptible(abandoned, j.drive)
}

func (j *Job) drive() {
	var running sync.WaitGroup
	if j.options.Serial {
		running.Go(func() { j.guard(newSerialDriver(j).run) })
	} else {
		for _, s := range j.subtasks {
			running.Go(func() { j.guard(s.run) })
		}
	}
	running.Wait()
}

// guard runs a driver's loop, and fails the job however that goes wrong.
func (j *Job) guard(loop func() error) {
	returned := false
	defer func() {
		if value := recover(); value != nil {
			j.stop(diag.Bug(value))
		} else if !returned {
			j.stop(gofn.WhyExited())
		}
	}()
	if err := loop(); err != nil {
		j.stop(err)
	}
	returned = true
}

func (j *Job) beginWriting(step *physical.Step, op *plan.Sink) (connector.Transaction, error) {
	begun, err := op.Sink.Begin(connector.Write{Context: j.ctx, Overwrite: op.Overwrite, Output: j.options.Output})
	if err != nil {
		return nil, diag.At(step.Node.Span, diag.IO, err)
	}
	j.transactions = append(j.transactions, transaction{begun, step})
	j.sinksLeft.Add(int64(step.Parallelism))
	return begun, nil
}

func (j *Job) sinkEnded() {
	if j.sinksLeft.Add(-1) == 0 {
		j.stop(errFinished)
	}
}

// conclude releases what the subtasks hold, and commits if all went well.
func (j *Job) conclude() error {
	j.stop(diag.Bug("the job ended before its sinks"))
	err := context.Cause(j.ctx)
	if errors.Is(err, errFinished) {
		err = nil
	}
	for _, s := range j.subtasks {
		err = cmp.Or(err, s.release())
	}
	for _, t := range j.transactions {
		if err == nil {
			if err = diag.At(t.step.Node.Span, diag.IO, t.Commit()); err == nil {
				continue
			}
		}
		_ = t.Abort() // the first fault is the one to report
	}
	return err
}

// Cancel asks the job to stop, and returns at once.
func (j *Job) Cancel() { j.stop(context.Canceled) }

// Done is closed when the job has ended and left nothing running.
func (j *Job) Done() <-chan struct{} { return j.done }

// Wait returns the job's error once it has ended.
func (j *Job) Wait() error {
	<-j.done
	return j.err
}
