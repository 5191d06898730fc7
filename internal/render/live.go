package render

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/runnel/runnel/engine"
)

// Live follows a running query in bounded memory. It keeps the newest changes,
// and the newest rows of the table that all the changes add up to. Its methods
// are safe for concurrent use.
type Live struct {
	cursor   *engine.Cursor
	cancel   context.CancelFunc
	capacity int
	endless  bool
	done     chan struct{}
	err      error // set before done is closed

	mu      sync.Mutex
	changes []engine.Row // a ring once it is full; count says where it starts
	count   int64
	table   *foldedTable // nil if the query only inserts
}

// Follow starts a query, and keeps up to capacity rows of it until ctx ends.
func Follow(ctx context.Context, q Query, capacity int) (*Live, error) {
	return follow(ctx, q, engine.PreviewOptions{Changelog: true}, capacity)
}

// FollowFirst starts a query that ends, and keeps the first rows of its finished
// table, up to capacity. It reads no further.
func FollowFirst(ctx context.Context, q Query, capacity int) (*Live, error) {
	return follow(ctx, q, engine.PreviewOptions{Limit: capacity}, capacity)
}

func follow(ctx context.Context, q Query, options engine.PreviewOptions, capacity int) (*Live, error) {
	ctx, cancel := context.WithCancel(ctx)
	cursor, err := q.Open(ctx, options)
	if err != nil {
		cancel()
		return nil, err
	}
	l := &Live{cursor: cursor, cancel: cancel, capacity: capacity, endless: q.Endless, done: make(chan struct{})}
	if cursor.Updating() {
		l.table = &foldedTable{capacity: capacity, byText: map[string][]*list.Element{}}
	}
	go func() {
		defer close(l.done)
		defer cancel()
		l.err = eachBatch(cursor, l.add)
	}()
	return l, nil
}

func (l *Live) add(rows []engine.Row) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, row := range rows {
		if len(l.changes) < l.capacity {
			l.changes = append(l.changes, row)
		} else {
			l.changes[l.count%int64(l.capacity)] = row
		}
		l.count++
	}
	if l.table != nil {
		l.table.apply(rows)
	}
	return nil
}

// Job returns the job that computes the rows.
func (l *Live) Job() *engine.Job { return l.cursor.Job() }

// Columns describes the rows.
func (l *Live) Columns() []engine.Column { return l.cursor.Columns() }

// Updating reports whether the query makes other changes than inserts.
func (l *Live) Updating() bool { return l.table != nil }

// Done is closed when the query has ended.
func (l *Live) Done() <-chan struct{} { return l.done }

// Endless reports whether the query would never end by itself.
func (l *Live) Endless() bool { return l.endless }

func (l *Live) hasEnded() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// The states of a Live.
const (
	StateLive     = "live"
	StateFinished = "finished"
	StateStopped  = "stopped" // before the end of its input
)

// State returns how the query is doing.
func (l *Live) State() string {
	switch {
	case !l.hasEnded():
		return StateLive
	case l.err != nil || l.Truncated():
		return StateStopped
	default:
		return StateFinished
	}
}

// Truncated reports whether FollowFirst has left rows unread.
func (l *Live) Truncated() bool { return l.hasEnded() && l.cursor.Truncated() }

// Err returns the query's error, if it has failed.
func (l *Live) Err() error {
	if !l.hasEnded() || errors.Is(l.err, context.Canceled) {
		return nil
	}
	return l.err
}

// Stop ends the query, and returns its error if it had failed.
func (l *Live) Stop() error {
	l.cancel()
	<-l.done
	return l.Err()
}

// Held is what a Live keeps at one moment. The counts include what it has dropped.
type Held struct {
	Rows, Changes         []engine.Row
	RowCount, ChangeCount int64
}

// Held returns the table together with the changes that led to it.
func (l *Live) Held() Held {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := l.newestChanges()
	if l.table == nil {
		return Held{Rows: changes, Changes: changes, RowCount: l.count, ChangeCount: l.count}
	}
	return Held{Rows: l.table.kept(), Changes: changes, RowCount: l.table.total, ChangeCount: l.count}
}

// Changes returns the newest changes, oldest first, and how many there have
// been in all.
func (l *Live) Changes() (rows []engine.Row, total int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.newestChanges(), l.count
}

func (l *Live) newestChanges() []engine.Row {
	oldest := 0
	if len(l.changes) == l.capacity {
		oldest = int(l.count % int64(l.capacity))
	}
	return slices.Concat(l.changes[oldest:], l.changes[:oldest])
}

// Rows returns the newest rows of the table, and how many it has in all.
func (l *Live) Rows() (rows []engine.Row, total int64) {
	if l.table == nil {
		return l.Changes()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.table.kept(), l.table.total
}

// Snapshot returns the newest limit rows of the table as it is now. The footer
// starts with the state and the number of rows.
func (l *Live) Snapshot(limit int) *Table {
	state := l.State()
	rows, total := l.Rows()
	rows = rows[max(len(rows)-limit, 0):]
	t := &Table{Columns: l.Columns(), Truncated: int64(len(rows)) < total}
	for _, row := range rows {
		t.Rows = append(t.Rows, RowOf(row))
	}
	count := Count(total, "row")
	if t.Truncated {
		count = fmt.Sprint("last ", len(rows), " of ", count)
	}
	t.Footer = append(Footer{state}, rowsFooter(count, l.Job())...)
	return t
}
