package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
)

// remoteRun runs a job on Flink.
type remoteRun struct {
	*Job
	cluster *flink.Cluster
	// id is empty if there was nothing to run.
	id       string
	site     diag.Span
	shipment shipment
	// trail is nil unless the job has a local folder of checkpoints.
	trail *trail
	// saving counts the savepoints under way, as one may be why the job finishes.
	saving sync.WaitGroup

	// The job's mutex guards the rest.
	status      flink.Status
	totals      map[string]any
	stoppedWith string
	// silence says since when the cluster has not answered, or is empty.
	silence string
}

func onCluster(j *Job) runner { return &remoteRun{Job: j} }

// ClusterID returns Flink's id of the job, or "" for a local one.
func (j *Job) ClusterID() string {
	if remote, ok := j.runner.(interface{ clusterID() string }); ok {
		return remote.clusterID()
	}
	return ""
}

func (j *remoteRun) clusterID() string { return j.id }

func (j *remoteRun) prepare(e *Env, o order) (err error) {
	j.site, j.status.RowsRead, j.status.RowsWritten = e.Host.Site(), flink.Uncounted, flink.Uncounted
	if j.shipment, err = o.pack(j.ctx, e); err == nil {
		j.cluster, err = flink.Open(o.settings.Cluster)
	}
	return err
}

func (j *remoteRun) begin(e *Env, o order) (running bool, err error) {
	if err := j.prepare(e, o); err != nil {
		return false, err
	}
	var key string
	key, j.releaseKey = e.claimKey(j.Job)
	settings := e.Config.ForRuntime()
	if wanted, err := j.recover(o.settings.Recovery, key, settings); !wanted || err != nil {
		return j.id != "", err
	}
	j.id = flink.NewID()
	if err := j.trail.begin(j.id); err != nil {
		return false, err
	}
	j.warn(e, o)
	if statements := j.shipment.statements; statements != nil {
		statements.Config = j.configure(settings, statements.Config, o)
		return true, j.explain(j.cluster.Insert(j.ctx, j.id, *statements))
	}
	program := j.shipment.program
	program.Config, j.shipment.program = j.configure(settings, program.Config, o), flink.Program{} // it may be large
	return true, j.explain(j.cluster.Run(j.ctx, j.id, program))
}

// warn does so before the job starts, as a missing file may be why it fails.
func (j *remoteRun) warn(e *Env, o order) {
	all := warnings(o.settings.Cluster, j.shipment.paths)
	if m := j.cluster.JobManager; m != nil && m.IsFull(j.ctx) {
		all = append(all, "the cluster has no free slot now, so the job waits for one")
	}
	for _, warning := range all {
		if e.Host.Warn != nil {
			e.Host.Warn(warning)
		} else {
			j.note(warning)
		}
	}
}

func (j *remoteRun) configure(settings, own map[string]string, o order) map[string]string {
	settings["pipeline.name"] = j.name
	maps.Copy(settings, own)
	maps.Copy(settings, o.settings.Cluster.Properties)
	return settings
}

// explain prefers the user's own error to Flink's account of it.
func (j *remoteRun) explain(err error) error {
	if exception, ok := errors.AsType[flink.Exception](err); ok && j.shipment.explain != nil {
		if own := j.shipment.explain(exception.Trace); own != nil {
			return own
		}
	}
	return diag.At(j.site, diag.IO, err)
}

