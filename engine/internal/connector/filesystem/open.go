package filesystem

import (
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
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
	// likelyUTF8 is UTF-8, except for a file whose start cannot be.
	likelyUTF8 = "likely " + utf8Name
)

const (
	// magicBytes is enough to tell the kind of a file.
	magicBytes   = 16
	parquetMagic = "PAR1\x15"
	zipMagic     = "PK\x03\x04"
	// maxWindowBytes bounds the memory that unpacking zstd takes.
	maxWindowBytes = 256 << 20
)

// opening says how a file becomes text.
type opening struct {
	encoding string
	// sheet names a workbook's sheet. Without it the first is read.
	sheet string
	// until, unless it is 0, cuts the file short.
	until int64
	// anyLineEnd lets CR end the lines of a file that has no LF.
	anyLineEnd bool
}

// stream is the text of a file, unpacked and in UTF-8.
type stream struct {
	io.Reader
	io.Closer
	// taken counts the bytes that were read from the file.
	taken int64
	// paused is set for a pipe, and sheets for a workbook.
	paused func() bool
	sheets []string
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// openBytes returns a file as it is stored. Waiting for a pipe ends with ctx.
func (l location) openBytes(ctx context.Context, path string) (*stream, error) {
	s := &stream{}
	var in io.Reader
	if p := pipeAt(path); p != nil {
		r := &pipeReader{pipe: p, ctx: ctx}
		in, s.Closer, s.paused = r, io.NopCloser(r), r.isPaused
	} else {
		f, err := os.Open(path)
		if err != nil {
			return nil, l.failure("read", path, err)
		}
		in, s.Closer = f, f
	}
	s.Reader = readerFunc(func(p []byte) (int, error) {
		n, err := in.Read(p)
		s.taken += int64(n)
		return n, err
	})
	return s, nil
}

func (l location) open(ctx context.Context, path string, how opening) (*stream, error) {
	s, err := l.openBytes(ctx, path)
	if err != nil {
		return nil, err
	}
	if how.until > 0 {
		s.Reader = io.LimitReader(s.Reader, how.until)
	}
	start, packed, err := s.unpack()
	switch kind, remedy := foreignKind(start); {
	case err != nil:
		err = l.failure("read", path, err)
	case bytes.HasPrefix(start, []byte(zipMagic)) && !packed:
		s.Close()
		return l.openSheet(ctx, path, how.sheet)
	case kind != "":
		err = diag.Errorf(l.site, diag.Unsupported, "%s is %s", path, kind).Hintf("%s", remedy)
	case how.sheet != "":
		err = diag.Errorf(l.site, diag.Invalid, "%s is no workbook, so it has no sheet %q", path, how.sheet).Hintf("remove the option sheet")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	if how.encoding == likelyWindows || how.encoding == likelyUTF8 {
		how.encoding = s.guessEncoding(how.encoding)
	}
	if s.decode(start, how.encoding); how.anyLineEnd && s.paused == nil {
		s.mendLineEnds()
	}
	return s, nil
}

func (s *stream) guessEncoding(likely string) string {
	if s.paused != nil && likely == likelyUTF8 {
		return utf8Name // looking ahead would hold back a pipe's first lines
	}
	head, _ := s.peek(sampleBytes) // an error comes again when the file is read
	if evidence := utf8Evidence(head, len(head) < sampleBytes); evidence > 0 || evidence == 0 && likely == likelyUTF8 {
		return utf8Name
	}
	return windowsName
}

func (s *stream) mendLineEnds() {
	head, _ := s.peek(sampleBytes)
	if bytes.IndexByte(head, '\n') >= 0 || bytes.IndexByte(head[:max(len(head)-1, 0)], '\r') < 0 {
		return
	}
	text := s.Reader
	s.Reader = readerFunc(func(p []byte) (int, error) {
		n, err := text.Read(p)
		copy(p, bytes.ReplaceAll(p[:n], []byte{'\r'}, []byte{'\n'}))
		return n, err
	})
}

// peek returns the first bytes of the stream without consuming them.
func (s *stream) peek(n int64) ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(s.Reader, n))
	s.Reader = io.MultiReader(bytes.NewReader(start), s.Reader)
	return start, err
}

// packingOf names the compression that a file's first bytes announce, if any.
func packingOf(start []byte) string {
	switch text := string(start[:min(len(start), magicBytes)]); {
	case strings.HasPrefix(text, "\x1f\x8b"):
		return "gzip"
	case strings.HasPrefix(text, "BZh") && len(text) > 10 && text[4:10] == "1AY&SY":
		return "bzip2"
	case strings.HasPrefix(text, "\x28\xb5\x2f\xfd"), len(text) > 4 && text[0]>>4 == 5 && text[1:4] == "\x2a\x4d\x18":
		return "zstd"
	}
	return ""
}

// unpack undoes the file's compression, and returns the first bytes of the content.
func (s *stream) unpack() (start []byte, packed bool, err error) {
	if start, err = s.peek(magicBytes); err != nil {
		return nil, false, err
	}
	switch packingOf(start) {
	case "gzip":
		s.Reader, err = gzip.NewReader(s.Reader)
	case "bzip2":
		s.Reader = bzip2.NewReader(s.Reader)
	case "zstd":
		// With a concurrency of one it starts no goroutine, and needs no Close.
		s.Reader, err = zstd.NewReader(s.Reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	default:
		return start, false, nil
	}
	if err == nil {
		s.Reader = explainCuts(s.Reader)
		start, err = s.peek(magicBytes)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	return start, true, err
}

var errCutShort = errors.New("the compressed data is cut short")

func explainCuts(unpacked io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := unpacked.Read(p)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			err = errCutShort
		case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
			err = fmt.Errorf("it was compressed with a window beyond the limit of %d MB", maxWindowBytes>>20)
		}
		return n, err
	})
}

// foreignKind names a kind of file that cannot be read, by its first bytes.
func foreignKind(start []byte) (kind, remedy string) {
	for _, foreign := range [...]struct{ magic, kind, remedy string }{
		{parquetMagic, "a Parquet file, which cannot be read as text", "read it with FROM 'path', 'format' = 'parquet' or ReadParquet, and not compressed again"},
		{zipMagic, "a compressed workbook or zip archive, which is not supported", "unpack it"},
		{"\xd0\xcf\x11\xe0", "an xls workbook or one with a password, which is not supported", "save it as xlsx or CSV"},
		{"\xfd7zXZ\x00", "compressed with xz, which is not supported", "unpack it, or use gzip or zstd"},
		{"Obj\x01", "an Avro file, which is not supported", "export it as Parquet, CSV or JSON"},
		{"SQLite format 3\x00", "an SQLite database, which cannot be read as a file", "use the jdbc connector"},
		{"\xff\xfe\x00\x00", "UTF-32 text, which is not supported", "save it as UTF-8"},
		{"\x00\x00\xfe\xff", "UTF-32 text, which is not supported", "save it as UTF-8"},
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
