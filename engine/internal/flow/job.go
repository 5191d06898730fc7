package flow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/insight"
)

// Job is a running or finished job. The public Job is defined as this type, so
// its fields are unexported.
type Job struct {
	name                string
	queries             []opt.Query
	executes, streaming bool
	zone                *time.Location
	savepointFolder     string
	// recovery is nil for a job that only shows rows.
	recovery   *local.Recovery
	releaseKey func()

	ctx      context.Context
	cancel   context.CancelFunc
	started  time.Time
	done     chan struct{}
	duration time.Duration // set, like err, before done is closed
	err      error

	mu sync.Mutex
	// run and shared are those of the last start. They are nil if there was none.
	run         *local.Job
	shared      *task.Job
	latest      *checkpoint.Snapshot
	checkpoints Checkpoints
	remarks     []string
	restartNote string
	// recentCheckpoints and recentFailures are bounded by historyKept.
	recentCheckpoints []Checkpoints
	recentFailures    []Failure
	// emptiness says why a live preview has had no rows.
	emptiness string
}

func (j *Job) current() *local.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run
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
func (j *Job) Accumulators() map[string]any {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.shared == nil {
		return nil
	}
	return j.shared.Accumulators.Values()
}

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
}

// Progress may be called while the job runs.
func (j *Job) Progress() Progress {
	p := Progress{Elapsed: time.Since(j.started)}
	select {
	case <-j.done:
		p.Elapsed = j.duration
	default:
	}
	run := j.current()
	if run == nil {
		return p
	}
	for _, books := range run.Accounts() {
		switch books.Step.Node.Op.(type) {
		case *plan.Scan:
			p.RowsRead += books.Out
		case *plan.Sink:
			p.RowsWritten += books.Out
		}
	}
	p.BytesRead, p.BytesTotal = run.BytesRead()
	if millis, ok := run.Watermark(); ok {
		p.Watermark = time.UnixMilli(millis).In(j.watermarkZone())
	}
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
	var drops []account.Drop
	var spilled []string
	if run := j.current(); run != nil {
		for _, books := range run.Accounts() {
			if drops = account.Merge(drops, books.Drops); books.Spills > 0 && !slices.Contains(spilled, books.Step.Name()) {
				spilled = append(spilled, books.Step.Name())
			}
		}
	}
	j.mu.Lock()
	notes := slices.DeleteFunc(append(slices.Clone(j.remarks), j.restartNote), func(note string) bool { return note == "" })
	emptiness := j.emptiness
	j.mu.Unlock()
	if emptiness != "" && j.Progress().RowsWritten == 0 {
		notes = append(notes, insight.NoRowsYet+emptiness)
	}
	if len(spilled) > 0 {
		notes = append(notes, strings.Join(spilled, " and ")+" went to disk, to stay within 'runnel.memory.limit'")
	}
	for _, drop := range drops {
		if note := lossNote(drop); note != "" {
			notes = append(notes, note)
		}
	}
	return append(notes, plan.Notes(j.roots()...)...)
}

// lossNote leaves out the rows that the query itself asked to drop.
func lossNote(drop account.Drop) string {
	rows := fmt.Sprint(drop.Rows, " rows")
	if drop.Rows == 1 {
		rows = "1 row"
	}
	switch drop.Reason {
	case account.Late:
		return rows + " came too late; a longer delay in the watermark keeps more, and %why tells how long"
	case account.Unfired:
		return rows + " left in windows that were still open when the input ended; in SQL use an event time, and in Go a Trigger with AtEnd"
	case account.Forgotten:
		return fmt.Sprintf("%s taken by an earlier preview, beyond the %d that are kept", rows, source.KeptRecords)
	case account.Malformed:
		return rows + " skipped as malformed"
	case account.NullField:
		return rows + " with NULL for an unreadable field"
	case account.Unclaimed:
		return fmt.Sprintf("the saved state %q was never asked for; a state with a new name starts empty", drop.Samples[0])
	case account.Absent:
		return rows + " ignored for retracting what never arrived"
	default:
		return ""
	}
}
