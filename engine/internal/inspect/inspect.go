// Package inspect watches the real operators of a job, and tells people what they did.
package inspect

import (
	"context"
	"errors"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/task"
)

// Plan is a job for the serial driver, whose one sink keeps nothing.
type Plan struct {
	Graph   *jobgraph.Graph
	Options local.Options
}

// Subject plans a job anew for each run. It implements insight.Subject.
type Subject func(ctx context.Context, detail Detail) (Plan, error)

// Detail is how far a job departs from a preview's, so that people see the records that they know.
type Detail uint8

// The details.
const (
	AsPreviewed Detail = iota
	WholeRows          // no column is left out
	RowByRow           // nor any row that a source could skip, and each is a batch
)

func (p Plan) start(ctx context.Context, observer local.Observer) (*local.Job, error) {
	p.Options.Observer = observer
	return local.Start(ctx, p.Graph, p.Options)
}

// errSeenEnough ends a run that an observer has no more use for.
var errSeenEnough = errors.New("enough has been seen")

// run reports whether the job came to its end.
func (p Plan) run(ctx context.Context, observer local.Observer) (job *local.Job, ended bool, err error) {
	if job, err = p.start(ctx, observer); err != nil {
		return nil, false, err
	}
	err = job.Wait()
	if errors.Is(err, errSeenEnough) || ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) && !errors.Is(err, local.ErrLeftBehind) {
		return job, false, nil
	}
	return job, err == nil, err
}

// blind is embedded by observers and watchers that need not see everything.
type blind struct{}

func (blind) Watcher(*physical.Step) operator.Watcher             { return nil }
func (blind) Read(*physical.Step, string, *batch.Batch)           {}
func (blind) Drained(*physical.Step, string)                      {}
func (blind) Stamped(*physical.Step, string, *batch.Batch, int64) {}
func (blind) Pushed(*physical.Step, int, *batch.Batch)            {}
func (blind) Emitted(*physical.Step, *batch.Batch)                {}
func (blind) Advancing(*physical.Step, int64)                     {}
func (blind) Rest(*local.Job) error                               { return nil }

// watcher calls those of its functions that are set.
type watcher struct {
	late  func(b *batch.Batch, i int32)
	timer func(timer task.Timer, key any)
	fired func(window task.Span, early, late bool)
}

func (w watcher) Late(b *batch.Batch, i int32) { w.late(b, i) }

func (w watcher) Timer(timer task.Timer, key any) {
	if w.timer != nil {
		w.timer(timer, key)
	}
}

func (w watcher) Fired(window task.Span, early, late bool) {
	if w.fired != nil {
		w.fired(window, early, late)
	}
}
