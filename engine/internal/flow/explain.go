package flow

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/explain"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/diagram"
)

// OfSink returns the flow that ends in a sink.
func OfSink(s *Sink) Flow { return s.flow }

// Plan describes one stage of the job that would run flows.
func (e *Env) Plan(options diagram.Options, flows ...Flow) (*diagram.Plan, error) {
	options.Stage = cmp.Or(options.Stage, diagram.Physical)
	queries, err := settleAll(flows)
	switch err = cmp.Or(err, e.checkPlanOptions(options)); {
	case err != nil:
		return nil, err
	case options.Stage == diagram.API:
		var roots []*plan.Node
		for _, f := range flows {
			roots = append(roots, f.Node)
		}
		return explain.Calls(roots), nil
	case options.Stage == diagram.Logical:
		return explain.Logical(queries), nil
	case options.Analyze && e.Host.DryRun == nil:
		return e.analyze(queries, options)
	}
	o := e.newOrder("explain", queries, toRead)
	o.explains = true
	b, err := o.plan(e.Host.Foreground())
	if err != nil {
		return nil, err
	}
	return b.describe(options, nil), nil
}

func settleAll(flows []Flow) (queries []opt.Query, err error) {
	queries = make([]opt.Query, len(flows))
	for i := 0; i < len(flows) && err == nil; i++ {
		queries[i], err = flows[i].ending().Settle()
	}
	return queries, err
}

func (e *Env) checkPlanOptions(options diagram.Options) (err error) {
	switch {
	case !slices.Contains(diagram.Stages(), options.Stage):
		err = mistake("the stages are api, logical, optimized, physical and job", "a plan has no stage %q", options.Stage)
	case options.Analyze && options.Stage != diagram.Physical:
		err = mistake("leave the stage out", "only the physical stage can show what a job did")
	}
	return diag.At(e.Host.Site(), diag.Invalid, err)
}

func (b blueprint) describe(options diagram.Options, accounts []local.Account) (p *diagram.Plan) {
	switch options.Stage {
	case diagram.Optimized:
		p = explain.Optimized(b.optimized, b.planner, options)
	case diagram.Job:
		p = explain.Job(b.graph)
	default:
		p = explain.Physical(b.graph, accounts, options)
	}
	if options.Rules {
		p.Notes = append(p.Notes, explain.Rules(b.optimizer)...)
	}
	return p
}

// analyze runs queries to their end, and throws their rows away.
func (e *Env) analyze(queries []opt.Query, options diagram.Options) (*diagram.Plan, error) {
	for i, q := range queries {
		if q.Root.Unbounded {
			return nil, diag.Errorf(q.Root.Span, diag.Invalid, "these rows never end, so there is no finished run to analyze").Hintf("analyze a bounded input; in SQL, add a LIMIT")
		}
		queries[i].Root = discarding(q.Root)
	}
	ctx, cancel := context.WithCancel(e.Host.Foreground())
	defer cancel()
	o := e.newOrder("explain", queries, toRead)
	o.explains = true
	b, err := o.plan(ctx)
	if err != nil {
		return nil, err
	}
	running := b.options()
	running.Output, running.Profile = io.Discard, true
	run, err := local.Start(ctx, b.graph, running)
	if err == nil {
		err = run.Wait()
	}
	if err != nil {
		return nil, err
	}
	return b.describe(options, run.Accounts()), nil
}

// discarding makes a plan end in a sink that writes nothing.
func discarding(root *plan.Node) *plan.Node {
	op, ok := root.Op.(*plan.Sink)
	if !ok {
		return plan.New(root.Span, &plan.Sink{Table: "nowhere", Sink: nowhere{traits: connector.SinkTraits{TakesUpdates: true}}}, root)
	}
	sink := *op
	sink.Sink, sink.Table = nowhere{traits: connector.SinkTraits{TakesUpdates: true, Key: op.Sink.Traits().Key}}, op.Table+" (not written)"
	return plan.New(root.Span, &sink, root.Inputs...)
}

// nowhere is a sink that commits as little as a resultSink, and keeps no rows.
type nowhere struct {
	resultSink
	traits connector.SinkTraits
}

func (s nowhere) Traits() connector.SinkTraits                         { return s.traits }
func (s nowhere) Begin(connector.Write) (connector.Transaction, error) { return s, nil }
func (s nowhere) Writer(int) (connector.Writer, error)                 { return s, nil }
func (nowhere) Write(*batch.Batch) error                               { return nil }
