package interp

import (
	"context"
	"errors"
	"io"
	"slices"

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
	if c.option == "" {
		return c.wrongUsage()
	}
	x, err := s.dataflowOf(ctx, c.argument)
	if err != nil {
		return err
	}
	if s.options.DryRun {
		return s.preview(ctx, x, statement{span: c.argument})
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
	if err = checkChart(c, live.Columns()); err == nil {
		err = s.options.Display.Watch(ctx, render.View{Done: live.Done(), Draw: func(int) render.Output {
			rows, total := live.Rows()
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

func checkChart(c call, columns []engine.Column) error {
	if _, err := render.NewChart(render.ChartKind(c.option), columns, nil); err != nil {
		return diag.Errorf(c.argument, diag.Type, "%w", err).Hintf("select what to plot, as in %s", c.spec.example)
	}
	return nil
}

func chartOf(c call, columns []engine.Column, rows []engine.Row, count string, job *engine.Job) *render.Chart {
	chart, _ := render.NewChart(render.ChartKind(c.option), columns, rows) // checkChart has passed the columns
	chart.Footer = slices.Concat(render.Footer{count, job.Mode()}, chart.Footer, job.Notes())
	return chart
}
