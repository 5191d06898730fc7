package repl

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

const (
	// progressDelay spares a quick job its bar.
	progressDelay  = time.Second
	redrawInterval = 200 * time.Millisecond
)

// showProgress keeps a job's bar below all output until ctx ends.
func showProgress(ctx context.Context, screen *tty.Screen, color bool, job *engine.Job) {
	defer screen.Draw(tty.Frame{})
	for wait := progressDelay; ; wait = redrawInterval {
		select {
		case <-time.After(wait):
			width, _ := screen.Size()
			bar := render.Meter(job.Progress()).Bar(render.Style{Width: width - 1, Color: color})
			screen.Draw(tty.Frame{Rows: []string{bar}})
		case <-ctx.Done():
			return
		}
	}
}
