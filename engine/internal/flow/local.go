package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diagram"
)

// localRun runs a job in this process.
type localRun struct {
	*Job
	// recovery is nil for a job that only shows rows.
	recovery *local.Recovery

	// The job's mutex guards the rest. run and shared are those of the last start, or nil.
	run    *local.Job
	shared *task.Job
	latest *checkpoint.Snapshot
	// emptiness says why an endless job has given no rows.
	emptiness string
}

func inProcess(j *Job) runner { return &localRun{Job: j} }

func (j *localRun) current() *local.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run
}

func (j *localRun) begin(e *Env, o order) (running bool, err error) {
	b, err := o.plan(j.ctx)
	switch settings := o.settings.Recovery; {
	case err != nil:
		return false, err
	case e.Host.DryRun != nil:
		e.Host.DryRun(b.describe(diagram.Options{}, nil))
		return false, nil
	case j.executes:
		var key string
		key, j.releaseKey = e.claimKey(j.Job)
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

func (j *localRun) close() (stopped bool) {
	if j.recovery != nil && j.recovery.Run != nil {
		j.recovery.Run.Close()
	}
	run := j.current()
	return run != nil && run.Stopped()
}

func (b blueprint) options() local.Options {
	settings := b.settings
	return local.Options{
		Serial: b.serial, Decoders: max(settings.Parallelism, settings.TableParallelism), BatchRows: settings.BatchRows,
		BufferTimeout: settings.BufferTimeout, Zone: settings.Zone, Output: b.output, Task: b.shared, Memory: settings.Memory,
	}
}

// attempt starts the job once.
func (j *localRun) attempt(b blueprint) error {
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

// await waits for the job, and starts it again from its last checkpoint as
// often as its strategy allows.
func (j *localRun) await(o order) error {
	if j.executes && slices.ContainsFunc(j.queries, func(q opt.Query) bool { return q.Root.Unbounded }) {
		go j.explainEmptiness()
	}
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
			j.mu.Lock()
			j.recordRestart(time.Now(), err)
			j.mu.Unlock()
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

func (j *localRun) restart(o order) error {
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

func (j *localRun) savepoint(ctx context.Context, folder string, stop bool) (string, error) {
	run := j.current()
	if run == nil {
		return "", errNoState()
	}
	if err := checkLocal(config.Recovery{SavepointFolder: folder}); err != nil {
		return "", err
	}
	return run.Savepoint(ctx, cmp.Or(folder, defaultSavepointFolder), stop)
}

const defaultSavepointFolder = "savepoints"
