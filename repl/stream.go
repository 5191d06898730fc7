// Package repl is runnel in a terminal: the prompt, and the runner of scripts.
package repl

import (
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// Streams are the standard streams.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// stream is an output that jobs and cells may write to at once.
type stream struct {
	w     io.Writer
	turns *sync.Mutex
	// terminal is set if the output is one.
	terminal *os.File
	// err is that of the first write that failed. turns guards it.
	err error
}

func newStream(w io.Writer, turns *sync.Mutex) *stream {
	s := &stream{w: w, turns: turns}
	if file, ok := tty.Is(w); ok {
		s.terminal = file
	}
	return s
}

func (s *stream) Write(p []byte) (int, error) {
	s.turns.Lock()
	defer s.turns.Unlock()
	n, err := s.w.Write(p)
	if s.err == nil {
		s.err = err
	}
	return n, err
}

// firstError tells of lost output that nobody checked, such as fmt.Println's.
func (s *stream) firstError() error {
	s.turns.Lock()
	defer s.turns.Unlock()
	return s.err
}

// forData returns a writer for users' data, which a terminal must not obey.
func (s *stream) forData() io.Writer {
	if s.terminal == nil {
		return s
	}
	return render.SafeWriter(s)
}

func (s *stream) style() render.Style {
	if s.terminal == nil {
		return render.Style{}
	}
	width, _, _ := term.GetSize(int(s.terminal.Fd())) // 0 if unknown, which is no limit
	return render.Style{Width: width, Color: tty.TakesColor(s.terminal)}
}

// shareScreen makes output go round a progress bar, and returns the screen to
// draw that on. It returns nil if there can be none: without a terminal, or if
// results go through a pipe, to a program that may draw on the same terminal.
func shareScreen(stdout, stderr *stream) *tty.Screen {
	results, isFile := stdout.w.(*os.File)
	if !isFile || !tty.TakesEscapes(stderr.w) {
		return nil
	}
	resultsInfo, err := results.Stat()
	if err != nil || resultsInfo.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
		return nil
	}
	screen := tty.NewScreen(stderr.terminal)
	if info, err := stderr.terminal.Stat(); err == nil && os.SameFile(info, resultsInfo) {
		stdout.w = screen
	}
	stderr.w = screen
	return screen
}
