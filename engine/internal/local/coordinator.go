package local

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/internal/diag"
)

// Recovery says where a job's checkpoints go, and which one it starts from.
type Recovery struct {
	Run      *checkpoint.Run
	Identity string
	// Interval is 0 if checkpoints are taken only for savepoints.
	Interval, MinPause, Timeout time.Duration
	// AtLeastOnce lets rows overtake a barrier while it aligns.
	AtLeastOnce bool

	// HasRun is set if the job may have written before. From may be nil even so.
	HasRun          bool
	From            *checkpoint.Snapshot
	IgnoreUnclaimed bool
	// SuspendAfter, unless it is 0, ends a serial job with a checkpoint and
	// ErrSuspended when it has read so many batches.
	SuspendAfter int
	// Completed is told of each checkpoint.
	Completed func(taken *checkpoint.Snapshot, took time.Duration)
}

// ErrSuspended is the outcome of a job that is to go on from its last checkpoint.
var ErrSuspended = errors.New("the job is suspended")

// errStopped ends a job that has its savepoint.
var errStopped = errors.New("the job has stopped with a savepoint")

// coordinator takes a job's checkpoints, one at a time, on a goroutine of its own.
type coordinator struct {
	*Recovery
	job      *Job
	requests chan request
	underWay atomic.Bool

	mu       sync.Mutex
	current  *barrier // or nil
	finished []*subtask
}

// request asks for a savepoint.
type request struct {
	draft *checkpoint.Draft
	stop  bool
	reply chan<- answer
}

type answer struct {
	path string
	err  error
}

