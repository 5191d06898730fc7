// Package source holds the sources of Go records: values, functions, channels,
// sockets and files. Each has one column, the record.
package source

import (
	"fmt"
	"io"
	"strconv"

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

// SplitsNamed implements connector.Recut.
func (s Indexed) SplitsNamed(names []string) (splits []connector.Split, _ error) {
	for _, name := range names {
		r := run{at: s.At}
		if _, err := fmt.Sscanf(name, runName, &r.next, &r.end); err != nil || r.end > s.Count {
			return nil, fmt.Errorf("the job was reading %s when it was saved, but now there are %d", name, s.Count)
		}
		if r.end > r.next {
			splits = append(splits, r)
		}
	}
	// What has been added since comes last.
	last := int64(0)
	for _, split := range splits {
		last = max(last, split.(run).end)
	}
	if last < s.Count {
		splits = append(splits, run{at: s.At, next: last, end: s.Count})
	}
	return splits, nil
}

const (
	runName = "the records from %d up to %d"
	// chunkRecords bounds how many a restored job has to pass over.
	chunkRecords = 16 * batch.DefaultRows
)

// run has nothing to parse, so it serves as split, reader and chunk.
type run struct {
	at        func(i int64) any
	next, end int64
	// start is that of the last chunk.
	start int64
}

func (r run) Name() string                          { return fmt.Sprintf(runName, r.next, r.end) }
func (r run) Open(func()) (connector.Reader, error) { return &r, nil }
func (r *run) Position() fmt.Stringer               { return connector.Position(fmt.Sprint(r.start)) }
func (*run) Bytes() int64                           { return 0 }
func (*run) Close() error                           { return nil }

func (r run) Resume(position string, _ func()) (_ connector.Reader, err error) {
	r.next, err = strconv.ParseInt(position, 10, 64)
	return &r, err
}

func (r *run) Next() (connector.Chunk, error) {
	if r.start = r.next; r.next == r.end {
		return nil, io.EOF
	}
	r.next += min(chunkRecords, r.end-r.next)
	return &run{at: r.at, next: r.start, end: r.next}, nil
}

func (r *run) Decode(b *batch.Batch, limit int, _ *account.Ledger) (more bool, _ error) {
	b.Reset(int(min(int64(limit), r.end-r.next)))
	for i := range b.Size {
		b.Columns[0].Records[i] = r.at(r.next)
		r.next++
	}
	return r.next < r.end, nil
}

// RowCount implements connector.Counter.
func (s Indexed) RowCount() int64 { return s.Count }
