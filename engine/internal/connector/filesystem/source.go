package filesystem

import (
	"errors"
	"io"
	"sync"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

type source struct {
	location
	input      format.Input
	encoding   string
	blockBytes int
	partitions partitioning
	// metadata lists the columns that follow the table's own.
	metadata []types.Field
	// updating is set if the files hold changes.
	updating bool
	// err is a mistake in the path that its maker could not return.
	err error
}

func newSource(at location, input format.Input) *source {
	return &source{location: at, input: input, encoding: utf8Name, blockBytes: format.BlockBytes}
}

func (s *source) Traits() connector.SourceTraits {
	traits := connector.SourceTraits{Updating: s.updating}
	files, _ := s.files() // Splits reports the error
	for _, f := range files {
		traits.Bytes += f.size
	}
	return traits
}

func (s *source) Splits(scan connector.Scan) ([]connector.Split, error) {
	if s.err != nil {
		return nil, s.err
	}
	files, err := s.tableFiles()
	if err != nil {
		return nil, err
	}
	decoded := s.decodedColumns(scan.Columns)
	decoders := &sync.Pool{New: func() any { return s.input.NewDecoder(decoded) }}
	splits := make([]connector.Split, len(files))
	for i, f := range files {
		constants, err := s.constants(f, scan.Columns)
		if err != nil {
			return nil, err
		}
		splits[i] = &split{source: s, name: f.path, decoders: decoders, padding: constants}
	}
	if s.updating && len(splits) > 1 {
		return []connector.Split{sequence{s.path, splits}}, nil
	}
	return splits, nil
}

// split is one file.
type split struct {
	*source
	name     string
	decoders *sync.Pool
	// padding holds the columns that are the same in all of its rows, if any are.
	padding []*batch.Vector
}

func (s *split) Name() string { return s.name }

func (s *split) Open(func()) (connector.Reader, error) {
	text, err := s.open(s.name, s.encoding)
	if err != nil {
		return nil, err
	}
	return &reader{split: s, text: text, blocks: format.NewBlocks(s.name, text, s.input, s.blockBytes)}, nil
}

type reader struct {
	*split
	text   *stream
	blocks *format.Blocks
	// counted is the part of the file that earlier chunks stand for.
	counted int64
}

func (r *reader) Next() (connector.Chunk, error) {
	block, err := r.blocks.Next()
	if errors.Is(err, io.EOF) {
		return nil, err
	}
	if err != nil {
		return nil, diag.At(r.site, diag.IO, err)
	}
	c := &chunk{block: block, decoders: r.decoders, bytes: r.text.taken - r.counted}
	if r.counted = r.text.taken; r.padding != nil {
		return paddedChunk{c, r.padding}, nil
	}
	return c, nil
}

func (r *reader) Close() error { return r.text.Close() }

// chunk holds a block, and a decoder once it has started, until it is used up.
type chunk struct {
	block    *format.Block
	decoder  format.Decoder
	decoders *sync.Pool
	bytes    int64
}

func (c *chunk) Bytes() int64 { return c.bytes }

func (c *chunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	if c.block == nil {
		b.Reset(0)
		return false, nil
	}
	if c.decoder == nil {
		c.decoder = c.decoders.Get().(format.Decoder)
		c.decoder.Start(c.block)
	}
	if more, err = c.decoder.Decode(b, limit, ledger); !more {
		c.decoders.Put(c.decoder)
		c.block.Release()
		c.block, c.decoder = nil, nil
	}
	return more, err
}