// Savepoint writes a savepoint into a folder, and returns its path. With stop,
// the job then ends without an error, and reads nothing after the savepoint.
func (j *Job) Savepoint(ctx context.Context, folder string, stop bool) (string, error) {
	draft, err := checkpoint.NewSavepoint(folder, j.task.Clock.Now())
	if err != nil {
		return "", err
	}
	reply := make(chan answer, 1)
	select {
	case j.coordinator.requests <- request{draft, stop, reply}:
	case <-j.ctx.Done():
		reply <- answer{err: errEndedFirst()}
		draft.Discard()
	case <-ctx.Done():
		draft.Discard()
	}
	select {
	case a := <-reply:
		return a.path, a.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func errEndedFirst() error {
	return diag.Errorf(diag.Span{}, diag.Invalid, "the job ended before its savepoint was taken")
}

func (c *coordinator) run() error {
	clock := c.job.task.Clock
	for next := clock.Now().Add(c.Interval); ; {
		due, stopTimer := make(chan struct{}), func() bool { return false }
		if c.Interval > 0 {
			stopTimer = clock.AfterFunc(next.Sub(clock.Now()), func() { close(due) })
		}
		var wanted request
		select {
		case <-due:
		case wanted = <-c.requests:
		case <-c.job.ctx.Done():
		}
		if stopTimer(); c.job.ctx.Err() != nil && wanted.reply == nil {
			return nil
		}
		started := clock.Now()
		if err := c.take(wanted); err != nil {
			return err
		}
		next = slices.MaxFunc([]time.Time{started.Add(c.Interval), clock.Now().Add(c.MinPause)}, time.Time.Compare)
	}
}

// take returns what must fail the job. A savepoint that cannot be written does not.
func (c *coordinator) take(wanted request) (fatal error) {
	result := answer{err: errEndedFirst()}
	if wanted.reply != nil {
		defer func() {
			wanted.draft.Discard()
			wanted.reply <- result
		}()
	}
	b, err := c.begin(wanted.stop)
	if err == nil {
		defer close(b.ended)
		defer c.underWay.Store(false)
		c.send(b)
		if err := c.await(b); err != nil || c.job.ctx.Err() != nil {
			result.err = cmp.Or(err, result.err)
			return err // conclude removes the draft, when no subtask writes to it
		}
		result, fatal = c.complete(b, wanted.draft, false)
		err = result.err
	}
	switch result.err = cmp.Or(err, fatal); {
	case wanted.reply == nil:
		return result.err
	case result.err == nil && wanted.stop:
		c.job.stop(errStopped)
	}
	return fatal
}

func (c *coordinator) begin(holds bool) (*barrier, error) {
	draft, err := c.Run.Begin()
	if err != nil {
		return nil, err
	}
	j := c.job
	b := &barrier{
		draft: draft, holds: holds, reported: make(chan struct{}), ended: make(chan struct{}), awaited: map[*subtask]bool{}, left: len(j.subtasks),
		manifest: checkpoint.Manifest{Job: j.task.Name, Identity: c.Identity, Taken: j.task.Clock.Now(), KeyGroups: j.task.KeyGroups},
	}
	for _, s := range j.subtasks {
		b.awaited[s] = true
	}
	return b, nil
}

func (c *coordinator) send(b *barrier) {
	c.mu.Lock()
	c.current = b
	finished := slices.Clone(c.finished)
	c.mu.Unlock()
	for _, s := range finished {
		b.report(s)
	}
	c.underWay.Store(true)
	for i, s := range c.job.subtasks {
		if serial := c.job.options.Serial; serial && i == 0 || !serial && s.scanner != nil {
			s.due.Store(b)
		}
		s.wake()
	}
}

// subtaskEnded lets a subtask's end stand for the barriers that it will not pass on.
func (c *coordinator) subtaskEnded(s *subtask) {
	c.mu.Lock()
	c.finished = append(c.finished, s)
	b := c.current
	c.mu.Unlock()
	if b != nil {
		b.report(s)
	}
}

func (c *coordinator) await(b *barrier) error {
	expired := make(chan struct{})
	defer c.job.task.Clock.AfterFunc(c.Timeout, func() { close(expired) })()
	select {
	case <-b.reported:
		return nil
	case <-c.job.ctx.Done():
		return nil
	case <-expired:
		return diag.Errorf(diag.Span{}, diag.IO, "a checkpoint took longer than %v", c.Timeout).
			Hintf("look for a function or a sink that blocks, or raise 'execution.checkpointing.timeout'")
	}
}

// complete commits a barrier that all subtasks have reported, copies it to a
// savepoint if there is one, and then makes its output visible.
func (c *coordinator) complete(b *barrier, savepoint *checkpoint.Draft, final bool) (result answer, fatal error) {
	if b.err != nil {
		b.draft.Discard()
		return answer{err: b.err}, nil
	}
	for _, t := range c.job.transactions {
		b.manifest.Step(t.id).Prepared = slices.Clone(t.prepared)
	}
	taken, err := b.draft.Commit(&b.manifest)
	if err != nil {
		return answer{err: err}, nil
	}
	for _, t := range c.job.transactions {
		t.saved = len(t.prepared)
	}
	c.Completed(taken, c.job.task.Clock.Now().Sub(taken.Taken))
	copies := []*checkpoint.Snapshot{taken}
	if savepoint != nil {
		var copied *checkpoint.Snapshot
		if copied, result.err = taken.CopyTo(savepoint); result.err == nil {
			copies, result.path = append(copies, copied), copied.Path
		}
	}
	if err := c.publish(taken, final); err != nil {
		return result, err
	}
	for _, s := range copies {
		s.MarkPublished()
	}
	c.Run.Prune()
	return result, nil
}

func (c *coordinator) publish(taken *checkpoint.Snapshot, final bool) error {
	if slices.ContainsFunc(c.job.transactions, func(t *transaction) bool { return t.isDue(final) }) {
		if err := c.Run.MarkOutput(taken); err != nil {
			return err
		}
	}
	for _, t := range c.job.transactions {
		if err := t.publish(final); err != nil {
			return err
		}
	}
	return nil
}

// takeAtRest takes a checkpoint when no subtask runs any more.
func (c *coordinator) takeAtRest(final bool) error {
	b, err := c.begin(false)
	if err != nil {
		return err
	}
	for _, s := range c.job.subtasks {
		for _, stage := range s.stages {
			stage.ended = stage.ended || final
		}
		b.report(s)
	}
	result, err := c.complete(b, nil, final)
	return cmp.Or(result.err, err)
}
