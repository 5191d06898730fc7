package render

import (
	"context"
	"sync"

	"github.com/runnel/runnel/engine"
)

// Query is rows that have not been computed yet.
type Query struct {
	Endless bool
	// Open starts computing them.
	Open func(context.Context, engine.PreviewOptions) (*engine.Cursor, error)
}

// WithProgress returns a query that has show follow its job, and a function that
// ends show's context and waits for it.
func WithProgress(q Query, show func(context.Context, *engine.Job)) (_ Query, finish func()) {
	var shown sync.WaitGroup
	showing, stop := context.WithCancel(context.Background())
	open := q.Open
	q.Open = func(ctx context.Context, options engine.PreviewOptions) (*engine.Cursor, error) {
		cursor, err := open(ctx, options)
		if err == nil {
			shown.Go(func() { show(showing, cursor.Job()) })
		}
		return cursor, err
	}
	return q, func() {
		stop()
		shown.Wait()
	}
}

// QueryOf returns the rows of a stream, a data set or a table.
func QueryOf(x engine.Dataflow) Query {
	return Query{Endless: engine.Endless(x), Open: func(ctx context.Context, options engine.PreviewOptions) (*engine.Cursor, error) {
		return engine.Preview(ctx, x, options)
	}}
}
