package repl

import (
	"context"
	"strings"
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
			width, height := screen.Size()
			style, status := render.Style{Width: width - 1, Color: color}, render.StatusOf(job)
			screen.Draw(frameOf(status.Notes.Text(style)+status.Bar(style), style.Width, height))
		case <-ctx.Done():
			return
		}
	}
}

// frameOf returns as many of text's last lines as fit a window.
func frameOf(text string, width, height int) tty.Frame {
	rows := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	rows = rows[max(len(rows)-height, 0):]
	for i, row := range rows {
		rows[i] = tty.Clip(row, width)
	}
	return tty.Frame{Rows: rows, Row: len(rows) - 1}
}