func (j *remoteRun) close() (stopped bool) {
	if j.cluster != nil {
		j.cluster.Close()
	}
	if j.shipment.discard != nil {
		j.shipment.discard()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.stoppedWith != ""
}

// timeToCancel bounds the wait of a user who has interrupted a job.
const timeToCancel = 15 * time.Second

func (j *remoteRun) await(o order) error {
	err := j.follow(j.ctx, o.settings.Cluster.Timeout)
	if j.ctx.Err() == nil || !errors.Is(err, context.Canceled) {
		return diag.At(j.site, diag.IO, err)
	}
	if errors.Is(context.Cause(j.ctx), host.ErrLeft) {
		return fmt.Errorf("%w: %w", host.ErrLeft, err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeToCancel)
	defer cancel()
	if err = j.cluster.Cancel(ctx, j.id); err != nil {
		reason := flink.Message(err)
		if ctx.Err() != nil {
			reason = "the cluster does not answer"
		}
		return diag.Errorf(j.site, diag.IO, "job %s may still run, as it could not be cancelled: %s", j.id, reason).Hintf("try %%cancel %s later", j.id)
	}
	if err = j.follow(ctx, timeToCancel); ctx.Err() != nil || flink.IsLost(err) {
		return context.Canceled // the cluster has it in hand
	}
	return diag.At(j.site, diag.IO, err)
}

// follow returns the job's outcome, once it has ended.
func (j *remoteRun) follow(ctx context.Context, patience time.Duration) error {
	heard, detailed := time.Now(), time.Time{}
	for wait := 100 * time.Millisecond; ; wait = min(wait+wait/8, time.Second) {
		status, err := j.cluster.Look(ctx, j.id)
		if err == nil && (status.Ended() || time.Since(detailed) >= time.Second) {
			if err, detailed = j.cluster.Detail(ctx, &status), time.Now(); err == nil {
				j.update(status)
			}
		}
		switch {
		case err == nil && status.Ended():
			return j.outcome(status)
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			heard = time.Now()
		case time.Since(heard) >= patience && errors.Is(err, flink.ErrNoJob):
			return diag.Errorf(j.site, diag.IO, "the cluster at %s does not know job %s", j.cluster.URL(), j.id).
				Hintf("if its JobManager was started again, start the job from its last checkpoint; a gateway must be that of the same cluster")
		case time.Since(heard) >= patience:
			return diag.Errorf(j.site, diag.IO, "job %s may still run, but contact was lost: %s", j.id, flink.Message(err)).
				Hintf("do not run it again; %%watch %s follows it once the cluster is back", j.id)
		}
		j.noteSilence(err, heard)
		if err := flink.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func (j *remoteRun) noteSilence(err error, since time.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.silence = ""; err != nil {
		j.silence = fmt.Sprintf("no news since %s: %s", since.Format(time.TimeOnly), flink.Message(err))
	}
}

func (j *remoteRun) outcome(status flink.Status) error {
	j.noteSilence(nil, time.Time{})
	switch {
	case status.State == flink.Finished:
		j.saving.Wait()
		j.mu.Lock()
		defer j.mu.Unlock()
		j.stoppedWith = cmp.Or(j.stoppedWith, status.StoppedWith)
		return j.trail.finish(j.stoppedWith)
	case status.State == flink.Cancelled && j.ctx.Err() != nil:
		return context.Canceled
	case status.State == flink.Cancelled:
		return diag.Errorf(j.site, diag.IO, "job %s was %w", j.id, host.ErrCancelledElsewhere)
	case len(status.Failures) > 0:
		return j.explain(status.Failures[len(status.Failures)-1].Failed())
	default:
		return diag.Errorf(j.site, diag.IO, "job %s failed on Flink, and %s does not tell why", j.id, j.cluster.URL()).
			Hintf("the JobManager's log does; or %%connect to the JobManager, and %%watch %s", j.id)
	}
}

func (j *remoteRun) savepoint(ctx context.Context, folder string, stop bool) (string, error) {
	if j.id == "" {
		return "", errNoState()
	}
	if !j.beginSaving() {
		return "", mistake("take one while it runs", "the job has ended")
	}
	defer j.saving.Done()
	if folder == "" && flink.IsLoopback(j.cluster.URL()) {
		folder = defaultSavepointFolder
	}
	path, err := j.cluster.Savepoint(ctx, j.id, folder, stop)
	if err == nil {
		j.noteShape(path)
	}
	if err == nil && stop {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.stoppedWith = path
	}
	return path, err
}

// beginSaving reports false once the job's end has been seen.
func (j *remoteRun) beginSaving() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.status.Ended() {
		j.saving.Add(1)
	}
	return !j.status.Ended()
}
