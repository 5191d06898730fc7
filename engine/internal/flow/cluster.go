package flow

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
)

// NewRemoteEnv returns an environment whose jobs run on a JobManager, or else fail.
func NewRemoteEnv(batch bool, url string, options []host.Option) *Env {
	e := NewEnv(batch, options)
	err := e.Config.Set(config.JobManagerKey, url)
	if strings.TrimSpace(url) == "" {
		err = mistake("give one such as http://localhost:8081", "the JobManager's URL is empty")
	}
	e.unfit = diag.At(e.Host.Site(), diag.Invalid, err)
	return e
}

// Pin keeps a new environment's jobs in this process, whatever its settings say.
func (e *Env) Pin() { e.pinned = true }

// Cluster returns the settings of the cluster on which jobs would run now.
func (e *Env) Cluster() config.Cluster {
	if e.Owner().pinned {
		return config.Cluster{}
	}
	return e.Config.Settings().Cluster
}

// clusterOf implements host.Cluster.
type clusterOf struct{ env *Env }

func (c clusterOf) Probe(ctx context.Context, url string) (host.Server, error) {
	checked := config.New()
	if checked.Set(config.JobManagerKey, url) != nil || !checked.Settings().Cluster.Remote() {
		return host.Server{}, mistake("write one such as http://localhost:8081; a password goes into '"+config.AuthorizationKey+"'", "this is not the URL of a server")
	}
	return flink.Probe(ctx, checked.Settings().Cluster.JobManager, c.env.Config.Settings().Cluster)
}

func (c clusterOf) Jobs(ctx context.Context) (jobs []host.ClusterJob, _ error) {
	if !c.env.Cluster().Remote() {
		return nil, nil
	}
	cluster, err := flink.Open(c.env.Cluster())
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	all, err := cluster.Jobs(ctx)
	for _, job := range all {
		if !job.Ended() {
			jobs = append(jobs, host.ClusterJob{ID: job.ID, Name: job.Name, State: strings.ToLower(job.State), Started: job.Started})
		}
	}
	slices.SortFunc(jobs, func(a, b host.ClusterJob) int { return a.Started.Compare(b.Started) })
	return jobs, err
}

func (c clusterOf) Attach(ctx context.Context, id string) error {
	if !c.env.Cluster().Remote() || !flink.IsID(id) {
		return mistake("%connect to its cluster, where %jobs lists it", "no job %s", id)
	}
	job, err := c.env.start(c.env.Host.Context, c.env.newOrder(id, nil, toExecute), func(j *Job) runner {
		return attachedRun{&remoteRun{Job: j, id: id}, ctx}
	})
	if err == nil {
		c.env.Host.JobStarted(job)
	}
	return err
}

// attachedRun follows a job that someone else has started.
type attachedRun struct {
	*remoteRun
	starting context.Context
}

func (j attachedRun) begin(e *Env, _ order) (running bool, err error) {
	if j.cluster, err = flink.Open(e.Cluster()); err != nil {
		return false, err
	}
	status, err := j.cluster.Look(j.starting, j.id)
	if errors.Is(err, flink.ErrNoJob) {
		return false, mistake("%jobs lists the jobs", "the cluster has no job %s", j.id)
	}
	j.name, j.started, j.streaming = status.Name, status.Started, !status.Batch
	if status.Took > 0 { // the cluster's clock may differ, and the job may have ended
		j.started = time.Now().Add(-status.Took)
	}
	j.update(status)
	return true, err
}
