package jdbc

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// database is a place to connect to, and its dialect.
type database interface {
	// String names it in errors. It holds no secret.
	String() string
	connect(ctx context.Context, writable bool) (conn, error)
	// quoteTable spells the value of 'table-name' as SQL.
	quoteTable(name string) string
	// selected spells a column as it is read into the declared type.
	selected(c column) string
	// operand spells a column so that op, with a parameter that is followed by
	// cast, holds for at least the rows for which it holds in runnel.
	operand(c column, op string) (text, cast string, ok bool)
	placeholder(n int) string
	// bytes returns the value of a binary cell.
	bytes(cell []byte) ([]byte, bool)
}

// conn is a connection. Arguments are nil, bool, int64, float64, string or []byte.
type conn interface {
	// query lends row the text of each row's cells, with nil for NULL.
	query(ctx context.Context, sql string, args []any, row func(cells [][]byte) error) error
	// describe returns no columns if there is no such table.
	describe(ctx context.Context, table string) ([]column, error)
	// apply runs statements in one transaction.
	apply(ctx context.Context, statements []statement) error
	close()
}

// statement is SQL that is run once for each list of arguments.
type statement struct {
	sql  string
	runs [][]any
}

// column is a column as the database knows it.
type column struct {
	name, typeName string
	// natural is the type that holds its values. It is STRING for a type that
	// runnel lacks.
	natural types.Type
	// keyPlace is its place in the primary key, from 1, or 0.
	keyPlace int
	// sortsByBytes is set if its text can be compared as runnel does.
	sortsByBytes bool
	declared     types.Type
}

// The faults after which another try may succeed.
var (
	errLost = errors.New("no connection")
	// errUnsure is a connection that was lost while a transaction committed.
	errUnsure = errors.New("no answer to COMMIT")
	errLocked = errors.New("another connection has locked the file")
)

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// session is a connection that is made when it is needed, and again after a fault.
type session struct {
	*table
	writable bool
	conn     conn
	// columns has one for each declared column.
	columns []column
}

// try calls use with a connection. It waits for a lock as long as patience
// lasts, and connects again up to retries times.
func (s *session) try(ctx context.Context, retries int, use func() error) error {
	const firstPause, lockPause, longestPause = 250 * time.Millisecond, 20 * time.Millisecond, 5 * time.Second
	giveUp, backoff := time.Now().Add(s.patience), firstPause
	for {
		err, pause := s.once(ctx, use), lockPause
		switch {
		case err == nil || ctx.Err() != nil || time.Now().After(giveUp):
			return s.explain(ctx, err)
		case errors.Is(err, errLocked):
		case retries > 0 && (errors.Is(err, errLost) || errors.Is(err, errUnsure) && s.PrimaryKey != nil):
			retries, pause, backoff = retries-1, backoff, min(2*backoff, longestPause)
		default:
			return s.explain(ctx, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

func (s *session) once(ctx context.Context, use func() error) (err error) {
	if s.conn == nil {
		if s.conn, err = s.db.connect(ctx, s.writable); err != nil {
			s.conn = nil
			return err
		}
		err = s.matchColumns(ctx)
	}
	if err == nil {
		err = use()
	}
	if err != nil {
		s.close()
	}
	return err
}

func (s *session) matchColumns(ctx context.Context) error {
	actual, err := s.conn.describe(ctx, s.remote)
	if err != nil {
		return err
	}
	if len(actual) == 0 {
		return diag.Errorf(s.Span, diag.UnknownName, "%s has no table %q", s.db, s.remote).
			Hintf("check 'table-name' and its letter case; runnel creates no tables")
	}
	s.columns = nil
	for _, declared := range s.Columns {
		at := slices.IndexFunc(actual, func(c column) bool { return c.name == declared.Name })
		if at < 0 {
			at = slices.IndexFunc(actual, func(c column) bool { return strings.EqualFold(c.name, declared.Name) })
		}
		if at < 0 {
			var names []string
			for _, c := range actual {
				names = append(names, c.name)
			}
			return diag.Errorf(s.Span, diag.UnknownName, "table %q of %s has no column %q", s.remote, s.db, declared.Name).
				Hintf("its columns are %s", strings.Join(names, ", ")).Suggest(declared.Name, names)
		}
		actual[at].declared = declared.Type
		s.columns = append(s.columns, actual[at])
	}
	return nil
}

func (s *session) explain(ctx context.Context, err error) error {
	if _, isExplained := errors.AsType[*diag.Error](err); err == nil || isExplained {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	explained := diag.Errorf(s.Span, diag.IO, "table %q of %s: %w", s.remote, s.db, err)
	switch {
	case errors.Is(err, errLost):
		return explained.Hintf("check that the server runs, and the 'url'")
	case errors.Is(err, errUnsure):
		return explained.Hintf("the last rows may or may not have been written")
	case errors.Is(err, errLocked):
		return explained.Hintf("end its transaction, or give the file PRAGMA journal_mode = WAL")
	default:
		return explained
	}
}

func (s *session) close() {
	if s.conn != nil {
		s.conn.close()
	}
	s.conn = nil
}

// queryAll returns the cells of a small result. NULL is an empty text.
func queryAll(ctx context.Context, c conn, sql string, args ...any) (rows [][]string, _ error) {
	err := c.query(ctx, sql, args, func(cells [][]byte) error {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = string(cell)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// typeParameters takes the numbers out of a type such as numeric(10,2).
func typeParameters(typeName string) (bare string, numbers []int) {
	before, rest, _ := strings.Cut(typeName, "(")
	within, after, _ := strings.Cut(rest, ")")
	for part := range strings.SplitSeq(within, ",") {
		if n, err := strconv.Atoi(strings.TrimSpace(part)); err == nil {
			numbers = append(numbers, n)
		}
	}
	return strings.TrimSpace(before + after), numbers
}

// decimalType returns the DECIMAL with the given parameters, if there is one.
func decimalType(numbers []int) (types.Type, bool) {
	numbers = append(numbers, 0, 0)
	precision, scale := numbers[0], numbers[1]
	return types.Decimal(precision, scale), precision > 0 && precision <= types.MaxDecimalPrecision && scale >= 0 && scale <= precision
}
