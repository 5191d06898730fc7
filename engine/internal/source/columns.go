package source

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Columns gives the fields of another source's records as columns, so that a
// table can declare a watermark on them.
type Columns struct {
	connector.Source
	Site      diag.Span
	Record    types.Type
	Extractor *gofn.Extractor
}

// Splits implements connector.Source.
func (c Columns) Splits(scan connector.Scan) ([]connector.Split, error) {
	wanted := wantedColumns{c, scan.Columns}
	if scan.Columns = []int{0}; !c.Traits().Parallel {
		scan.Parallelism = 1 // or each subtask would read all of it
	}
	splits, err := c.Source.Splits(scan)
	for i, split := range splits {
		splits[i] = columnSplit{split, wanted}
	}
	return splits, err
}

type wantedColumns struct {
	of      Columns
	indexes []int
}

type columnSplit struct {
	connector.Split
	wanted wantedColumns
}

func (s columnSplit) Open(wake func()) (connector.Reader, error) {
	records, err := s.Split.Open(wake)
	if err != nil {
		return nil, err
	}
	return columnReader{records, s.wanted}, nil
}

type columnReader struct {
	connector.Reader
	wanted wantedColumns
}

func (r columnReader) Next() (connector.Chunk, error) {
	records, err := r.Reader.Next()
	if records == nil {
		return nil, err
	}
	return columnChunk{records, r.wanted}, err
}

type columnChunk struct {
	connector.Chunk
	wanted wantedColumns
}

func (c columnChunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	source := c.wanted.of
	records := batch.New([]types.Type{source.Record})
	more, err = c.Chunk.Decode(records, limit, ledger)
	all := batch.New(types.TypesOf(source.Extractor.Columns))
	for k, column := range c.wanted.indexes {
		all.Columns[column] = b.Columns[k]
	}
	b.Reset(records.Size)
	all.Reset(records.Size)
	extract := source.Extractor.Open(nil)
	for i, record := range records.Columns[0].Records {
		if err := extract(record, all.Columns, i); err != nil {
			b.Truncate(i)
			return false, gofn.Failure(source.Site, source.Extractor.Step, gofn.Show(record), err)
		}
	}
	return more, err
}
