package host

import (
	"context"
	"errors"
	"time"
)

// ErrLeft, as the cause with which a host's Context ends, leaves the jobs that
// write to sinks on a cluster running.
var ErrLeft = errors.New("the session has ended")

// ErrCancelledElsewhere is in the error of a job that someone else has cancelled.
var ErrCancelledElsewhere = errors.New("cancelled on the cluster")

// Cluster is what a session may ask of the cluster that an environment's settings name.
type Cluster interface {
	// Probe finds out what answers at a URL.
	Probe(ctx context.Context, url string) (Server, error)
	// Jobs lists the cluster's jobs that have not ended, oldest first. Without a cluster there are none.
	Jobs(ctx context.Context) ([]ClusterJob, error)
	// Attach gives JobStarted a job that follows one of the cluster's.
	Attach(ctx context.Context, id string) error
}

// Server is a JobManager or a SQL gateway of Flink.
type Server struct {
	IsGateway bool
	Version   string
	// TaskManagers and the slots are unknown to a gateway.
	TaskManagers, Slots, FreeSlots int
}

// ClusterJob is a job as its cluster lists it.
type ClusterJob struct {
	ID, Name, State string
	Started         time.Time
}
