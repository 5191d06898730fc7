package render

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"strconv"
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
	done     chan struct{}
	err      error // set before done is closed

	mu      sync.Mutex
	changes []engine.Row // a ring once it is full; count says where it starts
	count   int64
	table   *foldedTable // nil if the query only inserts
}

// Follow starts a query, and keeps up to capacity rows of it until ctx ends.
func Follow(ctx context.Context, q Query, capacity int) (*Live, error) {
	ctx, cancel := context.WithCancel(ctx)
	cursor, err := q.Open(ctx, engine.PreviewOptions{Changelog: true})
	if err != nil {
		cancel()
		return nil, err
	}
	l := &Live{cursor: cursor, cancel: cancel, capacity: capacity, done: make(chan struct{})}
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

// Stop ends the query, and returns its error if it had failed.
func (l *Live) Stop() error {
	l.cancel()
	if <-l.done; errors.Is(l.err, context.Canceled) {
		return nil
	}
	return l.err
}

// Changes returns the newest changes, oldest first, and how many there have
// been in all.
func (l *Live) Changes() (rows []engine.Row, total int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	oldest := 0
	if len(l.changes) == l.capacity {
		oldest = int(l.count % int64(l.capacity))
	}
	return append(append(rows, l.changes[oldest:]...), l.changes[:oldest]...), l.count
}

// Rows returns the newest rows of the table, and how many it has in all.
func (l *Live) Rows() (rows []engine.Row, total int64) {
	if l.table == nil {
		return l.Changes()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for e := l.table.rows.Front(); e != nil; e = e.Next() {
		rows = append(rows, e.Value.(*foldedRow).row)
	}
	return rows, l.table.total
}

// Snapshot returns the newest limit rows of the table as it is now.
func (l *Live) Snapshot(limit int) *Table {
	state := "live"
	select {
	case <-l.done:
		if state = "finished"; l.err != nil {
			state = "stopped"
		}
	default:
	}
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

// foldedTable applies changes to the rows that it has room for. An update keeps
// its row's place.
type foldedTable struct {
	capacity int
	rows     list.List // of *foldedRow
	byText   map[string][]*list.Element
	total    int64 // rows, including those that there was no room for

	text    []byte
	applied int // changes since the rows were last detached
}

type foldedRow struct {
	row      engine.Row
	text     string
	detached bool
}

// detachEvery bounds the memory that kept rows share with rows long gone.
const detachEvery = 1 << 17

func (t *foldedTable) apply(changes []engine.Row) {
	var vacant *list.Element // left by the change before
	for _, row := range changes {
		if vacant != nil && row.Kind().Retracts() {
			t.rows.Remove(vacant)
		}
		if row.Kind().Retracts() {
			vacant, t.total = t.take(t.spell(row)), t.total-1
			continue
		}
		t.put(row, vacant)
		vacant, t.total = nil, t.total+1
	}
	if vacant != nil {
		t.rows.Remove(vacant)
	}
	if t.applied += len(changes); t.applied >= detachEvery {
		t.detach()
	}
}

func (t *foldedTable) spell(row engine.Row) []byte {
	t.text = t.text[:0]
	for i := range row.Len() {
		// The length keeps values apart that would run together; NULL has none.
		if start := len(t.text); !row.IsNull(i) {
			t.text = row.AppendText(t.text, i)
			t.text = strconv.AppendInt(append(t.text, 0), int64(len(t.text)-start), 10)
		}
		t.text = append(t.text, 0)
	}
	return t.text
}

// take forgets the oldest row with a text, and returns its place, or nil.
func (t *foldedTable) take(text []byte) *list.Element {
	equal := t.byText[string(text)]
	if len(equal) == 0 {
		return nil
	}
	if key := equal[0].Value.(*foldedRow).text; len(equal) == 1 {
		delete(t.byText, key)
	} else {
		t.byText[key] = equal[1:]
	}
	return equal[0]
}

func (t *foldedTable) put(row engine.Row, place *list.Element) {
	if place == nil && t.rows.Len() == t.capacity {
		place = t.take([]byte(t.rows.Front().Value.(*foldedRow).text))
		t.rows.MoveToBack(place)
	}
	if place == nil {
		place = t.rows.PushBack(&foldedRow{})
	}
	text := string(t.spell(row))
	*place.Value.(*foldedRow) = foldedRow{row: row, text: text}
	t.byText[text] = append(t.byText[text], place)
}

func (t *foldedTable) detach() {
	t.applied = 0
	for e := t.rows.Front(); e != nil; e = e.Next() {
		if kept := e.Value.(*foldedRow); !kept.detached {
			kept.row, kept.detached = kept.row.Clone(), true
		}
	}
}
