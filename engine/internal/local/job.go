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
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Options say how a job runs.
type Options struct {
	Serial bool
	// Profile measures the time that each step takes.
	Profile bool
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
	// Memory sets no limit if it is zero.
	Memory config.Memory
	// Recovery is nil for a job that takes no checkpoints.
	Recovery *Recovery
	// Observer needs Serial. It may be nil.
	Observer Observer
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
	transactions []*transaction
	coordinator  coordinator
	// guest is nil unless the process runs one subtask for Flink.
	guest *guest
	// remarks does not change once the job is deployed.
	remarks   []string
	sinksLeft atomic.Int64
	bytesRead atomic.Int64
	// fixedBytes is the size of its state that cannot move to disk.
	fixedBytes atomic.Int64
	aligner    aligner

	// driven is closed when no subtask runs any more.
	driven chan struct{}
	// cancelled is closed when the caller has given the job up.
	cancelled <-chan struct{}
	done      chan struct{}
	err       error // set before done is closed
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
	j.launch()
	return j, nil
}

func (j *Job) launch() {
	go func() {
		defer close(j.done)
		var coordinating sync.WaitGroup
		if j.options.Recovery != nil && j.guest == nil {
			coordinating.Go(func() { j.guard(j.coordinator.run) })
		}
		j.driveInterruptibly()
		close(j.driven)
		j.stop(diag.Bug("the job ended before its sinks"))
		coordinating.Wait()
		j.err = j.conclude()
	}()
}

func newJob(ctx context.Context, graph *jobgraph.Graph, options Options) *Job {
	j := &Job{
		options: options, task: options.Task, graph: graph, started: options.Task.Clock.Now(),
		stages: map[*physical.Step][]*stage{}, slots: map[slotID]*slot{}, done: make(chan struct{}),
		driven: make(chan struct{}), cancelled: ctx.Done(),
	}
	j.ctx, j.stop = context.WithCancelCause(ctx)
	j.task.Context = j.ctx
	j.coordinator.Recovery, j.coordinator.job, j.coordinator.requests = cmp.Or(options.Recovery, &Recovery{}), j, make(chan request)
	return j
}

func prepare(ctx context.Context, graph *jobgraph.Graph, options Options) (*Job, error) {
	j := newJob(ctx, graph, options)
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
		if cause := context.Cause(j.ctx); !errors.Is(cause, errFinished) && !errors.Is(cause, ErrSuspended) {
			abandon()
		}
	})
	gotype.Interruptible(abandoned, j.drive)
}

func (j *Job) drive() {
	// A panic in a goroutine that a cell's function has started stops the scope.
	go func(scope *gotype.Scope) {
		select {
		case <-scope.Done():
			j.stop(scope.Err())
		case <-j.ctx.Done():
		}
	}(gotype.CurrentScope())
	var running sync.WaitGroup
	switch {
	case j.guest != nil:
		running.Go(func() { j.guard(j.guest.run) })
	case j.options.Serial:
		running.Go(func() { j.guard(newSerialDriver(j).run) })
	default:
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

func (j *Job) sinkEnded() {
	if j.sinksLeft.Add(-1) == 0 {
		j.stop(errFinished)
	}
}

// conclude releases what the subtasks hold, and commits if all went well.
func (j *Job) conclude() error {
	c, err := &j.coordinator, context.Cause(j.ctx)
	if c.current != nil {
		c.current.draft.Discard()
	}
	finished := errors.Is(err, errFinished)
	if finished || errors.Is(err, errStopped) {
		err = nil
	}
	if errors.Is(err, ErrSuspended) {
		err = cmp.Or(c.takeAtRest(false), err)
	}
	for _, s := range j.subtasks {
		err = cmp.Or(err, s.abandon())
	}
	// With checkpoints, the last output too is first saved, so that a crash cannot repeat it.
	recorded := c.Run != nil && (c.Run.InUse() || c.HasRun)
	if finished && err == nil && recorded {
		err = c.takeAtRest(true)
	}
	for _, s := range j.subtasks {
		s.release()
	}
	for _, t := range j.transactions {
		if finished && err == nil {
			if err = t.place(t.Commit()); err == nil {
				continue
			}
		}
		t.abort()
	}
	if finished && err == nil && recorded {
		return c.Run.MarkFinished()
	}
	return err
}

// Stopped reports whether the job has ended with a savepoint.
func (j *Job) Stopped() bool { return errors.Is(context.Cause(j.ctx), errStopped) }

// Done is closed when the job has ended and left nothing running.
func (j *Job) Done() <-chan struct{} { return j.done }

// patience is how long a job that has failed or been cancelled waits for its functions.
const patience = 2 * time.Second

// ErrLeftBehind is in the error of a job that could not wait for a function.
var ErrLeftBehind = errors.New("a function of the job is still blocked, and is left behind")

// Wait returns the job's error once it has ended, or can only be given up.
func (j *Job) Wait() error {
	<-j.ctx.Done()
	cause := context.Cause(j.ctx)
	if errors.Is(cause, errFinished) || errors.Is(cause, errStopped) || errors.Is(cause, ErrSuspended) {
		select {
		case <-j.driven:
		case <-j.cancelled:
			cause = context.Canceled
		}
	}
	select {
	case <-j.driven:
		<-j.done
		return j.err
	case <-time.After(patience):
		return fmt.Errorf("%w; %w", cause, ErrLeftBehind)
	}
}
