package flow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/parcel"
)

// recordJob is all from which a worker plans a job with Go records.
type recordJob struct {
	name, identity   string
	batch            bool
	settings, params map[string]string
	// memory is the session's, whose default depends on the machine.
	memory  config.Memory
	sinks   []recordSink
	tunings []*plan.Tuning
	// fingerprint is that of the job graph which Flink was given.
	fingerprint [sha256.Size]byte
}

type recordSink struct {
	made      *call
	streaming bool
}

// packRecords packs a job with Go records for the JobManager.
func (o order) packRecords(ctx context.Context, e *Env) (shipment, error) {
	job, r := o.recordJob(e)
	if r.err != nil {
		return shipment{}, r.err
	}
	packer := e.newPacker()
	for _, c := range r.calls {
		if err := packer.Add(c.site, c); err != nil {
			return shipment{}, err
		}
	}
	b, ids, err := job.plan(ctx)
	if err != nil {
		return shipment{}, err
	}
	job.fingerprint = fingerprint(b.graph)
	if err := packer.Add(e.Host.Site(), job); err != nil {
		return shipment{}, err
	}
	files, places, err := e.workerFiles(packer)
	if err != nil {
		return shipment{}, diag.At(e.Host.Site(), diag.IO, err)
	}
	files[worker.TasksEntry] = worker.EncodeTasks(o.settings.MaxParallelism, describeTasks(b.graph, ids))
	reports := &reports{reader: parcel.NewReader(e.cells()), graph: b.graph, output: o.output, shown: map[string]shownOutput{}}
	reports.accounts = reports.noAccounts()
	return shipment{
		program: flink.Program{EntryClass: "runnel.Tasks", Files: files, Config: flinkConfig()}, paths: r.paths, bytes: inputBytes(b.graph),
		report: reports.take, workers: reports,
		explain: func(trace string) error { return worker.Explain(trace, places) },
	}, nil
}

func (o order) recordJob(e *Env) (*recordJob, *recipe) {
	job := &recordJob{
		name: o.name, identity: checkpoint.TemporaryRun().Identity, batch: e.Batch,
		settings: e.Config.ForWorker(), params: o.params, memory: o.settings.Memory,
	}
	job.settings[config.ParallelismKey] = strconv.Itoa(o.settings.Parallelism)
	r := &recipe{portable: map[*call]*call{}}
	var roots []*plan.Node
	for _, q := range o.queries {
		sink, _ := q.Origin.(Flow)
		sink.Node = cmp.Or(sink.Node, q.Root)
		job.sinks, roots = append(job.sinks, recordSink{r.add(sink), q.Streaming}), append(roots, sink.Node)
	}
	job.tunings = tuningsOf(roots)
	return job, r
}

// plan gives the same graph in the session and in every worker, with the IDs of its steps.
func (job *recordJob) plan(ctx context.Context) (b blueprint, ids map[*physical.Step]string, err error) {
	r := newReplay(job.batch)
	roots, queries := make([]*plan.Node, len(job.sinks)), make([]opt.Query, len(job.sinks))
	for i, sink := range job.sinks {
		f := r.flow(sink.made)
		if roots[i] = f.Node; f.Err != nil {
			return b, nil, f.Err
		}
	}
	for i, tuning := range tuningsOf(roots) {
		*tuning = *job.tunings[i]
	}
	for i, sink := range job.sinks {
		mode := config.Batch
		if sink.streaming {
			mode = config.Streaming
		}
		if queries[i], err = opt.Settle(roots[i], mode); err != nil {
			return b, nil, err
		}
	}
	r.env.Config.Adopt(job.settings)
	o := r.env.newOrder(job.name, queries, toExecute)
	memory := o.settings.Memory
	o.apart, o.params, o.settings.Memory = true, job.params, job.memory
	if b, err = o.plan(ctx); err != nil {
		return b, nil, err
	}
	b.settings.Memory = memory
	return b, b.divide(), nil
}

// divide lets each step that has state head a task. Flink knows state by its task,
// and chains change with the parallelism. It returns the IDs of the steps.
func (b *blueprint) divide() map[*physical.Step]string {
	if !slices.ContainsFunc(b.queries, func(q opt.Query) bool { return q.Streaming }) {
		return nil
	}
	ids := local.Identify(b.graph, b.options())
	var sinks []*physical.Step
	for _, step := range b.graph.Steps {
		if sink, ok := step.Node.Op.(*plan.Sink); ok {
			if sinks = append(sinks, step); sink.Sink.Traits().Target == "" {
				delete(ids, step) // it has nothing to commit
			}
		}
		// The watermark of a stamp belongs with the splits that it has seen.
		if _, stamps := step.Node.Op.(*plan.Stamp); ids[step] != "" && !stamps {
			step.Tuning.NewChain = true
		}
	}
	b.graph = jobgraph.Build(sinks, b.settings.Chaining)
	return ids
}

// flinkConfig holds what the Java classes count on, whatever the cluster's own settings say.
func flinkConfig() map[string]string {
	return map[string]string{
		"execution.runtime-mode": "STREAMING", config.ChainingKey: "true",
		"execution.checkpointing.unaligned.enabled": "false", "execution.checkpointing.checkpoints-after-tasks-finish": "true",
		// Workers gather rows themselves.
		"execution.buffer-timeout.enabled": "true", config.BufferTimeoutKey: "5 ms",
	}
}

// describeTasks takes no IDs for a job in batch mode.
func describeTasks(graph *jobgraph.Graph, ids map[*physical.Step]string) []worker.Task {
	tasks, numbers, taken := make([]worker.Task, len(graph.Tasks)), map[*physical.Step]int{}, map[string]int{}
	for i, t := range graph.Tasks {
		head, described := t.Head(), &tasks[i]
		var names []string
		for _, step := range t.Steps {
			if numbers[step], names = i, append(names, step.Name()); described.UID == "" {
				described.UID = ids[step]
			}
		}
		for _, edge := range head.Inputs {
			if !slices.Contains(described.Inputs, numbers[edge.From]) {
				described.Inputs = append(described.Inputs, numbers[edge.From])
			}
		}
		described.Name, described.Group, described.Parallelism = strings.Join(names, ", "), t.Group, head.Parallelism
		// A task with several inputs remembers which of them have ended.
		if described.Stateful = described.UID != "" || ids != nil && len(head.Inputs) > 1; described.UID == "" {
			name := head.Node.Op.Name()
			taken[name]++
			described.UID = fmt.Sprint("task ", name, " #", taken[name])
		}
	}
	return tasks
}

func fingerprint(graph *jobgraph.Graph) [sha256.Size]byte {
	var text []byte
	for _, t := range graph.Tasks {
		for _, step := range t.Steps {
			text = fmt.Appendln(text, step.Name(), step.Strategy, step.Phase, step.Parallelism, step.BuildSide, len(step.Columns), len(t.Steps))
			for _, edge := range step.Inputs {
				text = fmt.Appendln(text, slices.Index(graph.Steps, edge.From), edge.Ship, edge.Keys, edge.Side.Name)
			}
			for _, split := range step.Splits {
				text = fmt.Appendln(text, split.Name())
			}
		}
	}
	return sha256.Sum256(text)
}

// inputBytes is 0 if a source never ends.
func inputBytes(graph *jobgraph.Graph) (bytes int64) {
	for _, step := range graph.Steps {
		if scan, ok := step.Node.Op.(*plan.Scan); ok && step.Node.Unbounded {
			return 0
		} else if ok {
			bytes += scan.Traits.Bytes
		}
	}
	return bytes
}
