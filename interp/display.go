package interp

import (
	"context"
	"io"
	"os"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/render"
)

// Display is how a front end shows what statements give. A session calls it
// from the goroutine that runs the cell, except for Progress.
type Display interface {
	// Show shows a finished output.
	Show(render.Output)
	// Rows computes and shows a query's rows: all, the first, or live, as suits
	// the front end. A user who stops an endless query has made no error.
	Rows(ctx context.Context, q render.Query) error
	// Watch keeps an output up to date until the user has seen enough, or ctx
	// ends, or its query does. The query is not the display's to stop.
	Watch(ctx context.Context, view render.View) error
	// Progress shows how a job is doing until ctx ends, and then clears that
	// away. It has a goroutine of its own, while the statement waits for the job.
	Progress(ctx context.Context, job *engine.Job)
}

// textDisplay is that of a session without a front end. It writes every row.
type textDisplay struct{ out io.Writer }

func (d textDisplay) Show(output render.Output) {
	_, _ = io.WriteString(d.out, output.Text(render.Style{})) // there is nowhere left to report to
}

func (d textDisplay) Rows(ctx context.Context, q render.Query) error {
	return render.Write(ctx, d.out, q, render.Table)
}

// Watch shows only the end, since written text cannot be redrawn.
func (d textDisplay) Watch(ctx context.Context, view render.View) error {
	const mostRows = 10_000
	select {
	case <-view.Done:
	case <-ctx.Done():
	}
	d.Show(view.Draw(mostRows))
	return ctx.Err()
}

func (textDisplay) Progress(context.Context, *engine.Job) {}

func (o Options) withDefaults() Options {
	if o.Stdin == nil {
		o.Stdin = os.Stdin
	}
	if o.Stdout == nil {
		o.Stdout = os.Stdout
	}
	if o.Stderr == nil {
		o.Stderr = os.Stderr
	}
	if o.Printed == nil {
		o.Printed = o.Stdout
	}
	if o.Display == nil {
		o.Display = textDisplay{o.Stdout}
	}
	return o
}
