package flow

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/flinksql"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// whereToRead reports whether a query goes to the gateway. If it stays
// here though there is a cluster, the note says why.
func (f Flow) whereToRead(q opt.Query) (remote bool, note string) {
	cluster := f.Env.Cluster()
	if scan, ok := q.Root.Op.(*plan.Scan); ok {
		if _, isAtHand := scan.Source.(memory.Source); isAtHand { // as the answer to SHOW is
			return false, ""
		}
	}
	switch {
	case !cluster.Remote() || f.Env.Host.DryRun != nil:
		return false, ""
	case !f.IsTable || !flinksql.IsRelational(q):
		return false, "ran locally, as previews of Go values do"
	case summarizes(q.Root):
		return false, "ran locally, as Flink has no SUMMARIZE"
	case cluster.Gateway == "":
		return false, "ran locally: only a SQL gateway brings rows back from Flink"
	default:
		return true, ""
	}
}

func summarizes(root *plan.Node) (found bool) {
	plan.Walk(func(n *plan.Node) {
		if op, ok := n.Op.(*plan.Aggregate); ok {
			found = found || slices.ContainsFunc(op.Calls, func(call agg.Call) bool { return call.Name == "PROFILE" })
		}
	}, root)
	return found
}

// queryRun runs a SELECT through the gateway.
type queryRun struct {
	*remoteRun
	columns []types.Field
	// folds is set if the rows of the finished table are wanted, and changes may come.
	folds   bool
	batches chan<- *batch.Batch
	rows    *flink.Rows
	given   atomic.Int64
	gateway string
}

// readRemotely sets up a reading whose job is then started with what it returns.
func (r *Reading) readRemotely(q opt.Query, options ReadOptions) (opt.Query, func(*Job) runner, error) {
	run := &queryRun{columns: q.Root.Fields(), batches: r.batches}
	run.folds = q.Streaming && !q.Root.Unbounded && !options.Changes && mayUpdateOnFlink(q.Root)
	r.Node, r.Updating = q.Root, q.Updating() && !run.folds
	var err error
	q.Root, err = inGatewayForms(q.Root)
	return q, func(j *Job) runner {
		run.remoteRun = &remoteRun{Job: j}
		return run
	}, err
}

// mayUpdateOnFlink holds for more plans than update here, as Flink may choose other operators.
func mayUpdateOnFlink(root *plan.Node) (may bool) {
	plan.Walk(func(n *plan.Node) {
		switch n.Op.(type) {
		case *plan.Scan, *plan.Project, *plan.Filter:
			may = may || n.Updating
		default:
			may = true
		}
	}, root)
	return may
}

// inGatewayForms converts the columns that the gateway cannot write as they are.
func inGatewayForms(root *plan.Node) (_ *plan.Node, err error) {
	project, build, converts := &plan.Project{Names: root.Names()}, expr.Builder{Zone: time.UTC}, false
	for i, column := range root.Fields() {
		value, form := expr.Column(i, column.Type), flink.FormOf(column.Type)
		switch value.Span = root.Span; form {
		case flink.AsEntries:
			value, err = build.Apply(root.Span, "MAP_ENTRIES", value)
		case flink.AsText:
			value, err = build.Cast(value, types.String)
		case flink.AsTimestamp:
			value, err = build.Cast(value, types.Timestamp(3))
		case flink.Impossible:
			err = diag.Errorf(root.Span, diag.Unsupported, "the SQL gateway cannot give back %s, a %s", column.Name, column.Type).
				Hintf("it writes no variants, and within other values no fractions of a TIME, nor maps with other keys than text; convert the value, or INSERT the rows into a table")
		case flink.AsItIs:
		}
		if err != nil {
			return nil, err
		}
		project.Exprs, converts = append(project.Exprs, value), converts || form != flink.AsItIs
	}
	if !converts {
		return root, nil
	}
	return plan.New(root.Span, project, root), nil
}

func (j *queryRun) begin(e *Env, o order) (running bool, err error) {
	if err := j.prepare(e, o); err != nil {
		return false, err
	}
	j.id, j.gateway = flink.NewID(), o.settings.Cluster.Gateway
	j.warn(e, o)
	statements := *j.shipment.statements
	// Rows that were shown cannot be taken back for a restart.
	statements.Config = j.configure(map[string]string{"restart-strategy.type": "disable"}, statements.Config, o)
	j.rows, err = j.cluster.Query(j.ctx, j.id, statements)
	return true, err
}

func (j *queryRun) await(order) error {
	var watching sync.WaitGroup
	ctx, stop := context.WithCancel(j.ctx)
	if j.cluster.JobManager != nil {
		watching.Go(func() { j.watch(ctx) })
	}
	err := j.pump()
	stop()
	watching.Wait()
	j.rows.Close()
	if err == nil {
		j.update(flink.Status{State: flink.Finished, RowsRead: flink.Uncounted})
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return j.explain(err)
}

// watch keeps the figures up to date. It is the rows that tell of a failure.
func (j *queryRun) watch(ctx context.Context) {
	for flink.Sleep(ctx, time.Second) == nil {
		if status, err := j.cluster.Look(ctx, j.id); err == nil && j.cluster.Detail(ctx, &status) == nil {
			j.update(status)
		}
	}
}

func (j *queryRun) pump() error {
	var table flink.Table
	for {
		changes, err := j.rows.Next(j.ctx)
		switch {
		case errors.Is(err, io.EOF):
			return j.give(table.Rows())
		case err == nil && j.folds:
			err = table.Apply(changes)
		case err == nil:
			err = j.give(changes)
		}
		if err != nil {
			return err
		}
	}
}

func (j *queryRun) give(changes []flink.Change) error {
	for some := range slices.Chunk(changes, batch.DefaultRows) {
		b, err := flink.Decode(j.columns, some)
		if err != nil {
			return err
		}
		select {
		case j.batches <- b:
			j.given.Add(int64(len(some)))
		case <-j.ctx.Done():
			return j.ctx.Err()
		}
	}
	return nil
}

func (j *queryRun) progress() Progress {
	p := j.remoteRun.progress()
	p.RowsWritten = j.given.Load()
	return p
}

func (j *queryRun) notes() []string {
	notes := j.remoteRun.notes()
	notes[0] = "on Flink at " + j.gateway // nobody needs the id of a job that ends with its rows
	return notes
}
