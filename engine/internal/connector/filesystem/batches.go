package filesystem

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/internal/diag"
)

// fileBatch is some rows, and the file that they are from.
type fileBatch struct {
	*batch.Batch
	file string
}

// batches reads columns in order, on the caller's goroutine. No batch is empty,
// and each is valid until the next.
func (s *source) batches(ctx context.Context, columns []int) iter.Seq2[fileBatch, error] {
	return func(yield func(fileBatch, error) bool) {
		splits, err := s.fileSplits(connector.Scan{Columns: columns})
		b := &batch.Batch{}
		for _, c := range columns {
			b.Columns = append(b.Columns, batch.NewVector(s.partitions.columns[c].Type))
		}
		for i := 0; i < len(splits) && err == nil; i++ {
			err = splits[i].each(ctx, b, func() bool { return yield(fileBatch{b, splits[i].name}, nil) })
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(fileBatch{}, diag.At(s.site, diag.IO, err))
		}
	}
}

var errEnough = errors.New("no more rows are wanted")

func (s *split) each(ctx context.Context, b *batch.Batch, visit func() bool) error {
	reader, err := s.openReader(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		chunk, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		for more := err == nil; more; {
			if more, err = chunk.Decode(b, batch.DefaultRows, new(account.Ledger)); err == nil && b.Size > 0 && !visit() {
				return errEnough
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
}
