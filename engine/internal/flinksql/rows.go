package flinksql

import (
	"cmp"
	"errors"
	"io"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
)

// rowReader reads some columns of files, in order and on the caller's goroutine.
type rowReader struct {
	splits []connector.Split
	reader connector.Reader
	chunk  connector.Chunk
	keep   *expr.Predicate
	// rows lists those of decoded that have yet to be taken.
	decoded, taken *batch.Batch
	rows           []int32
	err            error
}

// newRowReader returns a reader of the rows that meet a condition, if there is one.
func newRowReader(source connector.Source, columns []int, of []types.Type, condition *expr.Expr) *rowReader {
	r := &rowReader{decoded: batch.New(of), taken: batch.New(of), keep: expr.NewPredicate(cmp.Or(condition, expr.And()), clock.System{})}
	r.splits, r.err = source.Splits(connector.Scan{Columns: columns})
	return r
}

// take returns the next rows, which are fewer than count only at the end. They are
// valid until the next call.
func (r *rowReader) take(count int) (*batch.Batch, error) {
	for r.taken.Reset(0); r.taken.Size < count; {
		switch n := min(len(r.rows), count-r.taken.Size); {
		case n > 0:
			r.taken.Append(r.decoded, r.rows[:n])
			r.rows = r.rows[n:]
		case r.err == nil:
			r.err = r.advance()
		case errors.Is(r.err, io.EOF):
			return r.taken, nil
		default:
			return nil, r.err
		}
	}
	return r.taken, nil
}

func (r *rowReader) advance() (err error) {
	switch {
	case r.chunk != nil:
		more, err := r.chunk.Decode(r.decoded, batch.DefaultRows, new(account.Ledger))
		if !more {
			r.chunk = nil
		}
		rows, keepErr := r.keep.Select(r.decoded, r.decoded.Rows())
		r.rows = rows
		return cmp.Or(err, keepErr)
	case r.reader != nil:
		if r.chunk, err = r.reader.Next(); errors.Is(err, io.EOF) {
			r.close()
			return nil
		}
		return err
	case len(r.splits) == 0:
		return io.EOF
	default:
		r.reader, err = r.splits[0].Open(func() {})
		r.splits = r.splits[1:]
		return err
	}
}

func (r *rowReader) close() {
	if r.reader != nil {
		_ = r.reader.Close() // nothing was written
		r.reader, r.chunk = nil, nil
	}
}
