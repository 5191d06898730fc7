package tty

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Frame is rows that stay below all output until they are replaced: the text
// being edited, or a progress bar. Each must fit the screen's width.
type Frame struct {
	Rows []string
	// Row and Column place the cursor.
	Row, Column int
}

// Screen is a terminal's output. Any goroutine may write to it at any time: the
// text goes above the frame, or waits until a full-screen program has ended.
type Screen struct {
	file *os.File

	mu    sync.Mutex
	frame Frame // as it is on the screen; it has no rows if there is none
	// midLine is set if the last output that was shown did not end its line.
	midLine bool
	// held is output that waits for the end of its line, or of the full screen.
	held         []byte
	droppedLines int
	full, closed bool
}

const (
	// heldLimit bounds the output that waits behind a full-screen program.
	heldLimit = 1 << 20
	// heldLineLimit bounds an unfinished line that waits behind a frame.
	heldLineLimit = 4 << 10
)

// NewScreen returns the screen of a terminal.
func NewScreen(file *os.File) *Screen { return &Screen{file: file} }

// Size returns the columns and rows, or the customary ones if they are unknown.
func (s *Screen) Size() (width, height int) {
	width, height, err := term.GetSize(int(s.file.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}

// Write shows text, which must be safe for a terminal.
func (s *Screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.full && (s.droppedLines > 0 || len(s.held) > heldLimit):
		s.droppedLines += bytes.Count(text, []byte("\n"))
		return len(text), nil
	case s.full:
		s.held = append(s.held, text...)
		return len(text), nil
	case len(s.frame.Rows) == 0:
		return len(text), s.redraw(text, Frame{})
	}
	s.held = append(s.held, text...)
	end := bytes.LastIndexByte(s.held, '\n') + 1
	if len(s.held)-end > heldLineLimit {
		end = len(s.held)
	}
	if end == 0 {
		return len(text), nil
	}
	lines := s.held[:end]
	s.held = bytes.Clone(s.held[end:])
	return len(text), s.redraw(lines, s.frame)
}

// Print replaces the frame with text that stays, and starts on a line of its own.
func (s *Screen) Print(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	output := s.release()
	if len(output) == 0 && s.midLine || len(output) > 0 && output[len(output)-1] != '\n' {
		output = append(output, '\n')
	}
	_ = s.redraw(append(output, text...), Frame{}) // a lost terminal is noticed by its reader
}

// Draw replaces the frame. One with no rows clears it away.
func (s *Screen) Draw(frame Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.full:
	case len(frame.Rows) == 0:
		_ = s.redraw(s.release(), frame)
	default:
		_ = s.redraw(nil, frame)
	}
}

// Clear empties the window.
func (s *Screen) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frame, s.midLine = Frame{}, false
	_ = s.send("\x1b[H\x1b[2J")
}

// echoed notes that the terminal itself has shown a typed line.
func (s *Screen) echoed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.midLine = false
}

func (s *Screen) release() []byte {
	output := s.held
	if s.droppedLines > 0 {
		output = fmt.Appendf(output, "\n… and %d more lines of output, which were not kept\n", s.droppedLines)
	}
	s.held, s.droppedLines = nil, 0
	return output
}

// redraw erases the frame, and shows output and then a new frame. It is one
// write, so that nothing flickers.
func (s *Screen) redraw(output []byte, frame Frame) error {
	var text strings.Builder
	if len(s.frame.Rows) > 0 {
		text.WriteString("\r" + move(s.rowsAboveCursor(), 'A') + eraseDown)
	}
	if text.Write(output); len(output) > 0 {
		s.midLine = output[len(output)-1] != '\n'
	}
	if s.frame = frame; len(frame.Rows) > 0 {
		if s.midLine {
			text.WriteByte('\n')
		}
		s.midLine = false
		text.WriteString(strings.Join(frame.Rows, "\n"))
		text.WriteString("\r" + move(len(frame.Rows)-1-frame.Row, 'A') + move(frame.Column, 'C'))
	}
	return s.send(text.String())
}

// eraseDown starts from the second column, and then erases the line: erasing
// from the top left corner makes some terminals keep the frame as scrollback.
const eraseDown = "\x1b[C\x1b[J\r\x1b[K"

// rowsAboveCursor allows for the terminal having wrapped the frame's rows anew
// since the window became narrower.
func (s *Screen) rowsAboveCursor() int {
	width, _ := s.Size()
	rows := s.frame.Column / width
	for _, row := range s.frame.Rows[:s.frame.Row] {
		rows += 1 + max(Width(row)-1, 0)/width
	}
	return rows
}

func move(n int, direction rune) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", n, direction)
}

func (s *Screen) send(text string) error {
	if s.closed || text == "" {
		return nil
	}
	_, err := io.WriteString(s.file, text)
	return err
}

// setFull starts holding output back, or shows what was held.
func (s *Screen) setFull(full bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.full = full; !full {
		_ = s.send(pasteOn)
	}
	_ = s.redraw(s.release(), Frame{})
}

// fullWriter is the output of a full-screen program.
type fullWriter struct{ screen *Screen }

func (w fullWriter) Write(p []byte) (int, error) {
	w.screen.mu.Lock()
	defer w.screen.mu.Unlock()
	return len(p), w.screen.send(string(p))
}
