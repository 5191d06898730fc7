package dashboard

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine"
)

func (jobs jobList) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	all := exposition{}
	for _, entry := range jobs() {
		all.addJob(entry)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	all.write(w)
}

// exposition gathers lines by the name of their metric, since Prometheus wants
// those of one metric together.
type exposition map[string][]string

func (x exposition) addJob(e Entry) {
	// Prometheus keeps the label "job" for itself.
	labels := label("job_id", strconv.Itoa(e.ID)) + "," + label("job_name", harmless(e.Name))
	current, p, last := stateOf(e.Job), e.Job.Progress(), e.Job.LastCheckpoint()
	for _, state := range []string{running, finished, cancelled, failed} {
		var value float64
		if state == current {
			value = 1
		}
		x.add("job_state", "1 for the state that the job is in.", labels+","+label("state", state), value)
	}
	x.add("job_elapsed_seconds", "How long the job has run.", labels, p.Elapsed.Seconds())
	if p.RowsRead >= 0 {
		x.add("job_rows_read_total", "Rows that the sources have read.", labels, float64(p.RowsRead))
	}
	if p.RowsWritten >= 0 {
		x.add("job_rows_written_total", "Rows that the sinks have written.", labels, float64(p.RowsWritten))
	}
	x.add("job_restarts_total", "Restarts after a failure.", labels, float64(p.Restarts))
	x.add("job_checkpoints_total", "Completed checkpoints.", labels, float64(last.Number))
	if last.Number > 0 {
		x.add("job_last_checkpoint_timestamp_seconds", "When the last checkpoint began.", labels, unixSeconds(last.Taken))
		x.add("job_last_checkpoint_duration_seconds", "How long the last checkpoint took.", labels, last.Took.Seconds())
		x.add("job_last_checkpoint_bytes", "The size of the last checkpoint.", labels, float64(last.Bytes))
	}
	metrics, tasksSeen := e.Job.Metrics(), map[int]bool{}
	for i, node := range metrics.Plan.Nodes {
		inTask := labels + "," + label("task", strconv.Itoa(node.Task))
		x.addStep(inTask+","+label("step_id", strconv.Itoa(i+1))+","+label("step_name", harmless(node.Name)), metrics.Steps[i])
		if !tasksSeen[node.Task] {
			tasksSeen[node.Task] = true
			x.addTask(inTask, metrics.Steps[i].Backpressure)
		}
	}
}

func (x exposition) addStep(labels string, m engine.StepMetrics) {
	x.add("step_rows_in_total", "Rows that the step has received.", labels, float64(m.RowsIn))
	x.add("step_rows_out_total", "Rows that the step has passed on.", labels, float64(m.RowsOut))
	x.add("step_state_entries", "Entries in the step's state.", labels, float64(m.StateEntries))
	x.add("step_state_bytes", "The size of the step's state in memory.", labels, float64(m.StateBytes))
	for _, reason := range slices.Sorted(maps.Keys(m.Dropped)) {
		x.add("step_rows_dropped_total", "Rows that the step has dropped, by reason.", labels+","+label("reason", reason), float64(m.Dropped[reason]))
	}
	if !m.Watermark.IsZero() {
		x.add("step_watermark_timestamp_seconds", "The watermark that the step has passed on.", labels, unixSeconds(m.Watermark))
	}
}

func (x exposition) addTask(labels string, backpressure []time.Duration) {
	for subtask, waited := range backpressure {
		x.add("task_backpressure_seconds_total", "Time that the subtask has waited to send.", labels+","+label("subtask", strconv.Itoa(subtask)), waited.Seconds())
	}
}

// add takes a metric for a counter if its name ends in _total.
func (x exposition) add(name, help, labels string, value float64) {
	if name = "runnel_" + name; x[name] == nil {
		kind := "gauge"
		if strings.HasSuffix(name, "_total") {
			kind = "counter"
		}
		x[name] = []string{"# HELP " + name + " " + help, "# TYPE " + name + " " + kind}
	}
	x[name] = append(x[name], name+"{"+labels+"} "+strconv.FormatFloat(value, 'f', -1, 64))
}

func (x exposition) write(w io.Writer) {
	for _, name := range slices.Sorted(maps.Keys(x)) {
		fmt.Fprintln(w, strings.Join(x[name], "\n"))
	}
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string { return name + `="` + labelEscaper.Replace(value) + `"` }

func unixSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }
