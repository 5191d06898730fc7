package connector

import (
	"context"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
)

// Keyed is a source in which rows can be looked up.
type Keyed interface {
	// NewFinder returns a finder of the given columns. Keys are indexes into
	// columns. It touches nothing outside the process.
	NewFinder(columns, keys []int, now clock.Clock) Finder
}

// Finder looks up the rows of one subtask.
type Finder interface {
	// Find returns the rows that have each key, by the key's place in rows. No
	// key is NULL. The results are valid until the next call.
	Find(ctx context.Context, keys []*batch.Vector, rows []int32) (found *batch.Batch, matches []batch.Range, err error)
	Close()
}
