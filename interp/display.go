package interp

import (
	"context"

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
