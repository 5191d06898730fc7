package flink

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/userpath"
)

// Cluster is a JobManager, a gateway, or both.
type Cluster struct {
	JobManager *JobManager
	Gateway    *Gateway
	// control is the JobManager if there is one, as it tells more.
	control
}

// control follows and steers jobs.
type control interface {
	// Jobs lists the jobs, without their details.
	Jobs(ctx context.Context) ([]Status, error)
	// Look returns ErrNoJob for a job that the cluster does not know. It asks only once.
	Look(ctx context.Context, id string) (Status, error)
	// Detail adds what else the server tells of a job.
	Detail(ctx context.Context, status *Status) error
	cancel(ctx context.Context, id string) error
	savepoint(ctx context.Context, id, folder string, stop bool) (string, error)
	server() *client
}

// ErrNoJob says that the cluster does not know a job.
var ErrNoJob = errors.New("no such job")

// Open contacts no server yet.
func Open(settings config.Cluster) (*Cluster, error) {
	c := &Cluster{}
	if settings.Gateway != "" {
		server, err := newClient("SQL gateway", settings.Gateway, settings)
		if err != nil {
			return nil, err
		}
		c.Gateway = &Gateway{client: server}
		c.control = c.Gateway
	}
	if settings.JobManager != "" {
		server, err := newClient("JobManager", settings.JobManager, settings)
		if err != nil {
			return nil, err
		}
		c.JobManager = &JobManager{server}
		c.control = c.JobManager
	}
	return c, nil
}

// Close ends sessions and connections. Jobs that write to sinks go on.
func (c *Cluster) Close() {
	if c.Gateway != nil {
		c.Gateway.close()
	}
	if c.JobManager != nil {
		c.JobManager.http.CloseIdleConnections()
	}
}

// URL returns that of the server through which jobs are followed.
func (c *Cluster) URL() string { return c.server().url }

func (c *client) server() *client { return c }

// Probe finds out what answers at a URL.
func Probe(ctx context.Context, address string, settings config.Cluster) (host.Server, error) {
	c, err := newClient("server", address, settings)
	if err != nil {
		return host.Server{}, err
	}
	defer c.http.CloseIdleConnections()
	return c.probe(ctx)
}

func (c *client) probe(ctx context.Context) (host.Server, error) {
	var overview struct {
		Version      string `json:"flink-version"`
		TaskManagers int
		Slots        int `json:"slots-total"`
		FreeSlots    int `json:"slots-available"`
	}
	err := c.call(ctx, http.MethodGet, "/overview", nil, &overview)
	found := host.Server{Version: overview.Version, TaskManagers: overview.TaskManagers, Slots: overview.Slots, FreeSlots: overview.FreeSlots}
	if found.Version == "" && (err == nil || errors.Is(err, errStranger) || errors.As(err, new(Exception))) {
		var info struct{ ProductName, Version string }
		if err = c.call(ctx, http.MethodGet, "/v1/info", nil, &info); errors.As(err, new(Exception)) || err == nil && info.ProductName == "" {
			err = c.stranger()
		}
		found = host.Server{IsGateway: true, Version: info.Version}
	}
	if err == nil && strings.HasPrefix(found.Version, "1.") {
		return found, fault(diag.Unsupported, "%s is Flink %s", c, found.Version).Hintf("runnel needs Flink 2")
	}
	return found, err
}

// expect makes sure, with one try, that the server is there and is what it was given as.
func (c *client) expect(ctx context.Context, gateway bool) error {
	found, err := c.probe(ctx)
	switch {
	case err != nil || found.IsGateway == gateway:
		return err
	case gateway:
		return fault(diag.Invalid, "%s is a JobManager, not a SQL gateway", c.url).Hintf("give it to --cluster, or to %%connect")
	default:
		return fault(diag.Invalid, "%s is a SQL gateway, not a JobManager", c.url).Hintf("give it to --gateway, or to %%connect")
	}
}

// NewID returns an id for a job. Flink refuses a second job with an id that it knows.
func NewID() string {
	var id [16]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// IsID reports whether a text is the whole id of a job.
func IsID(text string) bool {
	id, err := hex.DecodeString(text)
	return err == nil && len(id) == 16
}

func with(config map[string]string, key, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, config)
	changed[key] = value
	return changed
}

const jobIDKey = "$internal.pipeline.job-id"

// Find is like Look, but waits for a server that cannot be reached.
func (c *Cluster) Find(ctx context.Context, id string) (status Status, err error) {
	err = c.server().retry(ctx, IsLost, func() error {
		status, err = c.Look(ctx, id)
		return err
	})
	return status, err
}

// submitOnce sends a job until the cluster has it. Neither an error nor silence
// proves that it has not, so it is looked for first; and should an earlier attempt
// arrive late, Flink refuses the later one for its id.
//
// A submission cannot be called back. So after ctx ends the answer is awaited a
// little longer, and the caller gets a job that it can cancel.
func (c *Cluster) submitOnce(ctx context.Context, id string, attempt func(context.Context) error) error {
	lasting, stop := outlast(ctx, 20*time.Second)
	defer stop()
	const attempts = 3
	inDoubt := false
	for n := 1; ; n++ {
		err := attempt(lasting)
		if err == nil {
			return nil
		}
		inDoubt = inDoubt || IsLost(err) || lasting.Err() != nil
		_, missing := c.Find(lasting, id)
		switch {
		case missing == nil || mentions(err, "DuplicateJobSubmissionException"):
			return nil
		case !IsLost(err) && !isExpired(err) && lasting.Err() == nil:
			return err
		case errors.Is(missing, ErrNoJob) && n < attempts && Sleep(ctx, time.Duration(n)*time.Second/2) == nil:
		case inDoubt:
			return fault(diag.IO, "it is unknown whether job %s has started: %s", id, Message(err)).
				Hintf("look for it with %%jobs or in Flink's web UI before you run it again")
		default:
			return err
		}
	}
}

// outlast returns a context that ends some time after ctx.
func outlast(ctx context.Context, by time.Duration) (context.Context, func()) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = Sleep(lasting, by)
		cancel()
	})
	return lasting, func() {
		stop()
		cancel()
	}
}

// Message returns the text of an error, without its place and its hint.
func Message(err error) string {
	if known, ok := errors.AsType[*diag.Error](err); ok {
		return known.Message
	}
	return err.Error()
}

// Cancel asks for a job to be cancelled, unless it has ended.
func (c *Cluster) Cancel(ctx context.Context, id string) error {
	err := c.cancel(ctx, id)
	if err != nil && !IsLost(err) {
		if status, unknown := c.Look(ctx, id); errors.Is(unknown, ErrNoJob) || status.Ended() || mentions(err, "terminal state", "Terminated") {
			return nil
		}
	}
	return err
}

// Savepoint returns the savepoint's path. With no folder it is in the cluster's own.
func (c *Cluster) Savepoint(ctx context.Context, id, folder string, stop bool) (path string, err error) {
	tooEarly := func(err error) bool {
		if !mentions(err, "Not all required tasks are currently running", "is not in state RUNNING", "while it is initializing") {
			return false
		}
		status, _ := c.Look(ctx, id)
		return !status.Ended()
	}
	err = c.server().retry(ctx, tooEarly, func() error {
		path, err = c.savepoint(ctx, id, URI(folder), stop)
		return err
	})
	return userpath.Expand(path), err
}
