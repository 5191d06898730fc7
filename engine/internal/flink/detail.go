package flink

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/userpath"
)

// The accumulators in which a program may count its rows exactly.
const (
	rowsReadName    = "runnel.rows-read"
	rowsWrittenName = "runnel.rows-written"
	BytesRead       = "runnel.bytes-read"
)

// Detail implements control.
func (m *JobManager) Detail(ctx context.Context, s *Status) error {
	for _, add := range []func(context.Context, *Status) error{m.addFailures, m.addAccumulators, m.addCheckpoints, m.addCounts} {
		if err := add(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (m *JobManager) addFailures(ctx context.Context, s *Status) error {
	var answer struct {
		ExceptionHistory struct {
			Entries []struct {
				Stacktrace string
				Timestamp  int64
			}
		}
	}
	err := m.call(ctx, http.MethodGet, "/jobs/"+s.ID+"/exceptions?maxExceptions=20", nil, &answer)
	for _, entry := range slices.Backward(answer.ExceptionHistory.Entries) {
		s.Failures = append(s.Failures, Failure{Exception{Trace: entry.Stacktrace}, time.UnixMilli(entry.Timestamp)})
	}
	return err
}

func (m *JobManager) addAccumulators(ctx context.Context, s *Status) error {
	var answer struct {
		Accumulators []struct{ Name, Value string } `json:"user-task-accumulators"`
	}
	err := m.call(ctx, http.MethodGet, "/jobs/"+s.ID+"/accumulators", nil, &answer)
	s.Accumulators = map[string]string{}
	for _, a := range answer.Accumulators {
		s.Accumulators[a.Name] = a.Value
	}
	return err
}

func (m *JobManager) addCheckpoints(ctx context.Context, s *Status) error {
	type taken struct {
		Status  string
		Type    string `json:"checkpoint_type"`
		Path    string `json:"external_path"`
		Started int64  `json:"trigger_timestamp"`
		Millis  int64  `json:"end_to_end_duration"`
		Bytes   int64  `json:"state_size"`
	}
	var answer struct {
		Counts  struct{ Completed int }
		Latest  struct{ Savepoint taken }
		History []taken
	}
	err := m.call(ctx, http.MethodGet, "/jobs/"+s.ID+"/checkpoints", nil, &answer)
	if s.Completed = answer.Counts.Completed; answer.Latest.Savepoint.Type == "SYNC_SAVEPOINT" {
		s.StoppedWith = userpath.Expand(answer.Latest.Savepoint.Path)
	}
	for _, c := range slices.Backward(answer.History) {
		if strings.HasPrefix(c.Path, "<") { // it is in the JobManager's memory
			c.Path = ""
		}
		if c.Status == "COMPLETED" {
			s.Checkpoints = append(s.Checkpoints, Checkpoint{userpath.Expand(c.Path), time.UnixMilli(c.Started), time.Duration(c.Millis) * time.Millisecond, c.Bytes})
		}
	}
	if errors.As(err, new(Exception)) { // a job in batch mode has none, nor has one that is starting
		return nil
	}
	return err
}

// The operators that read and write tables. In the names of metrics, an underscore stands for a colon or a space.
var (
	sourceName = regexp.MustCompile(`^Source[:_]`)
	sinkName   = regexp.MustCompile(`^Sink[:_]|^StreamingFileWriter|\]([:_][ _]Writer)$`)
)

// addCounts counts the rows of sources and sinks. Flink keeps the totals of whole
// tasks, but those of chained operators only while they run.
func (m *JobManager) addCounts(ctx context.Context, s *Status) error {
	var read, written tally
	for i := range s.Tasks {
		task := &s.Tasks[i]
		live, err := m.measure(ctx, s.ID, task)
		if err != nil {
			return err
		}
		operators := task.operators()
		for at, name := range operators {
			switch {
			case sourceName.MatchString(name) && len(operators) == 1 && readers(s, task.ID) == 1:
				read.add(task.RowsOut, true)
			case sourceName.MatchString(name):
				read.add(live.of(name, "numRecordsOut"))
			case sinkName.MatchString(name) && at == 0:
				written.add(task.RowsIn, true)
			case sinkName.MatchString(name):
				written.add(live.of(name, "numRecordsIn"))
			}
		}
	}
	s.RowsRead, s.RowsWritten = read.or(s.Accumulators[rowsReadName]), written.or(s.Accumulators[rowsWrittenName])
	return nil
}

// operators takes apart a name such as "a -> (b, c -> d)".
func (t Task) operators() []string {
	return strings.Split(strings.NewReplacer("(", "", ")", "", ", ", " -> ").Replace(t.Name), " -> ")
}

func readers(s *Status, id string) (n int) {
	for _, task := range s.Tasks {
		for _, input := range task.Inputs {
			if input.ID == id {
				n++
			}
		}
	}
	return n
}

// tally is a sum that is known only if all of its parts are.
type tally struct {
	sum          int64
	parts, known int
}

func (t *tally) add(rows int64, known bool) {
	if t.sum, t.parts = t.sum+rows, t.parts+1; known {
		t.known++
	}
}

// or prefers the value of an accumulator.
func (t tally) or(accumulated string) int64 {
	if rows, err := strconv.ParseInt(accumulated, 10, 64); err == nil {
		return rows
	}
	if t.parts == 0 || t.known < t.parts {
		return Uncounted
	}
	return t.sum
}

// sums holds metrics over all subtasks, by name.
type sums map[string]int64

var notInMetrics = strings.NewReplacer(" ", "_", ".", "_", ":", "_", ",", "_")

func (s sums) of(operator, metric string) (int64, bool) {
	sum, ok := s[notInMetrics.Replace(operator)+"."+metric]
	return sum, ok
}

// measure fills in a running task's watermark and backpressure, and returns its operators' counts.
func (m *JobManager) measure(ctx context.Context, id string, task *Task) (sums, error) {
	if task.State != "RUNNING" {
		return sums{}, nil
	}
	const watermark = "currentInputWatermark"
	wanted := []string{watermark}
	for _, name := range task.operators() {
		if sourceName.MatchString(name) || sinkName.MatchString(name) {
			wanted = append(wanted, notInMetrics.Replace(name)+".numRecordsIn", notInMetrics.Replace(name)+".numRecordsOut")
		}
	}
	var metrics []struct {
		ID       string
		Min, Sum float64
	}
	vertex, counts := "/jobs/"+id+"/vertices/"+task.ID, sums{}
	if len(task.Inputs) == 0 { // Flink gives nothing if one metric is missing
		wanted = wanted[1:]
	}
	if err := m.call(ctx, http.MethodGet, vertex+"/subtasks/metrics?agg=min,sum&get="+url.QueryEscape(strings.Join(wanted, ",")), nil, &metrics); err != nil {
		return nil, err
	}
	for _, metric := range metrics {
		const never = 1e15 // beyond it lie the watermarks before the first row and after the last
		if counts[metric.ID] = int64(metric.Sum); metric.ID == watermark && -never < metric.Min && metric.Min < never {
			task.Watermark = time.UnixMilli(int64(metric.Min))
		}
	}
	var answer struct {
		Subtasks []struct {
			Metrics struct {
				Millis int64 `json:"accumulated-backpressured-time"`
			}
		}
	}
	err := m.call(ctx, http.MethodGet, vertex, nil, &answer)
	for _, subtask := range answer.Subtasks {
		task.Backpressure = append(task.Backpressure, time.Duration(max(subtask.Metrics.Millis, 0))*time.Millisecond)
	}
	return counts, err
}
