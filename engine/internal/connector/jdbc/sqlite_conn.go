package jdbc

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// sqliteConn calls SQLite's own interface, because its driver for database/sql
// cannot interrupt a query once that has given a row.
type sqliteConn struct {
	tls *libc.TLS
	db  uintptr
}

const (
	pointerBytes = 8
	// copyValue is SQLITE_TRANSIENT, which has SQLite copy a bound value.
	copyValue = ^uintptr(0)
)

// setPageSize does what the driver does when it is imported.
var setPageSize = sync.OnceFunc(sqlite3.PatchIssue199)

func (f sqliteFile) connect(_ context.Context, writable bool) (conn, error) {
	if _, err := os.Stat(string(f)); err != nil {
		return nil, errors.Unwrap(err)
	}
	setPageSize()
	c, mode := &sqliteConn{tls: libc.NewTLS()}, int32(sqlite3.SQLITE_OPEN_READONLY)
	if writable {
		mode = sqlite3.SQLITE_OPEN_READWRITE
	}
	err := c.withText(string(f), func(path uintptr) int32 {
		return c.receive(&c.db, func(out uintptr) int32 {
			return sqlite3.Xsqlite3_open_v2(c.tls, path, out, mode|sqlite3.SQLITE_OPEN_NOMUTEX, 0)
		})
	})
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// close rolls back a transaction that is open.
func (c *sqliteConn) close() {
	sqlite3.Xsqlite3_close_v2(c.tls, c.db)
	c.tls.Close()
}

// withText lends a function of SQLite a copy of text.
func (c *sqliteConn) withText(text string, call func(uintptr) int32) error {
	copied, err := libc.CString(text)
	if err != nil {
		return err
	}
	defer libc.Xfree(c.tls, copied)
	return c.check(call(copied))
}

// receive calls a function of SQLite that gives a handle through a pointer.
func (c *sqliteConn) receive(handle *uintptr, call func(out uintptr) int32) int32 {
	out := c.tls.Alloc(pointerBytes)
	defer c.tls.Free(pointerBytes)
	code := call(out)
	*handle = libc.AtomicLoadPUintptr(out)
	return code
}

func (c *sqliteConn) check(code int32) error {
	switch code {
	case sqlite3.SQLITE_OK, sqlite3.SQLITE_DONE:
		return nil
	case sqlite3.SQLITE_BUSY:
		return errLocked
	default:
		return errors.New(libc.GoString(sqlite3.Xsqlite3_errmsg(c.tls, c.db)))
	}
}

// watch interrupts whatever runs once ctx has ended. It does so again and again,
// since SQLite forgets an interruption that comes between two statements.
func (c *sqliteConn) watch(ctx context.Context) (stop func()) {
	stopped, gone := make(chan struct{}), make(chan struct{})
	neverRuns := context.AfterFunc(ctx, func() {
		defer close(gone)
		tls := libc.NewTLS()
		defer tls.Close()
		for {
			sqlite3.Xsqlite3_interrupt(tls, c.db)
			select {
			case <-stopped:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	return func() {
		if close(stopped); !neverRuns() {
			<-gone
		}
	}
}

func (c *sqliteConn) query(ctx context.Context, sql string, args []any, row func([][]byte) error) error {
	defer c.watch(ctx)()
	return c.run(ctx, statement{sql, [][]any{args}}, row)
}

func (c *sqliteConn) apply(ctx context.Context, statements []statement) error {
	defer c.watch(ctx)()
	once := [][]any{nil}
	for _, s := range slices.Concat([]statement{{"BEGIN EXCLUSIVE", once}}, statements, []statement{{"COMMIT", once}}) {
		if err := c.run(ctx, s, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *sqliteConn) run(ctx context.Context, s statement, row func([][]byte) error) error {
	var prepared uintptr
	err := c.withText(s.sql, func(sql uintptr) int32 {
		return c.receive(&prepared, func(out uintptr) int32 { return sqlite3.Xsqlite3_prepare_v2(c.tls, c.db, sql, -1, out, 0) })
	})
	if err != nil {
		return err
	}
	defer sqlite3.Xsqlite3_finalize(c.tls, prepared)
	for _, args := range s.runs {
		sqlite3.Xsqlite3_reset(c.tls, prepared)
		for i, arg := range args {
			err = cmp.Or(err, c.bind(prepared, int32(i+1), arg))
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = c.step(prepared, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *sqliteConn) bind(prepared uintptr, n int32, arg any) error {
	switch arg := arg.(type) {
	case bool:
		return c.check(sqlite3.Xsqlite3_bind_int(c.tls, prepared, n, libc.Bool32(arg)))
	case int64:
		return c.check(sqlite3.Xsqlite3_bind_int64(c.tls, prepared, n, arg))
	case float64:
		if math.IsNaN(arg) { // which SQLite would turn into NULL
			return c.bind(prepared, n, "NaN")
		}
		return c.check(sqlite3.Xsqlite3_bind_double(c.tls, prepared, n, arg))
	case string:
		return c.withText(arg, func(p uintptr) int32 {
			return sqlite3.Xsqlite3_bind_text(c.tls, prepared, n, p, int32(len(arg)), copyValue)
		})
	case []byte:
		return c.withText(string(arg), func(p uintptr) int32 {
			return sqlite3.Xsqlite3_bind_blob(c.tls, prepared, n, p, int32(len(arg)), copyValue)
		})
	default:
		return c.check(sqlite3.Xsqlite3_bind_null(c.tls, prepared, n))
	}
}

func (c *sqliteConn) step(prepared uintptr, row func([][]byte) error) error {
	cells := make([][]byte, sqlite3.Xsqlite3_column_count(c.tls, prepared))
	var numbers []byte
	for {
		if code := sqlite3.Xsqlite3_step(c.tls, prepared); code != sqlite3.SQLITE_ROW {
			return c.check(code)
		}
		numbers = numbers[:0]
		for i := range int32(len(cells)) {
			cells[i], numbers = c.cell(prepared, i, numbers)
		}
		if err := row(cells); err != nil {
			return err
		}
	}
}

// cell spells a number at the end of buf, since SQLite's own text would round it.
func (c *sqliteConn) cell(prepared uintptr, i int32, buf []byte) (cell, grown []byte) {
	switch sqlite3.Xsqlite3_column_type(c.tls, prepared, i) {
	case sqlite3.SQLITE_NULL:
		return nil, buf
	case sqlite3.SQLITE_INTEGER:
		grown = strconv.AppendInt(buf, sqlite3.Xsqlite3_column_int64(c.tls, prepared, i), 10)
		return grown[len(buf):], grown
	case sqlite3.SQLITE_FLOAT:
		grown = appendText(buf, sqlite3.Xsqlite3_column_double(c.tls, prepared, i))
		return grown[len(buf):], grown
	case sqlite3.SQLITE_TEXT:
		return c.view(prepared, i, sqlite3.Xsqlite3_column_text(c.tls, prepared, i)), buf
	default:
		return c.view(prepared, i, sqlite3.Xsqlite3_column_blob(c.tls, prepared, i)), buf
	}
}

func (c *sqliteConn) view(prepared uintptr, i int32, start uintptr) []byte {
	if start == 0 {
		return []byte{}
	}
	if text := libc.GoBytes(start, int(sqlite3.Xsqlite3_column_bytes(c.tls, prepared, i))); text != nil {
		return text
	}
	return []byte{}
}
