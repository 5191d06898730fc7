package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/internal/diagram"
)

// historyKept bounds the checkpoints and the failures that a job remembers.
const historyKept = 20

func appendRecent[T any](history []T, latest T) []T {
	return append(history[max(len(history)+1-historyKept, 0):], latest)
}

// StepMetrics is what one step has done since the job last started.
type StepMetrics struct {
	RowsIn, RowsOut          int64
	Dropped                  map[string]int64
	StateEntries, StateBytes int64
	Watermark                time.Time
	Backpressure             []time.Duration
}

// Steps returns the plan that runs, and the figures of each of its nodes.
func (j *Job) Steps() (*diagram.Plan, []StepMetrics) { return j.runner.steps() }

// Checkpoint describes a complete checkpoint.
type Checkpoint struct {
	Number int
	Path   string
	Taken  time.Time
	Took   time.Duration
	Bytes  int64
}

// LastCheckpoint returns the zero Checkpoint if there is none yet.
func (j *Job) LastCheckpoint() Checkpoint {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lastCheckpoint()
}

// lastCheckpoint needs the job's mutex.
func (j *Job) lastCheckpoint() Checkpoint {
	if len(j.recentCheckpoints) == 0 {
		return Checkpoint{}
	}
	return j.recentCheckpoints[len(j.recentCheckpoints)-1]
}

// RecentCheckpoints returns the last checkpoints, oldest first.
func (j *Job) RecentCheckpoints() []Checkpoint {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.recentCheckpoints)
}

// Failure is an error that ended a job, or made it start again.
type Failure struct {
	Time      time.Time
	Err       error
	Restarted bool
}

// RecentFailures returns the last failures, oldest first.
func (j *Job) RecentFailures() []Failure {
	j.mu.Lock()
	failures := slices.Clone(j.recentFailures)
	j.mu.Unlock()
	select {
	case <-j.done:
		if j.err != nil && !errors.Is(j.err, context.Canceled) {
			return appendRecent(failures, Failure{Time: j.started.Add(j.duration), Err: j.err})
		}
	default:
	}
	return failures
}

// recordRestart needs the job's mutex.
func (j *Job) recordRestart(at time.Time, cause error) {
	j.restarts++
	j.recentFailures = appendRecent(j.recentFailures, Failure{Time: at, Err: cause, Restarted: true})
	j.restartNote = fmt.Sprintf("restart %d followed this failure: %v", j.restarts, cause)
}
