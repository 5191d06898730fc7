// Package spill keeps rows on disk for a step whose memory has run out.
package spill

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/disk"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// pageBytes is how much a run gathers before it writes.
const pageBytes = 32 << 10

// File holds the runs of one step in one subtask. It has no name, so no crash can leave it behind.
type File struct {
	// Folder is empty for that of the system's temporary files.
	Folder string
	Codec  *checkpoint.Codec

	file *os.File // nil until the first page
	size int64
}

// Bytes returns how much has been written.
func (f *File) Bytes() int64 { return f.size }

// Close gives the space back.
func (f *File) Close() {
	if f.file != nil {
		f.file.Close()
	}
}

// Failure explains a fault of the disk that rows are kept on.
func Failure(folder string, err error) error {
	if err == nil {
		return nil
	}
	if detailed, ok := errors.AsType[*fs.PathError](err); ok {
		err = detailed.Err
	}
	return diag.Errorf(diag.Span{}, diag.IO, "cannot keep rows in %s: %w", cmp.Or(folder, os.TempDir()), err).
		Hintf("make room there, or name another folder in 'io.tmp.dirs'")
}

// Run is a sequence of rows that is written, and then read.
type Run struct {
	file    *File
	columns []types.Type
	// A page is blocks, each after its length. The last is still in memory.
	pages []page
	last  []byte
}

type page struct{ offset, length int64 }

// NewRun returns an empty run.
func (f *File) NewRun(columns []types.Field) *Run {
	return &Run{file: f, columns: types.TypesOf(columns)}
}

// Write adds some rows of b.
func (r *Run) Write(b *batch.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	block, err := r.file.Codec.Encode(b.Columns, rows)
	if r.last = append(binary.AppendUvarint(r.last, uint64(len(block))), block...); err != nil || len(r.last) < pageBytes {
		return err
	}
	return r.flush()
}

// Seal frees the memory that writing takes.
func (r *Run) Seal() error {
	err := r.flush()
	r.last = nil
	return err
}

func (r *Run) flush() (err error) {
	f := r.file
	if len(r.last) == 0 {
		return nil
	}
	if f.file == nil {
		f.file, err = disk.NewNamelessFile(f.Folder)
	}
	if err == nil {
		_, err = f.file.WriteAt(r.last, f.size)
	}
	r.pages, f.size, r.last = append(r.pages, page{f.size, int64(len(r.last))}), f.size+int64(len(r.last)), r.last[:0]
	return Failure(f.Folder, err)
}

// Reader reads a sealed run from its start.
type Reader struct {
	run       *Run
	next      int
	buf, left []byte
	rows      *batch.Batch
}

// Reader returns one that is independent of any other.
func (r *Run) Reader() *Reader { return &Reader{run: r, rows: batch.New(r.columns)} }

// Next returns about so many rows, valid until the next call, or none at the end.
func (r *Reader) Next(rows int) (*batch.Batch, error) {
	f := r.run.file
	for r.rows.Reset(0); r.rows.Size < rows && (len(r.left) > 0 || r.next < len(r.run.pages)); {
		if len(r.left) == 0 {
			at := r.run.pages[r.next]
			r.buf = batch.Resize(r.buf, int(at.length))
			if _, err := f.file.ReadAt(r.buf, at.offset); err != nil {
				return nil, Failure(f.Folder, err)
			}
			r.left, r.next = r.buf, r.next+1
		}
		length, header := binary.Uvarint(r.left)
		if err := f.Codec.Decode(r.left[header:][:length], r.rows); err != nil {
			return nil, err
		}
		r.left = r.left[header+int(length):]
	}
	return r.rows, nil
}

// Each seals the run, and hands all of its rows to take, which borrows them.
func (r *Run) Each(rows int, take func(*batch.Batch) error) error {
	err := r.Seal()
	for reader := r.Reader(); err == nil; {
		var b *batch.Batch
		if b, err = reader.Next(rows); err != nil || b.Size == 0 {
			break
		}
		err = take(b)
	}
	return err
}
