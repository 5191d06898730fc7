package format

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/runnel/runnel/internal/diag"
)

const (
	// BlockBytes is the usual size of a block: it stays in a core's cache
	// while its columns are converted.
	BlockBytes = 256 << 10
	// MaxRecordBytes bounds the memory that one record can take.
	MaxRecordBytes = 64 << 20
	// Slack is the spare capacity of a block's data, which lets a parser load
	// whole words at its end.
	Slack = 64

	firstBlockBytes = 16 << 10 // small, so that a preview is instant
	byteOrderMark   = "\xef\xbb\xbf"
)

// Block is a run of whole records, and its place in a file.
type Block struct {
	File string
	// Data has at least Slack bytes of spare capacity, all of which are its
	// holder's to overwrite.
	Data []byte
	// First and Last are set on the blocks that start and end the file.
	First, Last bool

	// lines counts the line ends before Data, and column the bytes between
	// the last of them and Data.
	lines, column int
	buffer        []byte
}

var idleBlocks = sync.Pool{New: func() any { return new(Block) }}

// Release gives the block's memory back for reuse.
func (b *Block) Release() {
	if cap(b.buffer) <= 4*BlockBytes {
		idleBlocks.Put(b)
	}
}

// Blocks cuts a stream of UTF-8 text into blocks.
type Blocks struct {
	in      io.Reader
	framing Framing
	// next holds the place of the next block, and the part of it that has
	// been read already.
	next          Block
	size, maxSize int
	// Paused, if set, reports whether reading on would wait for a slow writer.
	// A block then ends early, so that the records so far are not held back.
	Paused func() bool
}

// NewBlocks returns a reader of blocks that grow to about size bytes.
func NewBlocks(file string, in io.Reader, framing Framing, size int) *Blocks {
	return &Blocks{in: in, framing: framing, next: Block{File: file, First: true}, size: min(firstBlockBytes, size), maxSize: size}
}

// Next returns the next block, or io.EOF after the last.
func (r *Blocks) Next() (*Block, error) {
	if r.next.Last {
		return nil, io.EOF
	}
	b := idleBlocks.Get().(*Block)
	buffer := b.buffer[:0]
	buffer = append(buffer, r.next.Data...)
	for want := len(buffer) + r.size; ; want = min(max(want, 2*len(buffer)), MaxRecordBytes) {
		*b = r.next
		var err error
		if buffer, b.Last, err = r.fill(buffer, want); err != nil {
			return nil, diag.Errorf(diag.Span{}, diag.IO, "cannot read %s: %w", b.File, err)
		}
		b.buffer, b.Data = buffer, buffer
		length, err := r.frame(b)
		switch {
		case err != nil:
			return nil, err
		case length > 0 || b.Last:
			r.advance(b, length)
			return b, nil
		case len(buffer) >= MaxRecordBytes:
			return nil, b.Errorf(0, 1, "this record is longer than the limit of %d MB", MaxRecordBytes>>20).
				Hintf("look for a quote or bracket that is never closed")
		}
	}
}

// fill reads until buffer has want bytes, and reports whether the input ended.
func (r *Blocks) fill(buffer []byte, want int) (filled []byte, ended bool, err error) {
	if cap(buffer) < want+Slack {
		buffer = append(make([]byte, 0, want+want/8+Slack), buffer...)
	}
	for len(buffer) < want && err == nil {
		var n int
		n, err = r.in.Read(buffer[len(buffer):want])
		if buffer = buffer[:len(buffer)+n]; r.Paused != nil && err == nil && r.Paused() {
			break
		}
	}
	if errors.Is(err, io.EOF) {
		return buffer, true, nil
	}
	return buffer, false, err
}

// frame drops the file's preamble from b, and measures the whole records in the rest.
func (r *Blocks) frame(b *Block) (int, error) {
	if b.First {
		b.Data = bytes.TrimPrefix(b.Data, []byte(byteOrderMark))
		n, err := r.framing.Preamble(b)
		if n == NeedMore || err != nil {
			return 0, err
		}
		b.pass(b.Data[:n])
		b.Data = b.Data[n:]
	}
	if b.Last {
		return len(b.Data), nil
	}
	return r.framing.Cut(b), nil
}

// advance ends b after length bytes, and keeps the rest for the next block.
func (r *Blocks) advance(b *Block, length int) {
	rest := b.Data[length:]
	b.Data = b.Data[:length]
	r.next = Block{File: b.File, Data: append(r.next.Data[:0], rest...), Last: b.Last, lines: b.lines, column: b.column}
	r.next.pass(b.Data)
	r.size = min(2*r.size, r.maxSize)
}

// pass moves the block's place beyond text.
func (b *Block) pass(text []byte) {
	for _, end := range []byte{'\n', '\r'} {
		if n := bytes.Count(text, []byte{end}); n > 0 {
			b.lines += n
			b.column = len(text) - bytes.LastIndexByte(text, end) - 1
			return
		}
	}
	b.column += len(text)
}
