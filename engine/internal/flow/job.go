package flow

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diagram"
)

// Job is a running or finished job. The public Job is defined as this type, so
// its fields are unexported.
type Job struct {
	name                string
	queries             []opt.Query
	executes, streaming bool
	zone                *time.Location
	savepointFolder     string
	releaseKey          func()
	runner              runner

	ctx      context.Context
	cancel   context.CancelFunc
	started  time.Time
	done     chan struct{}
	duration time.Duration // set, like err, before done is closed
	err      error

	mu          sync.Mutex
	restarts    int
	remarks     []string
	restartNote string
	// recentCheckpoints and recentFailures are bounded by historyKept.
	recentCheckpoints []Checkpoint
	recentFailures    []Failure
}

// runner is where a job runs: in this process, or on a cluster.
type runner interface {
	// begin reports false if there is nothing to run. Otherwise await waits for the end.
	begin(e *Env, o order) (running bool, err error)
	await(o order) error
	// close frees what the run holds, and reports whether it was stopped with a savepoint.
	close() (stopped bool)

	// The rest may be called at any time.
	progress() Progress
	accumulators() map[string]any
	notes() []string
	steps() (*diagram.Plan, []StepMetrics)
	savepoint(ctx context.Context, folder string, stop bool) (string, error)
}

func (j *Job) note(remark string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.remarks = append(j.remarks, remark)
}

// Await waits for a job on the user's behalf: an interrupt cancels it.
func (e *Env) Await(job *Job) {
	defer context.AfterFunc(e.Host.Foreground(), job.Cancel)()
	<-job.done
}

// Name returns the job's name.
func (j *Job) Name() string { return j.name }

// Streaming reports whether any part of the job runs in streaming mode.
func (j *Job) Streaming() bool { return j.streaming }

// Accumulators returns the totals so far.
func (j *Job) Accumulators() map[string]any { return j.runner.accumulators() }

// Cancel asks the job to stop.
func (j *Job) Cancel() { j.cancel() }

// Done is closed when the job has ended.
func (j *Job) Done() <-chan struct{} { return j.done }

// Wait returns the job's error once it has ended.
func (j *Job) Wait() error {
	<-j.done
	return j.err
}

// Progress is how far a job has come.
type Progress struct {
	Elapsed               time.Duration
	RowsRead, RowsWritten int64
	BytesRead, BytesTotal int64
	Watermark             time.Time
	Restarts              int
}

// Progress may be called while the job runs.
func (j *Job) Progress() Progress {
	p := j.runner.progress()
	p.Elapsed = time.Since(j.started)
	select {
	case <-j.done:
		p.Elapsed = j.duration
	default:
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	p.Restarts = j.restarts
	return p
}

// watermarkZone returns the zone in which the watermark reads as the rows do.
func (j *Job) watermarkZone() *time.Location {
	zone := time.UTC
	plan.Walk(func(n *plan.Node) {
		if scan, ok := n.Op.(*plan.Scan); ok && scan.Watermark != nil && scan.Watermark.IsInstant() {
			zone = j.zone
		}
	}, j.roots()...)
	return zone
}

func (j *Job) roots() []*plan.Node {
	roots := make([]*plan.Node, len(j.queries))
	for i, q := range j.queries {
		roots[i] = q.Root
	}
	return roots
}

// Notes tells of rows that were lost so far, and of results that may surprise.
func (j *Job) Notes() []string {
	j.mu.Lock()
	notes := slices.DeleteFunc(append(slices.Clone(j.remarks), j.restartNote), func(note string) bool { return note == "" })
	j.mu.Unlock()
	return slices.Concat(notes, j.runner.notes(), plan.Notes(j.roots()...))
}

// Savepoint writes a savepoint into a folder, or the configured one, and returns its path.
func (j *Job) Savepoint(ctx context.Context, folder string, stop bool) (string, error) {
	switch {
	case !j.executes:
		return "", errNoState()
	case !j.streaming:
		return "", mistake("SET 'execution.runtime-mode' = 'streaming'", "a job in batch mode has no savepoints")
	}
	path, err := j.runner.savepoint(ctx, cmp.Or(folder, j.savepointFolder), stop)
	if err == nil && stop {
		j.note("stopped with the savepoint " + path)
		<-j.done
	}
	return path, err
}

func errNoState() error {
	return mistake("take one of an INSERT or an Execute", "this job has no state to save")
}
