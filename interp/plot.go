package interp

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

// The rows that a chart takes: the first of a query that ends, and the newest
// of one that does not.
const (
	plottedRows     = 500_000
	livePlottedRows = 2_000
)

func (s *Session) plot(ctx context.Context, c call) error {
	x, err := s.dataflowOf(ctx, c.operands["X"])
	if err != nil {
		return err
	}
	if s.options.DryRun {
		return s.preview(ctx, x, statement{span: c.operands["X"]})
	}
	if engine.Endless(x) {
		return s.plotLive(ctx, c, x)
	}
	cursor, err := engine.Preview(ctx, x, engine.PreviewOptions{Limit: plottedRows})
	if err != nil {
		return err
	}
	defer cursor.Close()
	if err := checkChart(c, cursor.Columns()); err != nil {
		return err
	}
	s.jobs.track(ctx, cursor.Job(), s.options.Display)
	var rows []engine.Row
	for err == nil {
		var more []engine.Row
		more, err = cursor.Next()
		rows = append(rows, more...)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	count := render.Count(int64(len(rows)), "row")
	if c.has("bar") && !isSorted(x) {
		render.SortByX(rows)
	}
	if cursor.Truncated() {
		count = "only the first " + count + "; aggregate them to plot them all"
	}
	s.show(chartOf(c, cursor.Columns(), rows, count, cursor.Job()))
	return nil
}

func (s *Session) plotLive(ctx context.Context, c call, x engine.Dataflow) error {
	live, err := render.Follow(ctx, render.QueryOf(x), livePlottedRows)
	if err != nil {
		return err
	}
	sorted := isSorted(x)
	if err = checkChart(c, live.Columns()); err == nil {
		err = s.options.Display.Watch(ctx, render.View{Done: live.Done(), Draw: func(int) render.Output {
			rows, total := live.Rows()
			if c.has("bar") && !sorted {
				rows = slices.Clone(rows)
				render.SortByX(rows)
			}
			count := render.Count(total, "row")
			if int64(len(rows)) < total {
				count = "the newest " + render.Count(int64(len(rows)), "row") + " of " + count
			}
			return chartOf(c, live.Columns(), rows, count, live.Job())
		}})
	}
	if failure := live.Stop(); failure != nil {
		return failure
	}
	return err
}

// isSorted reports whether the user has put the rows in an order, which bars then keep.
func isSorted(x engine.Dataflow) bool {
	plan, err := engine.PlanOf(x, engine.PlanOptions{Stage: engine.LogicalStage})
	return err != nil || slices.ContainsFunc(plan.Nodes, func(n engine.PlanNode) bool { return strings.HasPrefix(n.Name, "Sort") })
}

func checkChart(c call, columns []engine.Column) error {
	if _, err := render.NewChart(render.ChartKind(c.options[0]), columns, nil); err != nil {
		return diag.Errorf(c.operands["X"], diag.Type, "%w", err).Hintf("select what to plot, as in %s", c.spec.example)
	}
	return nil
}

func chartOf(c call, columns []engine.Column, rows []engine.Row, count string, job *engine.Job) *render.Chart {
	chart, _ := render.NewChart(render.ChartKind(c.options[0]), columns, rows) // checkChart has passed the columns
	chart.Footer = slices.Concat(render.Footer{count, job.Mode()}, chart.Footer, job.Notes())
	return chart
}
