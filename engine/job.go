package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/internal/gotype"
)

// Job is a running or finished job. Its methods are safe for concurrent use.
type Job flow.Job

func (j *Job) inner() *flow.Job { return (*flow.Job)(j) }

// Name returns the name that the job was started with.
func (j *Job) Name() string { return j.inner().Name() }

// ClusterID returns Flink's id of a job that runs on a cluster, and otherwise "".
func (j *Job) ClusterID() string { return j.inner().ClusterID() }

// Mode returns the runtime mode: "streaming" or "batch".
func (j *Job) Mode() string {
	if j.inner().Streaming() {
		return "streaming"
	}
	return "batch"
}

// Cancel asks the job to stop, and returns at once. A cancelled job commits
// nothing beyond its last checkpoint, and its error is context.Canceled.
func (j *Job) Cancel() { j.inner().Cancel() }

// Done returns a channel that is closed when the job has ended.
func (j *Job) Done() <-chan struct{} { return j.inner().Done() }

// Wait waits for the job to end.
func (j *Job) Wait() (*Result, error) {
	if err := j.inner().Wait(); err != nil {
		return nil, err
	}
	p := j.Progress()
	return &Result{
		Name: j.Name(), Mode: j.Mode(), Elapsed: p.Elapsed, RowsRead: p.RowsRead, RowsWritten: p.RowsWritten,
		Accumulators: j.Accumulators(), Notes: j.Notes(),
	}, nil
}

// Accumulators returns the totals that the job's functions have made so far, by name.
func (j *Job) Accumulators() map[string]any { return j.inner().Accumulators() }

// Notes tells of the rows that were late or malformed so far, and of anything
// else in the results that may surprise.
func (j *Job) Notes() []string { return j.inner().Notes() }

// Progress returns how far the job has come.
func (j *Job) Progress() Progress { return Progress(j.inner().Progress()) }

// Progress is how far a job has come.
type Progress struct {
	Elapsed time.Duration
	// RowsRead and RowsWritten are -1 while a cluster does not tell them, here and in Result.
	RowsRead, RowsWritten int64
	// BytesTotal is 0 if the size of the input is unknown.
	BytesRead, BytesTotal int64
	// Watermark is the least of the sources', or zero if there is none yet.
	Watermark time.Time
	// Restarts is how often the job has started again after a failure.
	Restarts int
}

// Result describes a job that has finished.
type Result struct {
	Name, Mode            string
	Elapsed               time.Duration
	RowsRead, RowsWritten int64
	Accumulators          map[string]any
	Notes                 []string
}

func (r *Result) String() string {
	counts := ""
	if r.RowsRead >= 0 {
		counts += fmt.Sprint(r.RowsRead, " read, ")
	}
	if r.RowsWritten >= 0 {
		counts += fmt.Sprint(r.RowsWritten, " written, ")
	}
	parts := []string{fmt.Sprintf("%s: %s%s, %v", r.Name, counts, r.Mode, r.Elapsed.Round(time.Millisecond))}
	for _, name := range slices.Sorted(maps.Keys(r.Accumulators)) {
		parts = append(parts, name+" = "+gotype.Sprint(r.Accumulators[name]))
	}
	return strings.Join(append(parts, r.Notes...), "; ")
}

// Savepoint saves the state of a running stream in a new folder under folder, and
// returns its path. The job goes on. If folder is empty, it is that of
// 'execution.checkpointing.savepoint-dir'. To start from a savepoint, set
// 'execution.state-recovery.path' to its path.
func (j *Job) Savepoint(ctx context.Context, folder string) (string, error) {
	return j.inner().Savepoint(ctx, folder, false)
}

// StopWithSavepoint is like Savepoint, but the job then ends, with no error. Its
// windows stay open in the savepoint, and what it has written is committed.
func (j *Job) StopWithSavepoint(ctx context.Context, folder string) (string, error) {
	return j.inner().Savepoint(ctx, folder, true)
}

// LastCheckpoint returns the newest complete checkpoint. Its Number is 0 if there is none yet.
func (j *Job) LastCheckpoint() Checkpoint { return Checkpoint(j.inner().LastCheckpoint()) }

// Checkpoint describes a complete checkpoint.
type Checkpoint struct {
	// Number counts the job's checkpoints from 1.
	Number int
	Path   string
	Taken  time.Time
	Took   time.Duration
	Bytes  int64
}
