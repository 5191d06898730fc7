// Package flow is what the stream, batch and table environments share: values
// that stand for plans, the sinks that wait for Execute, and running jobs.
package flow

import (
	"io"
	"slices"
	"sync"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
)

// Env is a stream or batch environment.
type Env struct {
	Host   *host.Host
	Config *config.Config
	// Batch is set for the environment of data sets.
	Batch bool

	// owner is what it is a Layer over, or nil.
	owner *Env
	// pinned keeps jobs in this process. unfit is a mistake in the environment's URL.
	pinned bool
	unfit  error
	output lockedWriter
	// jobKeys holds those of the jobs that run or have finished.
	jobKeys sync.Map

	mu      sync.Mutex
	pending []*Sink
	// once holds the sources that can be read only once, by what they read.
	once map[any]*source.Once
}

// NewEnv returns an environment. In a worker, it takes the process over instead.
func NewEnv(batch bool, options []host.Option) *Env {
	e := &Env{Host: host.New(options...), Batch: batch, once: map[any]*source.Once{}}
	serveAsWorker(e.Host)
	e.output.w, e.Host.Inspect, e.Host.Exporter = e.Host.Output, subjectOf, exporter{e}
	if e.Config, _ = e.Host.Config.(*config.Config); e.Config == nil {
		e.Config = config.New()
		if session, ok := e.Host.Follows.(*config.Config); ok {
			e.Config.FollowCluster(session)
		}
	}
	e.Host.Cluster = clusterOf{e}
	return e
}

// EnvHandle is embedded by a public environment. Only the engine can open it.
type EnvHandle struct{ env *Env }

// Handle returns e's handle.
func (e *Env) Handle() EnvHandle { return EnvHandle{e} }

func (h EnvHandle) openEnv() *Env { return h.env }

// EnvOf returns the environment behind a public one.
func EnvOf(public interface{ openEnv() *Env }) *Env { return public.openEnv() }

// Sink is a sink that waits for Execute, or the mistake made in it. The public
// Sink is defined as this type, so its fields are unexported.
type Sink struct {
	flow  Flow
	query opt.Query
	cell  *host.Cell
}

// Err returns the mistake that was made on the way to the sink.
func (s *Sink) Err() error { return s.flow.Err }

// Tune applies a change such as Flow.SetParallelism to the sink. A mistake in
// that makes Execute fail.
func (s *Sink) Tune(change func(Flow) Flow) { s.flow = change(s.flow) }

// AddSink makes the next Execute run a flow that ends in a sink, or fail with
// its mistake.
//
// In a session, the sink replaces one for the same target from an earlier
// cell: whoever runs a cell again does not want its rows twice.
func (e *Env) AddSink(f Flow) *Sink {
	added := &Sink{flow: f, cell: e.Host.Cell()}
	if added.cell != nil {
		added.cell.AddedSink.Store(true)
	}
	added.query, added.flow.Err = f.Settle()
	e = e.Owner()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pending = slices.DeleteFunc(e.pending, func(old *Sink) bool {
		return old.cell != added.cell && added.Err() == nil && old.Err() == nil && sameTarget(old.query.Root, added.query.Root)
	})
	e.pending = append(e.pending, added)
	return added
}

// sameTarget holds for two sinks with no target if they are fed by one step, as
// when a stream is printed twice.
func sameTarget(a, b *plan.Node) bool {
	x, y := a.Op.(*plan.Sink), b.Op.(*plan.Sink)
	if target := x.Sink.Traits().Target; target != "" {
		return target == y.Sink.Traits().Target
	}
	return x.Table == y.Table && (a.Inputs[0] == b.Inputs[0] || !a.Inputs[0].HasRecords())
}

// Execute starts a job of the pending sinks, which then are pending no more.
func (e *Env) Execute(name string) (*Job, error) {
	e.mu.Lock()
	pending := e.pending
	e.pending = nil
	e.mu.Unlock()

	queries, cells, err := jobOf(pending)
	if err != nil {
		return nil, err
	}
	if len(queries) == 0 {
		return nil, diag.Errorf(e.Host.Site(), diag.Invalid, "there is nothing to execute: no sink was added since the last Execute").
			Hintf("end a chain with Print, WriteAsCSV or AddSink, or call InsertInto")
	}
	starter, err := e.starterOf(pending)
	if err != nil {
		return nil, err
	}
	if e.Host.Executing != nil {
		e.Host.Executing(cells)
	}
	return starter.Start(name, queries...)
}

// jobOf returns the queries of the sinks that still count, and the cells that added them.
func jobOf(pending []*Sink) (queries []opt.Query, cells []*host.Cell, _ error) {
	for _, sink := range pending {
		if sink.cell != nil && sink.cell.Superseded.Load() {
			continue
		}
		if sink.Err() != nil {
			return nil, nil, sink.Err()
		}
		queries, cells = append(queries, sink.query), append(cells, sink.cell)
	}
	return queries, cells, nil
}

// lockedWriter lets the subtasks of print sinks share an output.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
