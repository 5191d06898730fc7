package jdbc

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
)

type source struct{ *table }

func (source) Traits() connector.SourceTraits {
	return connector.SourceTraits{HeedsLimit: true, Unordered: true}
}

// SkipsBy is true of any column, since the database alone knows their types.
func (source) SkipsBy(int) bool { return true }

func (s source) Splits(scan connector.Scan) ([]connector.Split, error) {
	r := s.ranges
	if r.count == 0 {
		return []connector.Split{split{table: s.table, scan: scan}}, nil
	}
	var splits []connector.Split
	// Unsigned numbers hold the distance between any two bounds.
	stride := uint64(r.greatest-r.least) / uint64(r.count)
	for first := r.least; ; {
		last := first + int64(min(stride, uint64(r.greatest-first)))
		if splits = append(splits, split{s.table, scan, &[2]int64{first, last}}); last == r.greatest {
			return splits, nil
		}
		first = last + 1
	}
}

type split struct {
	*table
	scan connector.Scan
	// between holds the first and last value of a range, or is nil.
	between *[2]int64
}

func (s split) Name() string {
	if s.between == nil {
		return s.remote
	}
	return fmt.Sprintf("%s from %d to %d", s.remote, s.between[0], s.between[1])
}

func (s split) Open(wake func()) (connector.Reader, error) {
	ctx, cancel := context.WithCancel(s.scan.Job.Context)
	r := &reader{batches: make(chan *batch.Batch, 2), cancel: cancel}
	go func() {
		defer wake()
		defer close(r.batches)
		r.err = s.read(ctx, func(b *batch.Batch) error {
			select {
			case r.batches <- b:
				wake()
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	return r, nil
}

// read is never tried again once it has rows: there is no telling where to go on.
func (s split) read(ctx context.Context, send func(*batch.Batch) error) error {
	const firstRows = 128 // few, so that a preview is instant
	const mostBytes = 4 << 20
	rows := rowReader{session: &session{table: s.table}, read: s.scan.Columns}
	defer rows.close()
	return rows.try(ctx, 0, func() error {
		query := s.selection(rows.session)
		sql := query.sql(rows.read, s.scan.Limit)
		b, size, held := rows.newBatch(), min(firstRows, s.fetchSize), 0
		err := rows.conn.query(ctx, sql, query.args, func(cells [][]byte) error {
			for _, cell := range cells {
				held += len(cell)
			}
			if err := rows.add(b, cells); err != nil || b.Size < size && held < mostBytes {
				return err
			}
			full := b
			b, size, held = rows.newBatch(), s.fetchSize, 0
			return send(full)
		})
		if b.Size > 0 {
			err = cmp.Or(send(b), err)
		}
		return err
	})
}

func (s split) selection(connected *session) *selection {
	query := &selection{session: connected}
	if s.between != nil {
		operand, cast, ok := s.db.operand(connected.columns[s.ranges.column], ">=")
		if !ok {
			operand = "CAST(" + quote(connected.columns[s.ranges.column].name) + " AS bigint)"
		}
		query.where = []string{operand + " BETWEEN " + query.bind(s.between[0]) + cast + " AND " + query.bind(s.between[1]) + cast}
	}
	for _, condition := range s.scan.Conditions {
		query.narrow(condition)
	}
	return query
}

type reader struct {
	batches chan *batch.Batch
	err     error // set before batches is closed
	cancel  context.CancelFunc
}

func (r *reader) Next() (connector.Chunk, error) {
	select {
	case b, open := <-r.batches:
		if !open {
			return nil, cmp.Or(r.err, io.EOF)
		}
		return connector.ChunkOf(b), nil
	default:
		return nil, nil
	}
}

func (r *reader) Close() error {
	r.cancel()
	for range r.batches { // until the connection is closed
	}
	return nil
}
