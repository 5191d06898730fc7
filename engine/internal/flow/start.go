package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/diagram"
)

// Start starts a job that writes to sinks.
func (e *Env) Start(name string, queries ...opt.Query) (*Job, error) {
	if err := checkTargets(queries); err != nil {
		return nil, err
	}
	job, err := e.start(e.Host.Context, name, queries, toExecute)
	if err == nil && e.Host.DryRun == nil {
		e.Host.JobStarted(job)
	}
	return job, err
}

// checkTargets refuses a job in which one sink would remove what another writes.
func checkTargets(queries []opt.Query) error {
	replaced := map[string]bool{}
	for _, q := range queries {
		sink := q.Root.Op.(*plan.Sink)
		traits := sink.Sink.Traits()
		replaces := sink.Overwrite || traits.Replaces
		if earlier, taken := replaced[traits.Target]; taken && traits.Target != "" && (earlier || replaces) {
			return diag.Errorf(q.Root.Span, diag.Invalid, "two sinks of this job write to %s, and one would replace the other's rows", sink.Table).
				Hintf("write their union once, or give each its own place")
		}
		replaced[traits.Target] = replaces
	}
	return nil
}

func (e *Env) start(ctx context.Context, name string, queries []opt.Query, why purpose) (*Job, error) {
	o := e.newOrder(name, queries, why)
	settings := o.settings.Recovery
	j := &Job{
		name: name, queries: queries, executes: why == toExecute, zone: o.settings.Zone, savepointFolder: settings.SavepointFolder,
		streaming: slices.ContainsFunc(queries, func(q opt.Query) bool { return q.Streaming }), started: time.Now(), done: make(chan struct{}),
	}
	j.ctx, j.cancel = context.WithCancel(ctx)
	if j.executes { // starting may wait for a server, which an interrupt must end
		defer context.AfterFunc(e.Host.Waiting(), j.cancel)()
	}
	j.releaseKey = func() {}
	if running, err := j.begin(e, o); err != nil {
		j.end(err)
		return nil, diag.At(e.Host.Site(), diag.IO, err)
	} else if !running {
		j.end(nil)
		return j, nil
	}
	if j.executes && j.streaming && checkpoint.IsSnapshot(settings.From) {
		_ = e.Config.Set(config.RecoveryPathKey, "") // a savepoint is of one job; the key takes this value
	}
	go func() { j.end(j.supervise(o)) }()
	return j, nil
}

// begin reports false if there is nothing to run.
func (j *Job) begin(e *Env, o order) (running bool, err error) {
	b, err := o.plan(j.ctx)
	switch settings := o.settings.Recovery; {
	case err != nil:
		return false, err
	case e.Host.DryRun != nil:
		e.Host.DryRun(b.describe(diagram.Options{}, nil))
		return false, nil
	case j.executes:
		var key string
		key, j.releaseKey = e.claimKey(j)
		j.recovery = j.newRecovery(settings)
		if wanted, err := j.recover(settings, key); !wanted || err != nil {
			return false, err
		}
	case settings.Drill > 0 && j.streaming:
		j.recovery = j.newRecovery(config.Recovery{Drill: settings.Drill})
		j.recovery.Run = checkpoint.TemporaryRun()
		j.recovery.Identity = j.recovery.Run.Identity
	}
	return true, j.attempt(b)
}

func (j *Job) end(err error) {
	if j.recovery != nil && j.recovery.Run != nil {
		j.recovery.Run.Close()
	}
	if run := j.current(); err != nil || run != nil && run.Stopped() {
		j.releaseKey()
	}
	j.cancel()
	j.err, j.duration = err, time.Since(j.started)
	close(j.done)
}

func (b blueprint) options() local.Options {
	settings := b.settings
	return local.Options{
		Serial: b.serial, Decoders: max(settings.Parallelism, settings.TableParallelism), BatchRows: settings.BatchRows,
		BufferTimeout: settings.BufferTimeout, Zone: settings.Zone, Output: b.output, Task: b.shared, Memory: settings.Memory,
	}
}

// attempt starts the job once.
func (j *Job) attempt(b blueprint) error {
	options := b.options()
	if j.recovery != nil {
		options.Recovery, options.Serial = new(*j.recovery), b.serial || j.recovery.SuspendAfter > 0
	}
	if j.executes {
		options.Groups = b.settings.Groups
	}
	run, err := local.Start(j.ctx, b.graph, options)
	if err == nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.run, j.shared = run, b.shared
	}
	return err
}

// supervise waits for the job, and starts it again from its last checkpoint as
// often as its strategy allows.
func (j *Job) supervise(o order) error {
	restarts := restarter{Restart: o.settings.Recovery.Restart, checkpointed: j.executes && j.recovery.Interval > 0}
	for err := j.current().Wait(); ; {
		if err == nil {
			return nil
		}
		if !errors.Is(err, local.ErrSuspended) {
			delay, again := restarts.delayAfter(err, time.Now())
			if !again || !j.executes || errors.Is(err, local.ErrLeftBehind) || j.ctx.Err() != nil {
				return err
			}
			j.noteRestart(err)
			select {
			case <-time.After(delay):
			case <-j.ctx.Done():
			}
		}
		if err = j.restart(o); err == nil {
			err = j.current().Wait()
		}
	}
}

func (j *Job) restart(o order) error {
	if err := j.ctx.Err(); err != nil {
		return err
	}
	j.mu.Lock()
	j.recovery.HasRun, j.recovery.From = true, cmp.Or(j.latest, j.recovery.From)
	j.mu.Unlock()
	b, err := o.plan(j.ctx)
	if err != nil {
		return err
	}
	return j.attempt(b)
}

func (j *Job) noteRestart(cause error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.checkpoints.Restarts++
	j.recentFailures = appendRecent(j.recentFailures, Failure{Time: time.Now(), Err: cause, Restarted: true})
	j.restartNote = fmt.Sprintf("restart %d followed this failure: %v", j.checkpoints.Restarts, cause)
}
