package interp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/render"
)

const (
	jobManagerKey = "runnel.cluster.jobmanager"
	gatewayKey    = "runnel.cluster.gateway"
)

// servers returns the URLs of the session's cluster, which may be empty.
func (s *Session) servers() (jobManager, gateway string) {
	jobManager, _ = s.config.Get(jobManagerKey) // both are known keys
	gateway, _ = s.config.Get(gatewayKey)
	return strings.TrimSpace(jobManager), strings.TrimSpace(gateway)
}

// Remote reports whether the session's jobs run on a cluster.
func (s *Session) Remote() bool {
	jobManager, gateway := s.servers()
	return jobManager != "" || gateway != ""
}

// connect serves "%connect [URL|local]".
func (s *Session) connect(ctx context.Context, c call) error {
	switch url := c.text("URL"); {
	case c.has("local"):
		if err := errors.Join(s.config.Set(jobManagerKey, ""), s.config.Set(gatewayKey, "")); err != nil {
			return err
		}
	case url != "":
		server, err := s.host.Cluster.Probe(ctx, url)
		if err == nil {
			err = s.config.Set(map[bool]string{false: jobManagerKey, true: gatewayKey}[server.IsGateway], url)
		}
		if err != nil {
			return diag.At(c.operands["URL"], diag.IO, err)
		}
	}
	s.show(render.Note(s.describeCluster(ctx)))
	return ctx.Err()
}

func (s *Session) describeCluster(ctx context.Context) string {
	var lines []string
	jobManager, gateway := s.servers()
	if jobManager != "" {
		lines = append(lines, "JobManager "+jobManager+": "+s.describeServer(ctx, jobManager, false))
	}
	if gateway != "" {
		lines = append(lines, "SQL gateway "+gateway+": "+s.describeServer(ctx, gateway, true))
	}
	switch {
	case jobManager == "" && gateway == "":
		return "jobs run locally; %connect URL sends them to Flink's JobManager or SQL gateway"
	case gateway == "":
		lines = append(lines, "INSERT and Execute run on Flink. A SELECT runs locally, until you %connect to a SQL gateway too.")
	case jobManager == "":
		lines = append(lines, "SQL runs on Flink. For Go streams, counts of rows and savepoints of running jobs, %connect to the JobManager too.")
	default:
		lines = append(lines, "SQL and Execute run on Flink. Previews of Go streams stay local.")
	}
	return strings.Join(lines, "\n")
}

func (s *Session) describeServer(ctx context.Context, url string, asGateway bool) string {
	switch server, err := s.host.Cluster.Probe(ctx, url); {
	case err != nil:
		return err.Error()
	case server.IsGateway != asGateway:
		return "it is the other kind of server; use %connect local, and connect again"
	case asGateway:
		return "Flink " + server.Version
	default:
		return fmt.Sprintf("Flink %s, %s, %d of %s free", server.Version,
			render.Count(int64(server.TaskManagers), "TaskManager"), server.FreeSlots, render.Count(int64(server.Slots), "slot"))
	}
}

// otherJobs returns the rows of %jobs for the cluster's jobs that the session does not follow.
func (s *Session) otherJobs(ctx context.Context) (rows [][]string) {
	jobs, err := s.host.Cluster.Jobs(ctx)
	if err != nil {
		s.show(render.Problem{Err: err, Warning: true})
	}
	for _, job := range jobs {
		if _, followed := s.jobs.following(job.ID); !followed {
			rows = append(rows, []string{"", oneLine(job.Name, 50), job.State, render.Duration(time.Since(job.Started)), "", "", job.ID})
		}
	}
	return rows
}

func (l *jobList) following(clusterID string) (jobEntry, bool) {
	for _, entry := range l.all() {
		if entry.job.ClusterID() == clusterID && !hasEnded(entry.job) {
			return entry, true
		}
	}
	return jobEntry{}, false
}

// attach makes a job of the cluster one of the session's.
func (s *Session) attach(ctx context.Context, id diag.Span) (jobEntry, error) {
	if entry, ok := s.jobs.following(id.Text()); ok {
		return entry, nil
	}
	s.announce(id)
	if err := s.host.Cluster.Attach(ctx, id.Text()); err != nil {
		return jobEntry{}, diag.At(id, diag.IO, err)
	}
	s.jobs.stopTracking()
	all := slices.DeleteFunc(s.jobs.all(), func(e jobEntry) bool { return e.job.ClusterID() != id.Text() })
	return all[len(all)-1], nil
}

// tellOfJobsLeft is called once the jobs have ended, as far as the session goes.
func (s *Session) tellOfJobsLeft() {
	for _, entry := range s.jobs.all() {
		if _, err := entry.job.Wait(); errors.Is(err, host.ErrLeft) {
			s.show(render.Note(fmt.Sprintf("%s keeps running on Flink; in any session connected to that cluster: %%watch %s", entry.name, entry.job.ClusterID())))
		}
	}
}
