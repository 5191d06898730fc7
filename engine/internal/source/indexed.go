// Package source holds the sources of Go records: values, functions, channels,
// sockets and files. Each has one column, the record.
package source

import (
	"fmt"
	"io"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
)

// Indexed is records that can be had by their number.
type Indexed struct {
	Count int64
	At    func(i int64) any
	// Parallel cuts them into a run for each subtask.
	Parallel bool
}

// Traits implements connector.Source.
func (s Indexed) Traits() connector.SourceTraits { return connector.SourceTraits{Parallel: s.Parallel} }

// Splits implements connector.Source.
func (s Indexed) Splits(scan connector.Scan) (splits []connector.Split, _ error) {
	next := int64(0)
	for left := int64(scan.Parallelism); left > 0; left-- {
		length := (s.Count - next) / left
		splits, next = append(splits, run{at: s.At, next: next, end: next + length}), next+length
	}
	return splits, nil
}

// run has nothing to parse, so it is its own reader and only chunk.
type run struct {
	at        func(i int64) any
	next, end int64
	given     bool
}

func (r run) Name() string                          { return fmt.Sprint("the records from ", r.next) }
func (r run) Open(func()) (connector.Reader, error) { return &r, nil }
func (*run) Bytes() int64                           { return 0 }
func (*run) Close() error                           { return nil }

func (r *run) Next() (connector.Chunk, error) {
	if r.given {
		return nil, io.EOF
	}
	r.given = true
	return r, nil
}

func (r *run) Decode(b *batch.Batch, limit int, _ *account.Ledger) (more bool, _ error) {
	b.Reset(int(min(int64(limit), r.end-r.next)))
	for i := range b.Size {
		b.Columns[0].Records[i] = r.at(r.next)
		r.next++
	}
	return r.next < r.end, nil
}
