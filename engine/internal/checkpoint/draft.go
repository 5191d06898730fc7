package checkpoint

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/disk"
	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/engine/internal/state"
)

// Draft is a snapshot that is being written. Its folder is hidden until Commit.
type Draft struct {
	hidden, final string
	// durable is false if nothing will read it after a crash.
	durable bool
}

func newDraft(path string, durable bool) (*Draft, error) {
	d := &Draft{hidden: filepath.Join(filepath.Dir(path), hiddenPrefix+filepath.Base(path)), final: path, durable: durable}
	return d, failure("create", d.final, os.MkdirAll(d.hidden, 0o777))
}

// Writer writes one subtask's file. That is made when it gets its first rows.
type Writer struct {
	draft  *Draft
	info   File
	file   *os.File
	out    *bufio.Writer
	blocks blockWriter
}

// Writer may be called from any goroutine, once for each name.
func (d *Draft) Writer(name string) *Writer { return &Writer{draft: d, info: File{Name: name}} }

// Write adds all rows of a table.
func (w *Writer) Write(table state.Table, values *govalue.Types) (Part, error) {
	part := Part{Table: table.Name, Columns: ColumnsOf(table.Columns), File: w.info.Name, Offset: w.info.Bytes}
	w.blocks.values = values
	err := table.Dump(func(b *batch.Batch) error {
		if b.Len() == 0 {
			return nil
		}
		part.Rows += int64(b.Len())
		if err := w.blocks.block(b); err != nil {
			return err
		}
		return cmp.Or(w.write(binary.LittleEndian.AppendUint64(nil, uint64(len(w.blocks.buf)))), w.write(w.blocks.buf))
	})
	part.Bytes = w.info.Bytes - part.Offset
	return part, err
}

func (w *Writer) write(data []byte) (err error) {
	if w.file == nil {
		if w.file, err = os.Create(filepath.Join(w.draft.hidden, w.info.Name)); err != nil {
			return failure("write", w.draft.final, err)
		}
		w.out = bufio.NewWriterSize(w.file, 64<<10)
	}
	w.info.Bytes, w.info.Checksum = w.info.Bytes+int64(len(data)), crc32.Update(w.info.Checksum, castagnoli, data)
	_, err = w.out.Write(data)
	return failure("write", w.draft.final, err)
}

// Close returns the file, if there is one. It leaves the wait for the disk to Commit.
func (w *Writer) Close() ([]File, error) {
	if w.file == nil {
		return nil, nil
	}
	return []File{w.info}, failure("write", w.draft.final, cmp.Or(w.out.Flush(), w.file.Close()))
}

// Commit makes the snapshot appear, whole and on the disk, or not at all.
func (d *Draft) Commit(m *Manifest) (*Snapshot, error) {
	content, err := m.encode()
	if err == nil {
		err = os.WriteFile(filepath.Join(d.hidden, manifestName), content, 0o666)
	}
	for _, name := range append(m.fileNames(), ".") {
		err = cmp.Or(err, d.sync(filepath.Join(d.hidden, name)))
	}
	if err == nil {
		err = os.Rename(d.hidden, d.final)
	}
	if err == nil {
		if err = d.sync(filepath.Dir(d.final)); err != nil {
			d.hidden = d.final
		}
	}
	if err != nil {
		d.Discard()
		return nil, failure("write", d.final, err)
	}
	return &Snapshot{Manifest: m, Path: d.final}, nil
}

func (m *Manifest) fileNames() []string {
	names := []string{manifestName}
	for _, f := range m.Files {
		names = append(names, f.Name)
	}
	return names
}

func (d *Draft) sync(path string) error {
	if !d.durable {
		return nil
	}
	return disk.Sync(path)
}

// Discard removes what has been written. It does nothing after a Commit.
func (d *Draft) Discard() {
	_ = os.RemoveAll(d.hidden) // the next run of the job tries again
}
