package checkpoint

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/internal/diag"
)

const (
	checkpointPrefix = "chk-"
	savepointPrefix  = "savepoint-"
	hiddenPrefix     = ".writing-"
	// publishedName is an empty file, which appears in a snapshot once the output
	// that it had prepared is visible.
	publishedName = "published"
)

// ErrStorage is the cause of every failure to write or read a snapshot's files.
var ErrStorage = errors.New("the storage of checkpoints has failed")

func failure(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if detailed, ok := errors.AsType[*fs.PathError](err); ok {
		err = detailed.Err
	}
	failed := diag.Errorf(diag.Span{}, diag.IO, "%w", errors.Join(ErrStorage, err)).Hintf("make room or mend the folder's rights; earlier checkpoints are whole")
	failed.Message = fmt.Sprintf("cannot %s %s: %v", verb, path, err)
	return failed
}

// Snapshot is a checkpoint or savepoint that is whole.
type Snapshot struct {
	*Manifest
	Path string
	// Title is what errors call it, if not by its path.
	Title string
}

func (s *Snapshot) String() string { return cmp.Or(s.Title, s.Path) }

// IsSnapshot reports whether a path is meant as one snapshot, not as a folder of them.
func IsSnapshot(path string) bool {
	name := filepath.Base(path)
	_, err := os.Stat(filepath.Join(path, manifestName))
	return err == nil || len(entries(path, "rows-")) > 0 || strings.HasPrefix(name, checkpointPrefix) || strings.HasPrefix(name, savepointPrefix)
}

func newestSavepoint(folder string) string {
	if all := entries(folder, savepointPrefix); len(all) > 0 {
		return filepath.Join(folder, savepointPrefix+all[len(all)-1])
	}
	return ""
}

// Open reads a snapshot's manifest, and checks all of its files.
func Open(path string) (*Snapshot, error) {
	s := &Snapshot{Path: path}
	content, err := os.ReadFile(filepath.Join(path, manifestName))
	if _, missing := os.Stat(path); missing != nil {
		return nil, diag.Errorf(diag.Span{}, diag.IO, "there is no savepoint %s", path).Hintf("check the path")
	}
	if err != nil && !IsSnapshot(path) {
		fault := diag.Errorf(diag.Span{}, diag.Invalid, "%s is not a savepoint", path).Hintf("name a folder like savepoint-TIME or chk-N")
		if newest := newestSavepoint(path); newest != "" {
			fault = fault.Hintf("name one of those in it, such as %s", newest)
		}
		return nil, fault
	}
	if err == nil {
		s.Manifest, err = decodeManifest(content)
	}
	for i := 0; err == nil && i < len(s.Files); i++ {
		err = s.check(s.Files[i])
	}
	switch {
	case errors.Is(err, ErrNewer):
		return nil, Newer(path)
	case errors.Is(err, fs.ErrPermission):
		return nil, failure("read", path, err)
	case err != nil:
		return nil, diag.Errorf(diag.Span{}, diag.Data, "%s is damaged: %w", path, err).Hintf("restore from another")
	}
	return s, nil
}

func (s *Snapshot) check(want File) error {
	file, err := s.open(want.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := crc32.New(castagnoli)
	switch n, err := io.Copy(sum, file); {
	case err != nil:
		return err
	case n != want.Bytes:
		return fmt.Errorf("%s has %d bytes, not %d", want.Name, n, want.Bytes)
	case sum.Sum32() != want.Checksum:
		return fmt.Errorf("%s has been changed", want.Name)
	default:
		return nil
	}
}

func (s *Snapshot) open(name string) (*os.File, error) { return os.OpenInRoot(s.Path, name) }

// Rows reads the blocks of a part.
type Rows struct {
	file   *os.File
	in     *bufio.Reader
	left   int64
	blocks blockReader
	buf    []byte
}

// Rows starts reading a part. Values is nil if Go values are read as JSON.
func (s *Snapshot) Rows(part Part, values *govalue.Types) (*Rows, error) {
	file, err := s.open(part.File)
	if err != nil {
		return nil, failure("read", s.Path, err)
	}
	in := bufio.NewReader(io.NewSectionReader(file, part.Offset, part.Bytes))
	return &Rows{file: file, in: in, left: part.Bytes, blocks: blockReader{values: values}}, nil
}

// Next resets b to the next rows, or returns io.EOF.
func (r *Rows) Next(b *batch.Batch) error {
	var length int64
	if err := binary.Read(r.in, binary.LittleEndian, &length); err != nil {
		return err
	}
	if r.left -= 8 + length; r.left < 0 || length < 0 {
		return errMisfit
	}
	r.buf = batch.Resize(r.buf, int(length))
	if _, err := io.ReadFull(r.in, r.buf); err != nil {
		return err
	}
	r.blocks.Data = r.buf
	b.Reset(0)
	return r.blocks.block(b)
}

// Close ends the reading.
func (r *Rows) Close() error { return r.file.Close() }

// Bytes returns the size of the snapshot's rows.
func (s *Snapshot) Bytes() (bytes int64) {
	for _, f := range s.Files {
		bytes += f.Bytes
	}
	return bytes
}

// Published reports whether the output that the snapshot had prepared is known to be visible.
func (s *Snapshot) Published() bool {
	_, err := os.Stat(filepath.Join(s.Path, publishedName))
	return err == nil
}

// MarkPublished spares a restored job the search for output that may since have
// been moved away. Without the mark, that output is just published again.
func (s *Snapshot) MarkPublished() {
	_ = os.WriteFile(filepath.Join(s.Path, publishedName), nil, 0o666)
}

// NewSavepoint starts a savepoint in a folder.
func NewSavepoint(folder string, now time.Time) (*Draft, error) {
	name := savepointPrefix + strings.Replace(now.UTC().Format("20060102-150405.000000"), ".", "-", 1)
	return newDraft(filepath.Join(folder, name), true)
}

// CopyTo commits a draft as a copy of s.
func (s *Snapshot) CopyTo(d *Draft) (*Snapshot, error) {
	for _, f := range s.Files {
		if err := copyFile(filepath.Join(s.Path, f.Name), filepath.Join(d.hidden, f.Name)); err != nil {
			return nil, failure("write", d.final, err)
		}
	}
	return d.Commit(s.Manifest)
}

// copyFile makes no link, or damage to a checkpoint would reach the savepoint too.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}
