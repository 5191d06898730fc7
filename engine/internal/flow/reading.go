package flow

import (
	"context"
	"io"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// Reading is a job whose rows go to the caller instead of a sink.
type Reading struct {
	Job *Job
	// Node describes the rows.
	Node     *plan.Node
	Updating bool

	batches chan *batch.Batch
	cancel  context.CancelFunc
}

// ReadOptions say which rows a reading gives.
type ReadOptions struct {
	// Changes gives every change. Otherwise a query that ends gives the rows of
	// its finished table.
	Changes bool
	// Limit stops the job after so many rows, unless it is 0.
	Limit int64
	// OnCluster lets a SQL gateway run the query, if there is one. The limit is then the caller's to apply.
	OnCluster bool
}

// smallInput is the size up to which more cores would not be noticed, but a
// different order of rows in each run would.
const smallInput = 4 << 20

// Read starts a job that runs just the steps that lead to f.
func (f Flow) Read(ctx context.Context, options ReadOptions) (*Reading, error) {
	q, err := f.ending().Settle()
	if err != nil {
		return nil, err
	}
	if f.Env.Host.Reading != nil {
		f.Env.Host.Reading(f.Env.freeze([]opt.Query{q}))
	}
	r := &Reading{batches: make(chan *batch.Batch, 2)}
	remote, note := f.whereToRead(q)
	where := inProcess
	if !remote || !options.OnCluster {
		q = r.readLocally(q, options)
	} else if q, where, err = r.readRemotely(q, options); err != nil {
		return nil, err
	}
	ctx, r.cancel = context.WithCancel(ctx)
	stopWatching := context.AfterFunc(f.Env.Host.Context, r.cancel)
	if r.Job, err = f.Env.start(ctx, f.Env.newOrder("preview", []opt.Query{q}, f.Env.howToRead(q)), where); err != nil {
		stopWatching()
		r.cancel()
		return nil, err
	}
	if context.AfterFunc(ctx, func() { stopWatching() }); note != "" {
		r.Job.note(note)
	}
	if run, ok := r.Job.runner.(*localRun); ok && r.Node.Unbounded && run.current() != nil {
		go run.explainEmptiness()
	}
	return r, nil
}

// readLocally returns the query of the job that gives r its rows.
func (r *Reading) readLocally(q opt.Query, options ReadOptions) opt.Query {
	span := q.Root.Span
	if q.Updating() && !q.Root.Unbounded && !options.Changes {
		q.Root = plan.New(span, &plan.Fold{}, q.Root)
	}
	r.Node, r.Updating = q.Root, q.Updating()
	// A limit on changes is the caller's to apply: here it would rank them.
	if options.Limit > 0 && !r.Updating {
		q.Root = plan.New(span, &plan.Sort{Limit: options.Limit}, q.Root)
	}
	q.Root = plan.New(span, &plan.Sink{Table: "the result", Sink: resultSink{batches: r.batches}, Ordered: true}, q.Root)
	return q
}

// CheckEnds returns the flow's mistake, or says that it cannot be collected.
func (f Flow) CheckEnds() error {
	if f.Err != nil || !f.Node.Unbounded {
		return f.Err
	}
	// Whether a step updates, and so whether a limit ends it, is known once time is settled.
	if q, err := f.Settle(); err == nil && q.Root.Unbounded && (q.Root.Updating || !mayEnd(q.Root)) {
		return diag.Errorf(f.Env.Host.Site(), diag.Invalid, "Collect would never return: these rows do not end").
			Hintf("add a LIMIT, or read them as they come with engine.Preview")
	}
	return nil
}

func mayEnd(root *plan.Node) bool {
	all := true
	plan.Walk(func(n *plan.Node) {
		if scan, ok := n.Op.(*plan.Scan); ok && n.Unbounded && !scan.Traits.MayEnd {
			all = false
		}
	}, root)
	return all
}

func (e *Env) howToRead(q opt.Query) purpose {
	if e.prefersSerial(q) {
		return toReadSerially
	}
	return toRead
}

func (e *Env) prefersSerial(q opt.Query) bool {
	if driver := e.Config.Settings().ResultDriver; driver != "automatic" {
		return driver == "serial"
	}
	var bytes int64
	plan.Walk(func(n *plan.Node) {
		if scan, ok := n.Op.(*plan.Scan); ok {
			bytes += scan.Traits.Bytes
		}
	}, q.Root)
	return q.Streaming || bytes <= smallInput
}

// Next waits for more rows, which the caller then owns. After the last it
// returns io.EOF, or the job's error.
func (r *Reading) Next() (*batch.Batch, error) {
	select {
	case b := <-r.batches:
		return b, nil
	case <-r.Job.Done():
	}
	select {
	case b := <-r.batches:
		return b, nil
	default:
	}
	r.cancel()
	if err := r.Job.Wait(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// Close stops the job, and waits until it has left nothing behind.
func (r *Reading) Close() {
	r.cancel()
	<-r.Job.Done()
}

// resultSink is its own transaction and writer, as it has nothing to commit.
type resultSink struct {
	batches chan<- *batch.Batch
	ctx     context.Context
}

func (s resultSink) Begin(w connector.Write) (connector.Transaction, error) {
	s.ctx = w.Context
	return s, nil
}

func (resultSink) Traits() connector.SinkTraits           { return connector.SinkTraits{TakesUpdates: true} }
func (s resultSink) Writer(int) (connector.Writer, error) { return s, nil }
func (resultSink) Commit() error                          { return nil }
func (resultSink) Abort() error                           { return nil }
func (resultSink) Close() error                           { return nil }

func (s resultSink) Write(b *batch.Batch) error {
	own := b.Clone()
	if own.Size < batch.DefaultRows/2 {
		own.Detach()
	}
	select {
	case s.batches <- own:
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}
