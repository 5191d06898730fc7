package dashboard

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/render"
)

// The states of a job.
const (
	running   = "running"
	finished  = "finished"
	cancelled = "cancelled"
	failed    = "failed"
)

func stateOf(job *engine.Job) string {
	select {
	case <-job.Done():
	default:
		return running
	}
	switch _, err := job.Wait(); {
	case err == nil:
		return finished
	case errors.Is(err, context.Canceled) || errors.Is(err, host.ErrCancelledElsewhere):
		return cancelled
	default:
		return failed
	}
}

// summary is a line of the list. It and the types below are mirrored in
// page/api.js. They hold totals, from which the page works out rates.
type summary struct {
	ID          int     `json:"id"`
	Name        string  `json:"name"`
	State       string  `json:"state"`
	Mode        string  `json:"mode"`
	Seconds     float64 `json:"seconds"`
	RowsRead    int64   `json:"rowsRead"`
	RowsWritten int64   `json:"rowsWritten"`
	BytesRead   int64   `json:"bytesRead"`
	BytesTotal  int64   `json:"bytesTotal"`
	Watermark   string  `json:"watermark"`
	Checkpoints int     `json:"checkpoints"`
	Restarts    int     `json:"restarts"`
}

type detail struct {
	summary
	Steps             []step       `json:"steps"`
	RecentCheckpoints []checkpoint `json:"recentCheckpoints"`
	Failures          []failure    `json:"failures"`
	Notes             []string     `json:"notes"`
}

type step struct {
	Name         string           `json:"name"`
	Detail       string           `json:"detail"`
	Task         int              `json:"task"`
	Parallelism  int              `json:"parallelism"`
	Inputs       []edge           `json:"inputs"`
	RowsIn       int64            `json:"rowsIn"`
	RowsOut      int64            `json:"rowsOut"`
	Dropped      map[string]int64 `json:"dropped"`
	StateEntries int64            `json:"stateEntries"`
	StateBytes   int64            `json:"stateBytes"`
	Watermark    string           `json:"watermark"`
	// Backpressure is in seconds, by subtask.
	Backpressure []float64 `json:"backpressure"`
}

type edge struct {
	From  int    `json:"from"`
	Label string `json:"label"`
}

type checkpoint struct {
	Number  int       `json:"number"`
	Taken   time.Time `json:"taken"`
	Seconds float64   `json:"seconds"`
	Bytes   int64     `json:"bytes"`
	Path    string    `json:"path"`
}

type failure struct {
	Time      time.Time `json:"time"`
	Text      string    `json:"text"`
	Restarted bool      `json:"restarted"`
}

func summarize(e Entry) summary {
	state := stateOf(e.Job) // first, so that the figures of a job that has ended are final
	p, last := e.Job.Progress(), e.Job.LastCheckpoint()
	return summary{
		ID: e.ID, Name: harmless(e.Name), State: state, Mode: e.Job.Mode(), Seconds: p.Elapsed.Seconds(),
		RowsRead: p.RowsRead, RowsWritten: p.RowsWritten, BytesRead: p.BytesRead, BytesTotal: p.BytesTotal,
		Watermark: eventTime(p.Watermark), Checkpoints: last.Number, Restarts: p.Restarts,
	}
}

func describe(e Entry) detail {
	d := detail{summary: summarize(e), Notes: convert(e.Job.Notes(), harmless)}
	metrics := e.Job.Metrics()
	d.Steps = convert(metrics.Plan.Nodes, func(n engine.PlanNode) step { return describeStep(n, metrics.Steps[n.ID]) })
	d.RecentCheckpoints = convert(metrics.Checkpoints, func(c engine.Checkpoint) checkpoint {
		return checkpoint{Number: c.Number, Taken: c.Taken, Seconds: c.Took.Seconds(), Bytes: c.Bytes, Path: harmless(c.Path)}
	})
	d.Failures = convert(metrics.Failures, func(f engine.Failure) failure {
		return failure{Time: f.Time, Text: render.Problem{Err: f.Err}.Text(render.Style{}), Restarted: f.Restarted}
	})
	slices.Reverse(d.RecentCheckpoints)
	slices.Reverse(d.Failures)
	return d
}

func describeStep(n engine.PlanNode, m engine.StepMetrics) step {
	parallelism, _ := n.Property("parallelism")
	return step{
		Name: harmless(n.Name), Detail: harmless(n.Detail), Task: n.Task, Parallelism: int(parallelism.Value),
		Inputs: convert(n.Inputs, func(e engine.PlanEdge) edge { return edge{From: e.From, Label: harmless(e.Label())} }),
		RowsIn: m.RowsIn, RowsOut: m.RowsOut, Dropped: m.Dropped, StateEntries: m.StateEntries, StateBytes: m.StateBytes,
		Watermark: eventTime(m.Watermark), Backpressure: convert(m.Backpressure, time.Duration.Seconds),
	}
}

// convert never returns nil, which the page would get as null.
func convert[T, U any](values []T, f func(T) U) []U {
	converted := make([]U, len(values))
	for i, value := range values {
		converted[i] = f(value)
	}
	return converted
}

// harmless returns a user's text without secrets or control characters.
func harmless(text string) string { return render.Safe(render.Redact(text)) }

// eventTime reads as the job's rows do, whatever the browser's zone.
func eventTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2006-01-02 15:04:05.000")
}
