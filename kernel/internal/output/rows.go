package output

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
)

const (
	// tableRows is the most rows that a table shows.
	tableRows = 100
	// passingRows is how many are shown of rows or changes that stream past: few
	// enough that the newest is in sight without scrolling.
	passingRows = 10
	// followedRows is how many rows of a live query are kept.
	followedRows = 10_000

	redrawInterval = 250 * time.Millisecond
	progressDelay  = time.Second
)

var errEndlessInSilence = errors.New("a query that never ends can run only in a cell")

// Rows implements interp.Display.
func (a *Area) Rows(ctx context.Context, q render.Query) error {
	if !q.Endless {
		return a.firstRows(ctx, q)
	}
	if a.isSilent() {
		return errEndlessInSilence
	}
	live, err := render.Follow(ctx, q, followedRows)
	if err != nil {
		return err
	}
	place := a.follow(ctx, live.View())
	if err = live.Stop(); err == nil || place.id != "" || hasChanges(live) {
		place.settle(picture(live.View(), true))
	}
	return err
}

func hasChanges(live *render.Live) bool {
	_, total := live.Changes()
	return total > 0
}

func (a *Area) firstRows(ctx context.Context, q render.Query) error {
	tracked, finish := render.WithProgress(q, a.Progress)
	table, err := render.FirstRows(ctx, tracked, tableRows)
	if finish(); err == nil {
		a.Show(table)
	}
	return err
}

// Watch implements interp.Display. The interrupt that ends it is no error.
func (a *Area) Watch(ctx context.Context, view render.View) error {
	place := &slot{area: a}
	if !a.isSilent() {
		place = a.follow(ctx, view)
	}
	place.settle(picture(view, true))
	return nil
}

// follow redraws a view until it or ctx ends.
func (a *Area) follow(ctx context.Context, view render.View) *slot {
	place := &slot{area: a}
	for {
		select {
		case <-time.After(redrawInterval):
			place.draw(picture(view, false))
		case <-view.Done:
			return place
		case <-ctx.Done():
			return place
		}
	}
}

// picture draws a view as it is now; last is set if it will not be drawn again.
func picture(view render.View, last bool) render.Output {
	live := render.LiveOf(view)
	if live == nil {
		return view.Draw(tableRows)
	}
	rows := passingRows
	if live.Updating() || live.State() == render.StateFinished {
		rows = tableRows
	}
	table := live.Snapshot(rows)
	switch {
	case !last:
		table.Footer = slices.Insert(table.Footer, 2, render.Meter(live.Job().Progress()).Pace()...)
	case table.Footer[0] == render.StateLive:
		table.Footer[0] = "still running, but no longer watched"
	}
	if live.Updating() {
		return render.TableAndChanges{Table: table, Changes: live.NewestChanges(passingRows)}
	}
	return table
}

// Progress implements interp.Display. A quick job shows none.
func (a *Area) Progress(ctx context.Context, job *engine.Job) {
	place := &slot{area: a}
	defer place.erase()
	for wait := progressDelay; ; wait = redrawInterval {
		select {
		case <-time.After(wait):
			place.draw(render.StatusOf(job))
		case <-ctx.Done():
			return
		}
	}
}
