package engine

import "time"

// Metrics is a look inside a job.
type Metrics struct {
	// Plan is the physical plan that runs, and Steps has an entry for each of its nodes.
	Plan  *Plan
	Steps []StepMetrics
	// Checkpoints and Failures hold the last 20, oldest first.
	Checkpoints []Checkpoint
	Failures    []Failure
}

// StepMetrics is what a step has done since its job last started, in all its subtasks.
type StepMetrics struct {
	RowsIn, RowsOut int64
	// Dropped counts rows by reason, such as "filtered" or "late".
	Dropped                  map[string]int64
	StateEntries, StateBytes int64
	// Watermark is the least that its subtasks have passed on, or zero if there is none.
	Watermark time.Time
	// Backpressure is how long each subtask of its task has waited to send. It is
	// nil in a job that runs on one goroutine, as the preview of a stream does.
	Backpressure []time.Duration
}

// Failure is an error that ended a job, or made it start again.
type Failure struct {
	Time      time.Time
	Err       error
	Restarted bool
}

// Metrics returns the job's figures so far.
func (j *Job) Metrics() Metrics {
	plan, steps := j.inner().Steps()
	m := Metrics{Plan: plan}
	for _, step := range steps {
		m.Steps = append(m.Steps, StepMetrics(step))
	}
	for _, taken := range j.inner().RecentCheckpoints() {
		m.Checkpoints = append(m.Checkpoints, Checkpoint(taken))
	}
	for _, failure := range j.inner().RecentFailures() {
		m.Failures = append(m.Failures, Failure(failure))
	}
	return m
}
