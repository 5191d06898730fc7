package filesystem

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/xlsx"
	"github.com/runnel/runnel/internal/diag"
)

// seekable is a file that is read at any offset, as Parquet and xlsx need.
type seekable struct {
	io.ReaderAt
	size int64
	file *os.File // nil for a pipe
}

func (l location) openSeekable(ctx context.Context, path string) (_ *seekable, err error) {
	s := &seekable{}
	if p := pipeAt(path); p != nil {
		s.ReaderAt = p
		s.size, err = p.whole(ctx)
	} else if s.file, err = os.Open(path); err == nil {
		s.ReaderAt = s.file
		s.size, err = s.file.Seek(0, io.SeekEnd)
	}
	if err != nil {
		s.Close()
		return nil, l.failure("read", path, err)
	}
	return s, nil
}

// ReadAt works after Close too, since a chunk may be decoded after its reader has ended.
func (s *seekable) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := s.ReaderAt.ReadAt(buf, offset)
	if !errors.Is(err, os.ErrClosed) {
		return n, err
	}
	again, err := os.Open(s.file.Name())
	if err != nil {
		return 0, err
	}
	defer again.Close()
	return again.ReadAt(buf, offset)
}

func (s *seekable) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// openSheet returns a workbook's sheet as CSV: the first, unless one is named.
func (l location) openSheet(ctx context.Context, path, name string) (*stream, error) {
	file, err := l.openSeekable(ctx, path)
	if err != nil {
		return nil, err
	}
	s := &stream{Closer: file}
	if s.Reader, s.sheets, err = l.sheetText(file, path, name); err != nil {
		file.Close()
		return nil, err
	}
	s.taken = file.size
	return s, nil
}

func (l location) sheetText(file *seekable, path, name string) (text io.Reader, sheets []string, err error) {
	book, err := xlsx.Open(file, file.size)
	if errors.Is(err, xlsx.ErrNoWorkbook) {
		return nil, nil, l.failure("read", path, err).Hintf("unpack it, or save the sheet as xlsx or CSV")
	} else if err != nil {
		return nil, nil, l.failure("read", path, err)
	}
	at := slices.IndexFunc(book.Sheets, func(sheet string) bool { return name == "" || strings.EqualFold(sheet, name) })
	if at < 0 {
		return nil, nil, diag.Errorf(l.site, diag.UnknownName, "%s has no sheet %q", path, name).
			Hintf("its sheets are %s", quoteAll(book.Sheets)).Suggest(name, book.Sheets)
	}
	if text, err = book.Text(book.Sheets[at]); err != nil {
		return nil, nil, l.failure("read", path, err)
	}
	return text, book.Sheets, nil
}

// quoteAll lists the first few of some names.
func quoteAll(names []string) string {
	const most = 8
	var list []string
	for _, name := range names[:min(len(names), most)] {
		list = append(list, format.Quote(name))
	}
	if len(names) > most {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}
