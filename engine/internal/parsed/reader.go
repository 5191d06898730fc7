package parsed

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
)

// Reading is some columns of a file that a job wants.
type Reading struct {
	Job     *task.Job
	Path    string
	Columns []int
	// Way is all else that decides the file's chunks and values. It is compared deeply.
	Way any
	// Open returns the file's own reader.
	Open func() (connector.Reader, error)
	// MaySkip is set if that may give a Skipped chunk.
	MaySkip bool
}

// Skipped is a chunk that may not need to be read at all, which beats any cache.
type Skipped interface{ IsSkipped() bool }

// Start returns a reader that takes what it can from the cache, and adds to it if the job may.
func (r Reading) Start() (connector.Reader, error) {
	columns, whole := r.claim()
	if whole != nil {
		return whole, nil
	}
	own, err := r.Open()
	if err != nil || columns == nil {
		return own, err
	}
	// What is open may be a file that has just taken the place of the known one.
	if info, err := os.Stat(r.Path); err != nil || !isUnchanged(columns[0].file.info, info) {
		return own, nil
	}
	return &mixedReader{Reader: own, job: r.Job, columns: columns}, nil
}

// claim returns the file's columns in the cache, or nil if that is not to be used;
// and a reader if it has all of their chunks.
func (r Reading) claim() (columns []*column, whole *keptReader) {
	if r.Job == nil || !r.Job.UsesParsed || !r.Job.KeepsParsed && Bytes() == 0 {
		return nil, nil
	}
	path, pathErr := filepath.Abs(r.Path)
	info, err := os.Stat(path)
	if errors.Join(pathErr, err) != nil || !info.Mode().IsRegular() || info.Size() == 0 { // the files of /proc have no size
		return nil, nil
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	hasRoom := shrink(r.Job.ParsedLimit, r.Job)
	f := find(path, info, r.Way)
	if f == nil && hasRoom && r.Job.KeepsParsed && isSettled(info) {
		f = add(path, info, r.Way)
	}
	if f == nil {
		return nil, nil
	}
	if columns = f.use(r.Columns, r.Job); !f.ended || r.MaySkip {
		return columns, nil
	}
	whole = &keptReader{}
	for n := range f.chunks {
		chunk := kept(columns, n)
		if chunk == nil {
			return columns, nil
		}
		whole.chunks = append(whole.chunks, chunk)
	}
	return columns, whole
}

// kept returns the n-th chunk of columns, which end with their file's rowsOnly, or nil.
func kept(columns []*column, n int) *keptChunk {
	f := columns[0].file
	if n >= len(f.chunks) || f.chunks[n].rows == unknownRows {
		return nil
	}
	chunk := &keptChunk{chunkSize: f.chunks[n]}
	for _, c := range columns[:len(columns)-1] {
		if !c.has(n) {
			return nil
		}
		chunk.columns = append(chunk.columns, c.chunks[n])
	}
	return chunk
}

func (c *column) has(chunk int) bool { return chunk < len(c.chunks) && c.chunks[chunk] != nil }

// keptReader does not touch the file.
type keptReader struct{ chunks []*keptChunk }

func (*keptReader) Close() error { return nil }

func (r *keptReader) Next() (connector.Chunk, error) {
	if len(r.chunks) == 0 {
		return nil, io.EOF
	}
	next := r.chunks[0]
	r.chunks = r.chunks[1:]
	return next, nil
}

type keptChunk struct {
	chunkSize
	// All of a column's parts but the last are full batches.
	columns [][]part
	given   int
}

func (c *keptChunk) Bytes() int64 { return c.bytes }

func (c *keptChunk) Decode(b *batch.Batch, limit int, _ *account.Ledger) (more bool, _ error) {
	at, from := c.given/batch.DefaultRows, c.given%batch.DefaultRows
	n := min(limit, c.rows-c.given, batch.DefaultRows-from)
	if b.Reset(0); n == 0 {
		return false, nil
	}
	for k, parts := range c.columns {
		parts[at].read(b.Columns[k], from, n)
	}
	b.Size, c.given = n, c.given+n
	return c.given < c.rows, nil
}

// mixedReader cuts the file, and decodes the chunks that the cache lacks.
type mixedReader struct {
	connector.Reader
	job     *task.Job
	columns []*column
	cut     int
}

func (r *mixedReader) Next() (connector.Chunk, error) {
	chunk, err := r.Reader.Next()
	cache.mu.Lock()
	defer cache.mu.Unlock()
	f, n := r.columns[0].file, r.cut
	if f.ended = f.ended || errors.Is(err, io.EOF); err != nil {
		return nil, err
	}
	if r.cut++; n == len(f.chunks) {
		f.chunks = append(f.chunks, chunkSize{chunk.Bytes(), unknownRows})
	}
	if skipped, ok := chunk.(Skipped); ok && skipped.IsSkipped() {
		return chunk, nil
	}
	if known := kept(r.columns, n); known != nil {
		return known, nil
	}
	if !r.job.KeepsParsed || slices.ContainsFunc(r.columns, (*column).isEvicted) || !shrink(r.job.ParsedLimit-chunk.Bytes(), r.job) {
		return chunk, nil
	}
	copied := &copiedChunk{Chunk: chunk, reader: r, number: n, parts: make([][]part, len(r.columns)-1)}
	for k := range copied.parts {
		if !r.columns[k].has(n) {
			copied.parts[k] = []part{}
		}
	}
	return copied, nil
}

// copiedChunk copies what it decodes.
type copiedChunk struct {
	connector.Chunk
	reader       *mixedReader // nil once the copy has been given up
	number, rows int
	// parts is nil for a column that the cache has.
	parts [][]part
	bytes int64
}

func (c *copiedChunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	if c.reader == nil {
		return c.Chunk.Decode(b, limit, ledger)
	}
	var remarks account.Ledger
	more, err = c.Chunk.Decode(b, limit, &remarks)
	drops := remarks.Drops()
	for _, drop := range drops {
		ledger.Drop(drop.Reason, int(drop.Rows), func(k int) string { return drop.Samples[k] })
	}
	// Only full batches are kept, so that a later job gets those that the file would give.
	isUsual := limit == batch.DefaultRows && (b.Size == limit || !more)
	if err != nil || len(drops) > 0 || !isUsual || c.bytes > c.reader.job.ParsedLimit {
		c.reader, c.parts = nil, nil
		return more, err
	}
	if c.copy(b); !more {
		c.keep()
		c.reader, c.parts = nil, nil
	}
	return more, nil
}

func (c *copiedChunk) copy(b *batch.Batch) {
	for k, parts := range c.parts {
		if parts != nil && b.Size > 0 {
			p := c.reader.columns[k].newPart(b.Columns[k])
			c.parts[k], c.bytes = append(parts, p), c.bytes+p.bytes
		}
	}
	c.rows += b.Size
}

func (c *copiedChunk) keep() {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	job, columns := c.reader.job, c.reader.columns
	if !shrink(job.ParsedLimit-c.bytes, job) || slices.ContainsFunc(columns, (*column).isEvicted) {
		return
	}
	columns[0].file.chunks[c.number].rows = c.rows
	for k, parts := range c.parts {
		if column := columns[k]; parts != nil && !column.has(c.number) {
			column.chunks = state.Extend(column.chunks, c.number+1)
			column.chunks[c.number] = parts
			for _, p := range parts {
				column.charge(p.bytes)
			}
		}
	}
}
