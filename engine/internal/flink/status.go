package flink

import "time"

// Uncounted stands for a number of rows that Flink does not tell.
const Uncounted = -1

// The states in which a job stays.
const (
	Finished  = "FINISHED"
	Failed    = "FAILED"
	Cancelled = "CANCELED"
)

// Status is what the cluster tells of a job.
type Status struct {
	ID, Name, State string
	Started         time.Time
	// Took is how long it has run, if the server tells.
	Took  time.Duration
	Batch bool
	// Tasks are in the order of the data. A gateway tells of none.
	Tasks []Task

	// The rest is filled in by Detail.
	RowsRead, RowsWritten int64
	// Accumulators holds the text of each one's value.
	Accumulators map[string]string
	// Failures and Checkpoints are the recent ones, oldest first.
	Failures    []Failure
	Checkpoints []Checkpoint
	// Completed counts all checkpoints.
	Completed int
	// StoppedWith is the path of the savepoint with which the job was stopped, or empty.
	StoppedWith string
}

// Ended reports whether the job will never run again.
func (s Status) Ended() bool { return s.State == Finished || s.State == Failed || s.State == Cancelled }

// Task is a chain of operators. Its rows are those that it exchanges with other tasks.
type Task struct {
	ID, Name, State, Description string
	Parallelism                  int
	Inputs                       []Input
	RowsIn, RowsOut              int64
	// Watermark is the least that has reached its subtasks, or zero.
	Watermark    time.Time
	Backpressure []time.Duration
}

// Input names the task that rows come from, and how they are spread.
type Input struct {
	ID   string
	Ship string `json:"ship_strategy"`
}

// Failure is an exception that ended a job, or made it start again.
type Failure struct {
	Exception
	Time time.Time
}

// Checkpoint is a complete checkpoint.
type Checkpoint struct {
	Path  string
	Taken time.Time
	Took  time.Duration
	Bytes int64
}
