package flow

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/inspect"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/insight"
)

func subjectOf(dataflow any) insight.Subject {
	return inspect.Subject(Of(dataflow.(Holder)).planToInspect)
}

// planToInspect plans the job of a preview.
func (f Flow) planToInspect(ctx context.Context, detail inspect.Detail) (inspect.Plan, error) {
	q, err := f.ending().Settle()
	if err != nil {
		return inspect.Plan{}, err
	}
	q.Root = plan.New(q.Root.Span, &plan.Sink{Table: "the result", Sink: nowhere{}, Ordered: true}, q.Root)
	o := f.Env.newOrder("preview", []opt.Query{q}, toReadSerially)
	disabled := &o.settings.Optimizer.DisabledRules
	if detail >= inspect.WholeRows {
		*disabled = append(slices.Clip(*disabled), opt.PruneColumns)
	}
	if detail == inspect.RowByRow {
		*disabled, o.settings.BatchRows = append(*disabled, opt.OfferFilters, opt.CombineRecords), 1
	}
	b, err := o.plan(ctx)
	if err != nil {
		return inspect.Plan{}, err
	}
	options := b.options()
	if options.Output = io.Discard; detail == inspect.RowByRow {
		options.Decoders = 1 // nothing is read ahead of its turn
	}
	return inspect.Plan{Graph: b.graph, Options: options}, nil
}

// emptyFor is how long an endless job has no rows before it says why, and how
// often a preview looks again.
const emptyFor = time.Second

// explainEmptiness keeps a note on why a job has given no rows, until it has one. A job
// that writes is looked at ever more rarely, since a look holds it up.
func (j *localRun) explainEmptiness() {
	for wait := emptyFor; j.Progress().RowsWritten == 0; {
		select {
		case <-j.done:
			return
		case <-time.After(wait):
		}
		if j.executes {
			wait = min(2*wait, time.Minute)
		}
		if cause, ok := whyEmpty(j.ctx, j.current(), j.zone); ok {
			j.mu.Lock()
			j.emptiness = cause
			j.mu.Unlock()
		}
	}
}

func whyEmpty(ctx context.Context, run *local.Job, zone *time.Location) (string, bool) {
	ctx, cancel := context.WithTimeout(ctx, emptyFor)
	defer cancel()
	return inspect.WhyEmpty(ctx, run, zone)
}
