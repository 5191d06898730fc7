package repl

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

const (
	// followedRows is how many rows of a live query are kept.
	followedRows = 10_000
	// tableMargin is the lines that a table needs beside its rows: its box, its
	// footer, and the prompts before and after it.
	tableMargin = 9
	// The bounds of a preview's rows, which otherwise fill the window.
	fewestRows, mostRows = 10, 40
)

// promptDisplay shows previews that fit the window.
type promptDisplay struct {
	terminal *tty.Terminal
}

func (d *promptDisplay) style() render.Style {
	width, _ := d.terminal.Size()
	return render.Style{Width: width, Color: d.terminal.Color}
}

func (d *promptDisplay) previewRows() int {
	_, height := d.terminal.Size()
	return min(max(height-tableMargin, fewestRows), mostRows)
}

func (d *promptDisplay) Show(output render.Output) { d.terminal.Print(output.Text(d.style())) }

func (d *promptDisplay) Rows(ctx context.Context, q render.Query) error {
	switch {
	case !q.Endless:
		return d.firstRows(ctx, q)
	case d.terminal.Dumb:
		return d.printChanges(ctx, q)
	}
	live, err := render.Follow(ctx, q, followedRows)
	if err != nil {
		return err
	}
	d.redraw(ctx, live.View())
	err = live.Stop()
	d.Show(live.Snapshot(d.previewRows()))
	return err
}

func (d *promptDisplay) firstRows(ctx context.Context, q render.Query) error {
	tracked, finish := withProgress(q, d.Progress)
	table, err := render.FirstRows(ctx, tracked, d.previewRows())
	if finish(); err != nil {
		return err
	}
	d.Show(table)
	return nil
}

// printChanges follows an endless query on a terminal that cannot redraw.
func (d *promptDisplay) printChanges(ctx context.Context, q render.Query) error {
	footer, err := render.Writer{Output: d.terminal, Format: render.Box}.Write(ctx, q)
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	d.Show(footer)
	return nil
}

func (d *promptDisplay) Watch(ctx context.Context, view render.View) error {
	d.redraw(ctx, view)
	d.Show(view.Draw(d.previewRows()))
	return nil
}

// redraw keeps a view drawn below the output until it or ctx ends.
func (d *promptDisplay) redraw(ctx context.Context, view render.View) {
	if d.terminal.Dumb {
		d.Show(render.Note("Ctrl-C stops watching, and shows the result so far"))
	}
	for {
		select {
		case <-time.After(redrawInterval):
			if !d.terminal.Dumb {
				d.terminal.Draw(d.frameOf(view))
			}
		case <-view.Done:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (d *promptDisplay) frameOf(view render.View) tty.Frame {
	width, height := d.terminal.Size()
	style := render.Style{Width: width - 1, Color: d.terminal.Color}
	text := view.Draw(d.previewRows()).Text(style) + render.Note("Ctrl-C stops watching").Text(style)
	rows := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	rows = rows[max(len(rows)-height, 0):]
	for i, row := range rows {
		rows[i] = tty.Clip(row, style.Width)
	}
	return tty.Frame{Rows: rows, Row: len(rows) - 1}
}

func (d *promptDisplay) Progress(ctx context.Context, job *engine.Job) {
	if !d.terminal.Dumb {
		showProgress(ctx, d.terminal.Screen, d.terminal.Color, job)
	}
}

func (d *promptDisplay) forgetResult() {}

func (d *promptDisplay) browse(context.Context) error { return nil }
