package flow

import (
	"context"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// Start starts a job that writes to sinks.
func (e *Env) Start(name string, queries ...opt.Query) (*Job, error) {
	if err := checkTargets(queries); err != nil {
		return nil, err
	}
	if e.Host.Starting != nil {
		e.Host.Starting(e.freeze(queries))
	}
	where := inProcess
	if e.Cluster().Remote() && e.Host.DryRun == nil {
		where = onCluster
	}
	job, err := e.start(e.Host.Context, e.newOrder(name, queries, toExecute), where)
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

func (e *Env) start(ctx context.Context, o order, where func(*Job) runner) (*Job, error) {
	if err := e.Owner().unfit; err != nil {
		return nil, err
	}
	settings := o.settings.Recovery
	j := &Job{
		name: o.name, queries: o.queries, executes: o.why == toExecute, zone: o.settings.Zone, savepointFolder: settings.SavepointFolder,
		streaming: slices.ContainsFunc(o.queries, func(q opt.Query) bool { return q.Streaming }), started: time.Now(), done: make(chan struct{}),
	}
	j.ctx, j.cancel = context.WithCancel(ctx)
	isNew := j.executes && len(j.queries) > 0 // or else it follows one of a cluster
	if isNew {                                // starting may wait for a server, which an interrupt must end
		defer context.AfterFunc(e.Host.Waiting(), j.cancel)()
	}
	j.releaseKey, j.runner = func() {}, where(j)
	if running, err := j.runner.begin(e, o); err != nil {
		j.end(err)
		return nil, diag.At(e.Host.Site(), diag.IO, err)
	} else if !running {
		j.end(nil)
		return j, nil
	}
	if isNew && j.streaming && isSnapshot(settings.From) {
		e.Config.UseUp(config.RecoveryPathKey) // a savepoint is of one job
	}
	go func() { j.end(j.runner.await(o)) }()
	return j, nil
}

func (j *Job) end(err error) {
	if stopped := j.runner.close(); err != nil || stopped {
		j.releaseKey()
	}
	j.cancel()
	j.err, j.duration = err, time.Since(j.started)
	close(j.done)
}
