package jdbc

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
)

// sink appends, or upserts if the table has a key. Each flush is a transaction
// of its own, so that the rows of an endless job come into view.
type sink struct{ *table }

func (s sink) Traits() connector.SinkTraits {
	return connector.SinkTraits{TakesUpdates: s.PrimaryKey != nil, Key: s.PrimaryKey}
}

func (s sink) Begin(w connector.Write) (connector.Transaction, error) {
	// A mistake shows now, not with the first rows of a slow stream.
	probe := session{table: s.table, writable: true}
	defer probe.close()
	return transaction{s.table, w.Context}, probe.try(w.Context, 0, func() error { return nil })
}

type transaction struct {
	*table
	ctx context.Context
}

func (t transaction) Writer(int) (connector.Writer, error) {
	return &writer{session: session{table: t.table, writable: true}, ctx: t.ctx, places: map[string]int{}}, nil
}

func (transaction) Commit() error { return nil }
func (transaction) Abort() error  { return nil }

type writer struct {
	session
	ctx context.Context

	mu      sync.Mutex
	waiting []change
	// places holds the index in waiting of each key.
	places map[string]int
	timer  *time.Timer
	// lockedSince is when a flush first found the file locked, unless it is zero.
	lockedSince time.Time
	err         error
}

type change struct {
	deletes bool
	values  []any
}

func (w *writer) Write(b *batch.Batch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	keys := encodeKeys(b.Pick(w.PrimaryKey, nil), b.Rows())
	for k, i := range b.Rows() {
		c := change{deletes: b.Kind(i).Retracts(), values: make([]any, len(b.Columns))}
		for column, v := range b.Columns {
			c.values[column] = argument(v, int(i))
		}
		if at, isWaiting := w.places[keys[k]]; isWaiting {
			w.waiting[at] = c
			continue
		}
		if w.PrimaryKey != nil {
			w.places[keys[k]] = len(w.waiting)
		}
		w.waiting = append(w.waiting, c)
	}
	if w.flushRows > 0 && len(w.waiting) >= w.flushRows {
		w.flushUnlessLocked()
	}
	w.schedule()
	return w.err
}

func (w *writer) schedule() {
	if w.timer != nil || w.flushInterval == 0 || len(w.waiting) == 0 || w.err != nil {
		return
	}
	w.timer = time.AfterFunc(w.flushInterval, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.timer = nil
		w.flushUnlessLocked()
		w.schedule()
	})
}

// flushUnlessLocked does not wait for a locked SQLite file: the lock may be that
// of this job's own scan, which ends only if its rows are taken.
func (w *writer) flushUnlessLocked() {
	if _, isFile := w.db.(sqliteFile); isFile && w.err == nil && len(w.waiting) > 0 {
		if err := w.once(w.ctx, func() error { return w.conn.apply(w.ctx, nil) }); errors.Is(err, errLocked) {
			if w.lockedSince = cmp.Or(w.lockedSince, time.Now()); time.Since(w.lockedSince) > w.patience {
				w.err = w.explain(w.ctx, err)
			}
			return
		}
	}
	w.flush()
}

func (w *writer) flush() {
	if w.err == nil && len(w.waiting) > 0 {
		w.err = w.try(w.ctx, w.sinkRetries, func() error { return w.conn.apply(w.ctx, w.statements()) })
	}
	w.waiting, w.lockedSince = nil, time.Time{}
	clear(w.places)
}

// Flush returns once all rows so far are committed.
func (w *writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flush()
	return w.err
}

func (w *writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer != nil {
		w.timer.Stop()
	}
	w.flush()
	w.close()
	return w.err
}

// statements puts deletions first, since they may free a unique value.
func (w *writer) statements() []statement {
	removal, insertion := statement{sql: w.deleteSQL()}, statement{sql: w.insertSQL()}
	for _, c := range w.waiting {
		if !c.deletes {
			insertion.runs = append(insertion.runs, c.values)
			continue
		}
		var key []any
		for _, column := range w.PrimaryKey {
			key = append(key, c.values[column])
		}
		removal.runs = append(removal.runs, key)
	}
	return slices.DeleteFunc([]statement{removal, insertion}, func(s statement) bool { return s.runs == nil })
}

func (w *writer) deleteSQL() string {
	var tests []string
	for k, c := range w.PrimaryKey {
		tests = append(tests, quote(w.columns[c].name)+" = "+w.db.placeholder(k+1))
	}
	return "DELETE FROM " + w.db.quoteTable(w.remote) + " WHERE " + strings.Join(tests, " AND ")
}

func (w *writer) insertSQL() string {
	var names, values, key, updates []string
	for i, c := range w.columns {
		name := quote(c.name)
		if names, values = append(names, name), append(values, w.db.placeholder(i+1)); slices.Contains(w.PrimaryKey, i) {
			key = append(key, name)
		} else {
			updates = append(updates, name+" = excluded."+name)
		}
	}
	text := "INSERT INTO " + w.db.quoteTable(w.remote) + " (" + strings.Join(names, ", ") + ") VALUES (" + strings.Join(values, ", ") + ")"
	switch {
	case key == nil:
		return text
	case updates == nil:
		return text + " ON CONFLICT (" + strings.Join(key, ", ") + ") DO NOTHING"
	default:
		return text + " ON CONFLICT (" + strings.Join(key, ", ") + ") DO UPDATE SET " + strings.Join(updates, ", ")
	}
}
