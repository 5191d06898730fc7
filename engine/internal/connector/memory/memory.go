// Package memory is a source of rows that the program already holds.
package memory

import (
	"io"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
)

// Source reads a batch, which must have no selection and never change.
type Source struct{ Rows *batch.Batch }

// Traits implements connector.Source.
func (Source) Traits() connector.SourceTraits { return connector.SourceTraits{} }

// Splits implements connector.Source.
func (s Source) Splits(scan connector.Scan) ([]connector.Split, error) {
	return []connector.Split{split{&batch.Batch{Columns: s.Rows.Pick(scan.Columns, nil), Size: s.Rows.Size}}}, nil
}

type split struct{ rows *batch.Batch }

func (split) Name() string { return "the values" }

func (s split) Open(func()) (connector.Reader, error) { return &reader{rows: s.rows}, nil }

// reader has nothing to parse, so it is its own only chunk.
type reader struct {
	rows  *batch.Batch
	given bool
	next  int
}

func (r *reader) Next() (connector.Chunk, error) {
	if r.given {
		return nil, io.EOF
	}
	r.given = true
	return r, nil
}

func (r *reader) Decode(b *batch.Batch, limit int, _ *account.Ledger) (more bool, err error) {
	end := min(r.next+limit, r.rows.Size)
	b.Reset(0)
	b.Append(r.rows, batch.All(r.rows.Size)[r.next:end])
	r.next = end
	return end < r.rows.Size, nil
}

func (*reader) Bytes() int64 { return 0 }
func (*reader) Close() error { return nil }

// RowCount implements connector.Counter.
func (s Source) RowCount() int64 { return int64(s.Rows.Size) }
