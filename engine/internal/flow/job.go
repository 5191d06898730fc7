package flow

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Job is a running or finished job. The public Job is defined as this type, so
// its fields are unexported.
type Job struct {
	name      string
	queries   []opt.Query
	zone      *time.Location
	run       *local.Job // nil in a dry run
	started   time.Time
	done      chan struct{}
	duration  time.Duration // set, like err, before done is closed
	err       error
	streaming bool
}

// Start starts a job that writes to sinks.
func (e *Env) Start(name string, queries ...opt.Query) (*Job, error) {
	job, err := e.start(e.Host.Context, name, queries, false)
	if err == nil && job.run != nil {
		e.Host.JobStarted(job)
	}
	return job, err
}

func (e *Env) start(ctx context.Context, name string, queries []opt.Query, serial bool) (*Job, error) {
	settings := e.Config.Settings()
	job := &Job{name: name, queries: queries, zone: settings.Zone, started: time.Now(), done: make(chan struct{})}
	job.streaming = slices.ContainsFunc(queries, func(q opt.Query) bool { return q.Streaming })
	graph, err := buildGraph(queries, settings, serial)
	if err != nil {
		return nil, err
	}
	if e.Host.DryRun != nil {
		e.Host.DryRun(graph.String())
		close(job.done)
		return job, nil
	}
	job.run, err = local.Start(ctx, graph, local.Options{
		Serial: serial, Decoders: max(settings.Parallelism, settings.TableParallelism),
		BatchRows: settings.BatchRows, BufferTimeout: settings.BufferTimeout,
		Clock: clock.System{}, Zone: settings.Zone, Output: &e.output, Params: e.Config.Params(),
	})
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

func buildGraph(queries []opt.Query, settings config.Settings, serial bool) (*jobgraph.Graph, error) {
	planner := physical.Planner{
		Parallelism: settings.Parallelism, TableParallelism: settings.TableParallelism,
		FinalRecords: settings.Mode == config.Batch, Clock: clock.System{},
	}
	if planner.TableParallelism < 0 {
		planner.TableParallelism = settings.Parallelism
	}
	if serial {
		planner.Parallelism, planner.TableParallelism = 1, 1
	}
	sinks := make([]*physical.Step, len(queries))
	for i, q := range queries {
		if settings.Optimize {
			q = opt.Rewrite(q)
		}
		var err error
		if sinks[i], err = planner.Plan(q); err != nil {
			return nil, err
		}
	}
	return jobgraph.Build(sinks, settings.Chaining), nil
}

// Explain describes the job that would run flows.
func (e *Env) Explain(flows ...Flow) (string, error) {
	queries := make([]opt.Query, len(flows))
	for i, f := range flows {
		var err error
		if queries[i], err = f.Settle(); err != nil {
			return "", err
		}
	}
	graph, err := buildGraph(queries, e.Config.Settings(), false)
	if err != nil {
		return "", err
	}
	return graph.String(), nil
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
		return rows + " came too late for a window; a longer delay in the WATERMARK keeps more"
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
