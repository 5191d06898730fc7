package render

import "context"

// View is an output that changes while a job runs.
type View struct {
	// Draw returns the output as it is now, with at most so many rows.
	Draw func(rows int) Output
	// Done is closed when it will change no more.
	Done <-chan struct{}

	live *Live
}

// LiveOf returns the rows of a view that is a query's, and otherwise nil. It is for
// a front end that can do more with them than redraw a table.
func LiveOf(v View) *Live { return v.live }

// Last waits until a view is done or ctx ends, and draws it once. It is for text that cannot be redrawn.
func Last(ctx context.Context, v View) Output {
	const mostRows = 10_000
	select {
	case <-v.Done:
	case <-ctx.Done():
	}
	return v.Draw(mostRows)
}

// View returns the live table as a view.
func (l *Live) View() View {
	return View{Draw: func(rows int) Output { return l.Snapshot(rows) }, Done: l.done, live: l}
}
