package flow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/engine/internal/task"
)

// Job is a running or finished job. The public Job is defined as this type, so
// its fields are unexported.
type Job struct {
	name      string
	queries   []opt.Query
	zone      *time.Location
	shared    *task.Job
	run       *local.Job // nil in a dry run
	started   time.Time
	done      chan struct{}
	duration  time.Duration // set, like err, before done is closed
	err       error
	streaming bool
}

// Start starts a job that writes to sinks.
func (e *Env) Start(name string, queries ...opt.Query) (*Job, error) {
	job, err := e.start(e.Host.Context, name, queries, toExecute)
	if err == nil && job.run != nil {
		e.Host.JobStarted(job)
	}
	return job, err
}

func (e *Env) start(ctx context.Context, name string, queries []opt.Query, why purpose) (*Job, error) {
	job := &Job{name: name, queries: queries, started: time.Now(), done: make(chan struct{})}
	job.streaming = slices.ContainsFunc(queries, func(q opt.Query) bool { return q.Streaming })
	b, err := e.plan(ctx, name, queries, why)
	if err != nil {
		return nil, err
	}
	settings := b.settings
	if job.zone, job.shared = settings.Zone, b.shared; e.Host.DryRun != nil {
		e.Host.DryRun(b.graph.String())
		close(job.done)
		return job, nil
	}
	options := local.Options{
		Serial: b.serial, Decoders: max(settings.Parallelism, settings.TableParallelism),
		BatchRows: settings.BatchRows, BufferTimeout: settings.BufferTimeout, Zone: settings.Zone, Output: &e.output, Task: b.shared,
	}
	if why == toExecute {
		options.Groups = settings.Groups
	}
	job.run, err = local.Start(ctx, b.graph, options)
	if err != nil {
		return nil, err
	}
	go func() {
		job.err = job.run.Wait()
		job.duration = time.Since(job.started)
		close(job.done)
	}()
	return job, nil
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
func (j *Job) Accumulators() map[string]any { return j.shared.Accumulators.Values() }

// Cancel asks the job to stop.
func (j *Job) Cancel() {
	if j.run != nil {
		j.run.Cancel()
	}
}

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
	if j.run == nil {
		return p
	}
	for _, books := range j.run.Accounts() {
		switch books.Step.Node.Op.(type) {
		case *plan.Scan:
			p.RowsRead += books.Out
		case *plan.Sink:
			p.RowsWritten += books.Out
		}
	}
	p.BytesRead, p.BytesTotal = j.run.BytesRead()
	if millis, ok := j.run.Watermark(); ok {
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
	if j.run != nil {
		for _, books := range j.run.Accounts() {
			drops = account.Merge(drops, books.Drops)
		}
	}
	var notes []string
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
		return rows + " came too late; a longer delay in the watermark keeps more"
	case account.Unfired:
		return rows + " left in windows that were still open when the input ended; in SQL use an event time, and in Go a Trigger with AtEnd"
	case account.Forgotten:
		return fmt.Sprintf("%s taken by an earlier preview, beyond the %d that are kept", rows, source.KeptRecords)
	case account.Malformed:
		return rows + " skipped as malformed"
	case account.NullField:
		return rows + " with NULL for an unreadable field"
	case account.Absent:
		return rows + " ignored for retracting what never arrived"
	default:
		return ""
	}
}
