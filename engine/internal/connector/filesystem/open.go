package filesystem

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/runnel/runnel/internal/diag"
)

// The encodings. A file that starts as UTF-16 does is read as such in any of them.
const (
	utf8Name    = "utf-8"
	windowsName = "windows-1252"
	latin1Name  = "latin-1"
	utf16LEName = "utf-16le"
	utf16BEName = "utf-16be"
	// likelyWindows is Windows-1252, except for a file that starts as proper UTF-8.
	likelyWindows = "likely " + windowsName
)

// magicBytes is enough to tell the kind of a file.
const magicBytes = 16

// stream is the text of a file, unpacked and in UTF-8.
type stream struct {
	io.Reader
	file *os.File
	// taken counts the bytes that were read from the file.
	taken int64
}

func (s *stream) Close() error { return s.file.Close() }

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (l location) open(path, encoding string) (*stream, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, l.failure("read", path, err)
	}
	s := &stream{file: f}
	s.Reader = readerFunc(func(p []byte) (int, error) {
		n, err := f.Read(p)
		s.taken += int64(n)
		return n, err
	})
	start, err := s.unpack()
	if err != nil {
		f.Close()
		return nil, l.failure("read", path, err)
	}
	if kind, remedy := foreignKind(start); kind != "" {
		f.Close()
		return nil, diag.Errorf(l.site, diag.Unsupported, "%s is %s, which is not supported", path, kind).Hintf("%s", remedy)
	}
	if encoding == likelyWindows {
		encoding = windowsName
		head, _ := s.peek(sampleBytes) // an error comes again when the file is read
		if utf8Evidence(head, false) > 0 {
			encoding = utf8Name
		}
	}
	s.decode(start, encoding)
	return s, nil
}

// peek returns the first bytes of the stream without consuming them.
func (s *stream) peek(n int64) ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(s.Reader, n))
	s.Reader = io.MultiReader(bytes.NewReader(start), s.Reader)
	return start, err
}

// unpack undoes the compression that the file's first bytes announce, and returns
// the first bytes of the content.
func (s *stream) unpack() ([]byte, error) {
	start, err := s.peek(magicBytes)
	switch text := string(start); {
	case err != nil:
		return nil, err
	case strings.HasPrefix(text, "\x1f\x8b"):
		s.Reader, err = gzip.NewReader(s.Reader)
	case strings.HasPrefix(text, "BZh") && len(text) > 10 && text[4:10] == "1AY&SY":
		s.Reader = bzip2.NewReader(s.Reader)
	default:
		return start, nil
	}
	if err == nil {
		start, err = s.peek(magicBytes)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed data is cut short")
	}
	return start, err
}

// foreignKind names a kind of file that cannot be read, by its first bytes.
func foreignKind(start []byte) (kind, remedy string) {
	for _, foreign := range [...]struct{ magic, kind, remedy string }{
		{"PAR1\x15", "a Parquet file", "export it as CSV or JSON"},
		{"PK\x03\x04", "an xlsx workbook or a zip archive", "save the sheet as CSV, or unpack the archive"},
		{"\xd0\xcf\x11\xe0", "an xls workbook", "save the sheet as CSV"},
		{"\x28\xb5\x2f\xfd", "compressed with zstd", "unpack it, or use gzip"},
		{"\xfd7zXZ\x00", "compressed with xz", "unpack it, or use gzip"},
		{"Obj\x01", "an Avro file", "export it as CSV or JSON"},
		{"SQLite format 3\x00", "an SQLite database", "export the table as CSV"},
		{"\xff\xfe\x00\x00", "UTF-32 text", "save it as UTF-8"},
		{"\x00\x00\xfe\xff", "UTF-32 text", "save it as UTF-8"},
	} {
		if strings.HasPrefix(string(start), foreign.magic) {
			return foreign.kind, foreign.remedy
		}
	}
	return "", ""
}

func (s *stream) decode(start []byte, encoding string) {
	switch {
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")):
	case encoding == utf16LEName || startsAsUTF16(start, "\xff\xfe", 1):
		s.Reader = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(s.Reader)
	case encoding == utf16BEName || startsAsUTF16(start, "\xfe\xff", 0):
		s.Reader = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(s.Reader)
	case encoding == windowsName:
		s.Reader = charmap.Windows1252.NewDecoder().Reader(s.Reader)
	case encoding == latin1Name:
		s.Reader = charmap.ISO8859_1.NewDecoder().Reader(s.Reader)
	}
}

// startsAsUTF16 looks for a byte order mark, or for three letters whose high bytes are zero.
func startsAsUTF16(start []byte, mark string, high int) bool {
	if strings.HasPrefix(string(start), mark) {
		return true
	}
	for i := 0; i < 6; i += 2 {
		if len(start) < 6 || start[i+high] != 0 || start[i+1-high] == 0 {
			return false
		}
	}
	return true
}
