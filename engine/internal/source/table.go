package source

import (
	"errors"
	"reflect"
	"strings"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Lines is the format in which each line is a string.
func Lines(site diag.Span) Format {
	return Format{Record: reflect.TypeFor[string](), chunked: true, split: func(name string, scan connector.Scan) (connector.Split, error) {
		scan.Columns = []int{0}
		return newTableSplit(filesystem.Lines(name, site), scan, []types.Type{types.String}, func(rows *batch.Batch, records []any) (int32, error) {
			for _, i := range rows.Rows() {
				records[i] = rows.Columns[0].Strings[i]
			}
			return 0, nil
		})
	}}
}

// converter makes a record of each row. If it fails, it tells at which.
type converter func(rows *batch.Batch, records []any) (failedAt int32, err error)

// tableSplit makes records of the rows of a table that is one file.
type tableSplit struct {
	connector.Split
	columns []types.Type
	convert converter
}

func newTableSplit(table connector.Source, scan connector.Scan, columns []types.Type, convert converter) (connector.Split, error) {
	splits, err := table.Splits(scan)
	if err != nil {
		return nil, err
	}
	if len(splits) == 0 {
		return nil, errors.New("a file was emptied while it was read")
	}
	return tableSplit{splits[0], columns, convert}, nil
}

func (s tableSplit) Open(wake func()) (connector.Reader, error) {
	reader, err := s.Split.Open(wake)
	if err != nil {
		return nil, err
	}
	return tableReader{reader, s}, nil
}

type tableReader struct {
	connector.Reader
	split tableSplit
}

func (r tableReader) Next() (connector.Chunk, error) {
	chunk, err := r.Reader.Next()
	if chunk == nil || err != nil {
		return nil, err
	}
	return tableChunk{chunk, r.split, batch.New(r.split.columns)}, nil
}

type tableChunk struct {
	connector.Chunk
	split tableSplit
	rows  *batch.Batch
}

func (c tableChunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	more, err = c.Chunk.Decode(c.rows, limit, ledger)
	if fault, ok := errors.AsType[*diag.Error](err); ok && strings.Contains(fault.Hint, "read_csv") {
		fault.Hint = "mend the file, give the field another type, or parse it with ReadFile"
	}
	b.Reset(c.rows.Size)
	if at, misfit := c.split.convert(c.rows, b.Columns[0].Records); misfit != nil {
		b.Truncate(int(at))
		return false, diag.Errorf(diag.Span{}, diag.Data, "record %d of %s does not fit: %w", c.split.firstMisfit(), c.split.Name(), misfit)
	}
	return more, err
}

// firstMisfit reads the file again to number the record that failed, as chunks
// are decoded in any order and do not know how many records precede them.
func (s tableSplit) firstMisfit() (number int) {
	woken := make(chan struct{}, 1)
	reader, err := s.Split.Open(func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return 0
	}
	defer reader.Close()
	rows, records := batch.New(s.columns), make([]any, batch.DefaultRows)
	for chunk, err := reader.Next(); err == nil; chunk, err = reader.Next() {
		if chunk == nil {
			<-woken
		}
		for more := chunk != nil; more; number += rows.Size {
			more, _ = chunk.Decode(rows, len(records), &account.Ledger{})
			if at, misfit := s.convert(rows, records); misfit != nil {
				return number + int(at) + 1
			}
		}
	}
	return number
}
