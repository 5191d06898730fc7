package closure

import (
	"go/types"
	"io"
	"os"
	"reflect"
	"sync"
	"unsafe"

	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// console is the session's standard streams. In a cell, os.Stdout is still the
// process's file, but calling its methods or putting it in an interface such as
// io.Writer leads here.
type console struct {
	stdin, stdout, stderr *standardFile
}

func newConsole(options Options) *console {
	turn := new(sync.Mutex)
	return &console{
		stdin:  &standardFile{File: os.Stdin, reader: options.Stdin, turn: new(sync.Mutex)},
		stdout: &standardFile{File: os.Stdout, writer: options.Stdout, turn: turn},
		stderr: &standardFile{File: os.Stderr, writer: options.Stderr, turn: turn},
	}
}

// standardFile stands in for one of the process's standard files.
type standardFile struct {
	*os.File
	reader io.Reader
	writer io.Writer
	turn   *sync.Mutex
}

func (s *standardFile) Read(p []byte) (int, error) {
	if s.reader == nil {
		return 0, io.EOF
	}
	return s.reader.Read(p)
}

func (s *standardFile) Write(p []byte) (int, error) {
	if s.writer == nil {
		return len(p), nil
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.writer.Write(p)
}

func (s *standardFile) WriteString(text string) (int, error) { return s.Write([]byte(text)) }
func (s *standardFile) ReadFrom(r io.Reader) (int64, error) {
	return io.Copy(struct{ io.Writer }{s}, r)
}
func (s *standardFile) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, struct{ io.Reader }{s}) }
func (s *standardFile) Sync() error                        { return nil }
func (s *standardFile) Close() error                       { return nil }

// file is the methods of *os.File that a standardFile replaces.
type file interface {
	io.ReadWriteCloser
	io.StringWriter
	io.ReaderFrom
	io.WriterTo
	Sync() error
}

func (c *console) file(f *os.File) file {
	for _, s := range [...]*standardFile{c.stdout, c.stderr, c.stdin} {
		if s.File == f {
			return s
		}
	}
	return f
}

func isFile(rt reflect.Type) bool { return rt == reflect.TypeFor[*os.File]() }

// redirect puts an *os.File in an interface, or its stand-in if it has one.
func (c *compiler) redirect(v value, to types.Type) value {
	if c.Type(to).NumMethod() == 0 {
		return c.box(v, to)
	}
	console, x, iface := c.console, read[unsafe.Pointer](v), rtype.Of(c.Type(to))
	return c.computed(to, func(f *frame) rtype.Interface {
		i := rtype.Words(console.file((*os.File)(x(f))))
		return rtype.Interface{Table: iface.Table(i.Table), Data: i.Data}
	})
}
