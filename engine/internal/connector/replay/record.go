package replay

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
)

// Subject is a table that is to be recorded.
type Subject struct {
	Name, Schema string
	Columns      []types.Field
	Traits       connector.SourceTraits
	Splits       []connector.Split
	// Convert is like the chunk's Decode, but returns rows of Columns.
	Convert func(chunk connector.Chunk, limit int) (rows *batch.Batch, more bool, err error)
}

// Record writes a new file until the splits or ctx end, and returns the number of
// rows. A fault leaves the rows before it, or no file if there were none.
func Record(ctx context.Context, s Subject, path string) (rows int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, err
	}
	buffered := bufio.NewWriter(file)
	r := &recorder{out: json.NewEncoder(buffered), started: time.Now(), Subject: s}
	h := Header{
		Format: formatName, Version: version, Table: s.Name, Started: r.started.UTC(), Schema: s.Schema, Columns: describe(s.Columns), Changes: inserts,
	}
	if s.Traits.Upserts {
		h.Changes = upserts
	} else if s.Traits.Updating {
		h.Changes = changelog
	}
	for _, split := range s.Splits {
		h.Partitions = append(h.Partitions, split.Name())
	}
	r.out.SetEscapeHTML(false)
	if err = r.out.Encode(h); err == nil {
		err = r.follow(ctx, s.Splits)
	}
	if err = cmp.Or(err, buffered.Flush(), file.Close()); err != nil && r.count == 0 {
		_ = os.Remove(path)
	}
	return r.count, err
}

type recorder struct {
	Subject
	out     *json.Encoder
	started time.Time
	count   int64
}

func (r *recorder) follow(ctx context.Context, splits []connector.Split) error {
	woken := make(chan struct{}, 1)
	wake := func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
	readers, left := make([]connector.Reader, len(splits)), len(splits)
	for i, split := range splits {
		reader, err := split.Open(wake)
		if err != nil {
			return err
		}
		defer reader.Close()
		readers[i] = reader
	}
	for left > 0 {
		for i, reader := range readers {
			if reader == nil {
				continue
			}
			chunk, err := reader.Next()
			if chunk != nil && err == nil {
				wake()
				err = r.write(i, chunk)
			}
			if errors.Is(err, io.EOF) {
				readers[i], left = nil, left-1
				wake()
			} else if err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
				return err
			}
		}
		select {
		case <-woken:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break
		}
	}
	return nil
}

func (r *recorder) write(partition int, chunk connector.Chunk) (err error) {
	const rowsOnLine = 256
	at := time.Since(r.started).Microseconds()
	for more := true; more && err == nil; {
		var rows *batch.Batch
		rows, more, err = r.Convert(chunk, rowsOnLine)
		line := arrival{Partition: partition, Micros: at}
		for _, i := range rows.Rows() {
			if line.Rows = append(line.Rows, encodeRow(nil, rows.Columns, int(i))); len(rows.Kinds) > 0 {
				line.Kinds = append(line.Kinds, rows.Kind(i).String())
			}
		}
		if r.count += int64(len(line.Rows)); line.Rows != nil {
			err = cmp.Or(err, r.out.Encode(line))
		}
	}
	return err
}
