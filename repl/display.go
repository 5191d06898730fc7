package repl

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
	"github.com/runnel/runnel/repl/internal/viewer"
)

const (
	// followedRows is how many rows of a live query are kept.
	followedRows = 10_000
	// browsedRows is how many rows the viewer reads of a query that ends.
	browsedRows = 100_000
	// viewerDelay keeps the screen from flashing for a query that fails at once.
	viewerDelay = 50 * time.Millisecond
	// tableMargin is the lines that a table needs beside its rows: its box, its
	// footer, and the prompts before and after it.
	tableMargin = 9
	// The bounds of a preview's rows, which otherwise fill the window.
	fewestRows, mostRows = 10, 40
)

// promptDisplay shows previews that fit the window.
type promptDisplay struct {
	tutor
	terminal *tty.Terminal
	// reopen shows the cell's last result in the viewer. It is nil if there is none.
	reopen func(context.Context) error
}

func (d *promptDisplay) style() render.Style {
	width, _ := d.terminal.Size()
	return render.Style{Width: width, Color: d.terminal.Color}
}

func (d *promptDisplay) previewRows() int {
	_, height := d.terminal.Size()
	return min(max(height-tableMargin, fewestRows), mostRows)
}

func (d *promptDisplay) Show(output render.Output) {
	if !d.hides(output) {
		d.terminal.Print(output.Text(d.style()))
	}
}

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
	err = d.view(ctx, live)
	failure := live.Stop()
	if _, changes := live.Changes(); failure == nil || changes > 0 {
		d.showLast(live)
	}
	return cmp.Or(failure, err)
}

func (d *promptDisplay) firstRows(ctx context.Context, q render.Query) error {
	tracked, finish := render.WithProgress(q, d.Progress)
	table, err := render.FirstRows(ctx, tracked, d.previewRows())
	if finish(); err != nil {
		return err
	}
	d.reopen = func(ctx context.Context) error {
		live, err := render.FollowFirst(ctx, q, browsedRows)
		if err != nil {
			return err
		}
		err = viewer.Run(ctx, d.terminal, live)
		return cmp.Or(live.Stop(), err)
	}
	d.showTable(table)
	return nil
}

// view opens the viewer on a query, unless that ends at once.
func (d *promptDisplay) view(ctx context.Context, live *render.Live) error {
	select {
	case <-live.Done():
	case <-ctx.Done():
	case <-time.After(viewerDelay):
		return viewer.Run(ctx, d.terminal, live)
	}
	return nil
}

// showLast leaves a live query's newest rows on the screen.
func (d *promptDisplay) showLast(live *render.Live) {
	d.reopen = func(ctx context.Context) error { return viewer.Run(ctx, d.terminal, live) }
	table := live.Snapshot(d.previewRows())
	if table.Footer[0] == render.StateLive {
		table.Footer[0] = "still running"
	}
	d.showTable(table)
}

func (d *promptDisplay) showTable(table *render.Table) {
	table.Folds = true
	if !d.terminal.Dumb && (table.Truncated || !table.Fits(d.style())) {
		table.Footer = append(table.Footer, "Ctrl-O shows more")
	}
	d.Show(table)
}

// browse opens the viewer on the last result.
func (d *promptDisplay) browse(ctx context.Context) error {
	if d.reopen == nil {
		d.Show(render.Note("Ctrl-O browses the rows of the last cell, which had none"))
		return nil
	}
	return d.reopen(ctx)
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
	if live := render.LiveOf(view); live != nil && !d.terminal.Dumb {
		defer d.showLast(live)
		return d.view(ctx, live)
	}
	d.redraw(ctx, view)
	d.Show(view.Draw(d.previewRows()))
	return nil
}

// Step opens the stepper's screen, unless the terminal cannot draw one.
func (d *promptDisplay) Step(ctx context.Context, walk *insight.Walk) (bool, error) {
	if d.terminal.Dumb {
		return false, nil
	}
	return true, viewer.Step(ctx, d.terminal, walk)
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
	return frameOf(text, style.Width, height)
}

func (d *promptDisplay) Progress(ctx context.Context, job *engine.Job) {
	if !d.terminal.Dumb {
		showProgress(ctx, d.terminal.Screen, d.terminal.Color, job)
	}
}
