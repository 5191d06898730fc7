package flow

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/explain"
	"github.com/runnel/runnel/engine/internal/local"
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
func (j *Job) Steps() (*diagram.Plan, []StepMetrics) {
	run := j.current()
	if run == nil {
		return &diagram.Plan{Stage: diagram.Physical}, nil
	}
	steps, zone := make([]StepMetrics, len(run.Graph().Steps)), j.watermarkZone()
	for _, books := range run.Accounts() {
		steps[slices.Index(run.Graph().Steps, books.Step)] = measure(run, books, zone)
	}
	return explain.Physical(run.Graph(), nil, diagram.Options{}), steps
}

func measure(run *local.Job, books local.Account, zone *time.Location) StepMetrics {
	m := StepMetrics{RowsIn: books.In, RowsOut: books.Out, Dropped: map[string]int64{}, StateEntries: books.Held, StateBytes: books.HeldBytes}
	for _, drop := range books.Drops {
		m.Dropped[string(drop.Reason)] = drop.Rows
	}
	if millis, ok := run.WatermarkOf(books.Step); ok {
		m.Watermark = time.UnixMilli(millis).In(zone)
	}
	if !run.Serial() {
		m.Backpressure = run.Backpressure(books.Step)
	}
	return m
}

// RecentCheckpoints returns what Checkpoints did after each of the last ones, oldest first.
func (j *Job) RecentCheckpoints() []Checkpoints {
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
