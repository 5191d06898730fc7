package filesystem

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/parsed"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

type source struct {
	location
	// Files are either text for input, or Parquet.
	input   format.Input
	parquet *parquetTable
	opening
	blockBytes int
	partitions partitioning
	// metadata lists the columns that follow the table's own.
	metadata []types.Field
	// updating is set if the files hold changes.
	updating bool
	// origin is nil unless the table was guessed.
	origin *origin
	// err is a mistake in the path that its maker could not return.
	err error
}

func newSource(at location, input format.Input) *source {
	return &source{location: at, input: input, opening: opening{encoding: utf8Name}, blockBytes: format.BlockBytes}
}

func (s *source) Traits() connector.SourceTraits {
	traits := connector.SourceTraits{Updating: s.updating}
	files, _ := s.files() // Splits reports the error
	for _, f := range files {
		traits.Bytes += max(f.size, 0)
	}
	return traits
}

// SkipsBy implements connector.Skipper.
func (s *source) SkipsBy(column int) bool {
	return s.parquet != nil || !slices.Contains(s.partitions.held, column) && s.hasConstants()
}

func (s *source) Splits(scan connector.Scan) ([]connector.Split, error) { return s.splits(scan, nil) }

// splits passes each chunk through adapt, unless that is nil.
func (s *source) splits(scan connector.Scan, adapt func(connector.Chunk) connector.Chunk) ([]connector.Split, error) {
	files, err := s.fileSplits(scan)
	splits := make([]connector.Split, len(files))
	for i, f := range files {
		f.adapt, splits[i] = adapt, f
	}
	if s.updating && len(splits) > 1 {
		return []connector.Split{sequence{s.path, splits}}, nil
	}
	return splits, err
}

// fileSplits leaves out the files whose folders or metadata fail a condition.
func (s *source) fileSplits(scan connector.Scan) (splits []*split, err error) {
	if s.err != nil {
		return nil, s.err
	}
	files, err := s.tableFiles()
	if err != nil {
		return nil, err
	}
	shared := split{source: s, job: scan.Job, decoded: s.decodedColumns(scan.Columns), conditions: s.heldConditions(scan.Conditions)}
	shared.decoders = &sync.Pool{New: func() any { return s.input.NewDecoder(shared.decoded) }}
	for _, f := range files {
		if f.size == 0 && (s.parquet != nil || s.partitions.guessed) {
			continue
		}
		next := shared
		if next.padding, err = s.constants(f, scan.Columns); err != nil {
			return nil, err
		}
		if next.Path, next.name, next.size = Path(f.path), f.path, f.size; s.mayPass(f, scan.Conditions) {
			splits = append(splits, &next)
		}
	}
	return splits, nil
}

// split is one file.
type split struct {
	*source
	Path
	job  *task.Job // nil unless a job reads it
	name string
	size int64
	// decoded and conditions count among the columns that files hold.
	decoded    []int
	conditions []connector.Condition
	decoders   *sync.Pool
	// padding holds the columns that are the same in all of its rows, if any are.
	padding []*batch.Vector
	adapt   func(connector.Chunk) connector.Chunk
}

func (s *split) Name() string { return s.name }

func (s *split) Open(wake func()) (connector.Reader, error) {
	if s.size == unknownSize {
		return inBackground(s.openReader, wake), nil
	}
	return s.openReader(context.Background())
}

func (s *split) openReader(ctx context.Context) (connector.Reader, error) {
	reading := parsed.Reading{Job: s.job, Path: s.name, Columns: s.decoded, Way: s.way(), MaySkip: s.parquet != nil && len(s.conditions) > 0}
	if reading.Open = func() (connector.Reader, error) { return s.openBlocks(ctx) }; s.parquet != nil {
		reading.Open = func() (connector.Reader, error) { return s.openGroups(ctx) }
	}
	if s.updating { // the kinds of changes are not kept
		reading.Job = nil
	}
	r, err := reading.Start()
	if err != nil {
		return nil, err
	}
	return paddedReader{r, s}, nil
}

// way holds all that decides what a file's chunks hold, beside the file itself.
func (s *split) way() []any {
	text, ok := s.input.(interface{ Respells(columns []int) bool })
	return []any{s.input, s.parquet, s.opening, s.blockBytes, ok && text.Respells(s.decoded)}
}

func (s *split) openBlocks(ctx context.Context) (*reader, error) {
	text, err := s.open(ctx, s.name, s.opening)
	if err != nil {
		return nil, err
	}
	r := &reader{split: s, text: text, blocks: format.NewBlocks(s.name, text, s.input, s.blockBytes)}
	r.blocks.Paused = text.paused
	return r, nil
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
	r.counted = r.text.taken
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
