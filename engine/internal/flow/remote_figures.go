package flow

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/internal/diagram"
)

// update takes in what the cluster has told.
func (j *remoteRun) update(status flink.Status) {
	var totals map[string]any
	if j.shipment.report != nil {
		totals = j.shipment.report(status.Accumulators, status.Ended())
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if status.State != flink.Finished { // the last counts are how far it has come, but not how far it came in the end
		if status.RowsRead == flink.Uncounted && j.status.ID != "" {
			status.RowsRead = j.status.RowsRead
		}
		if status.RowsWritten == flink.Uncounted && j.status.ID != "" {
			status.RowsWritten = j.status.RowsWritten
		}
	}
	j.status, j.totals = status, totals

	restarts := status.Failures
	if status.State == flink.Failed && len(restarts) > 0 {
		restarts = restarts[:len(restarts)-1]
	}
	for _, failure := range restarts {
		if n := len(j.recentFailures); n == 0 || failure.Time.After(j.recentFailures[n-1].Time) {
			j.recordRestart(failure.Time, j.explain(failure.Failed()))
		}
	}
	for i, c := range status.Checkpoints {
		if number := status.Completed - len(status.Checkpoints) + i + 1; number > j.lastCheckpoint().Number {
			j.recentCheckpoints = appendRecent(j.recentCheckpoints, Checkpoint{Number: number, Path: c.Path, Taken: c.Taken, Took: c.Took, Bytes: c.Bytes})
		}
	}
}

func (j *remoteRun) latest() flink.Status {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.status
}

func (j *remoteRun) progress() Progress {
	status := j.latest()
	p := Progress{RowsRead: status.RowsRead, RowsWritten: status.RowsWritten, BytesTotal: j.shipment.bytes}
	p.BytesRead, _ = strconv.ParseInt(status.Accumulators[flink.BytesRead], 10, 64) // 0 if nothing counts them
	if j.shipment.workers != nil {
		p.Watermark = j.shipment.workers.watermark(j.watermarkZone())
		return p
	}
	for _, task := range status.Tasks {
		if !task.Watermark.IsZero() && (p.Watermark.IsZero() || task.Watermark.Before(p.Watermark)) {
			p.Watermark = task.Watermark.In(j.watermarkZone())
		}
	}
	return p
}

func (j *remoteRun) accumulators() map[string]any {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.totals)
}

func (j *remoteRun) notes() (notes []string) {
	if j.id == "" {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	notes = append(notes, fmt.Sprintf("on Flink at %s as job %s", j.cluster.URL(), j.id))
	if j.silence != "" {
		notes = append(notes, j.silence)
	}
	placed := func(task flink.Task) bool { return task.State != "CREATED" && task.State != "SCHEDULED" }
	if tasks := j.status.Tasks; !j.status.Ended() && len(tasks) > 0 && !slices.ContainsFunc(tasks, placed) && time.Since(j.started) > 10*time.Second {
		notes = append(notes, "waiting for free slots")
	}
	if j.shipment.workers != nil {
		notes = append(notes, j.shipment.workers.notes()...)
	}
	return append(notes, j.shipment.notes...)
}

// steps has one for each of Flink's tasks, unless workers report on their own.
func (j *remoteRun) steps() (*diagram.Plan, []StepMetrics) {
	if j.shipment.workers != nil {
		return j.shipment.workers.steps(j.watermarkZone())
	}
	tasks, p := j.latest().Tasks, &diagram.Plan{Stage: diagram.Physical}
	steps := make([]StepMetrics, len(tasks))
	for i, task := range tasks {
		node := diagram.Node{
			ID: i, Task: i + 1, Name: task.Name, Detail: strings.TrimSpace(html.UnescapeString(strings.ReplaceAll(task.Description, "<br/>", " "))),
			Properties: []diagram.Property{{Name: "parallelism", Text: fmt.Sprint("×", task.Parallelism), Value: float64(task.Parallelism)}},
		}
		for _, input := range task.Inputs {
			if from := slices.IndexFunc(tasks[:i], func(t flink.Task) bool { return t.ID == input.ID }); from >= 0 {
				node.Inputs = append(node.Inputs, diagram.Edge{From: from, Ship: strings.ToLower(input.Ship)})
			}
		}
		p.Nodes = append(p.Nodes, node)
		steps[i] = StepMetrics{RowsIn: task.RowsIn, RowsOut: task.RowsOut, Dropped: map[string]int64{}, Backpressure: task.Backpressure}
		if !task.Watermark.IsZero() {
			steps[i].Watermark = task.Watermark.In(j.watermarkZone())
		}
	}
	return p, steps
}
