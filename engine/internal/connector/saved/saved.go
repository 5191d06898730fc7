// Package saved reads a table of state from a savepoint or checkpoint.
package saved

import (
	"errors"
	"fmt"
	"io"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
)

// Source is the rows of some parts, which have the same columns.
type Source struct {
	Snapshot *checkpoint.Snapshot
	Parts    []checkpoint.Part
	Columns  []types.Field
}

// Traits implements connector.Source.
func (Source) Traits() connector.SourceTraits { return connector.SourceTraits{} }

// Splits implements connector.Source.
func (s Source) Splits(scan connector.Scan) (splits []connector.Split, _ error) {
	for _, part := range s.Parts {
		splits = append(splits, split{s, part, scan.Columns})
	}
	return splits, nil
}

type split struct {
	Source
	part checkpoint.Part
	read []int
}

func (s split) Name() string { return fmt.Sprint(s.part.File, " at ", s.part.Offset) }

func (s split) Open(func()) (connector.Reader, error) {
	rows, err := s.Snapshot.Rows(s.part, nil)
	if err != nil {
		return nil, err
	}
	return reader{s, rows}, nil
}

type reader struct {
	split
	*checkpoint.Rows
}

func (r reader) Next() (connector.Chunk, error) {
	all := batch.New(types.TypesOf(r.Columns))
	if err := r.Rows.Next(all); errors.Is(err, io.EOF) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", r.Snapshot.Path, err)
	}
	return connector.ChunkOf(&batch.Batch{Columns: all.Pick(r.read, nil), Size: all.Size}), nil
}
