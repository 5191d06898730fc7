package editor

import (
	"io"
	"math"
	"os"
	"runtime"

	"github.com/c-bata/go-prompt"
)

// loop runs the editor inside go-prompt, as its ConsoleParser and ConsoleWriter.
// go-prompt's own would leave the terminal raw, lose typed-ahead lines, break up
// long pastes and poll while idle. So it is told only that keys have come, by a
// private code whose binding applies them, and then how the cell ended.
type loop struct {
	// VT100Writer collects go-prompt's drawing, which is dropped for the editor's.
	prompt.VT100Writer
	editor *Editor
	prompt *prompt.Prompt // nil if go-prompt cannot run here

	// codes passes from Flush to Read, and is closed after the cell's last.
	codes chan string
	ended bool
}

const (
	keysCode  = "\x1b[runnel~"
	enterCode = "\n"
	leaveCode = "\x04"
)

func newLoop(e *Editor) *loop {
	l := &loop{editor: e}
	if hasControllingTerminal() {
		l.prompt = prompt.New(nil, func(prompt.Document) []prompt.Suggest { return nil },
			prompt.OptionParser(l), prompt.OptionWriter(l), prompt.OptionSwitchKeyBindMode(prompt.CommonKeyBind),
			prompt.OptionAddASCIICodeBind(prompt.ASCIICodeBind{ASCIICode: []byte(keysCode), Fn: l.applyKeys}))
	}
	return l
}

// hasControllingTerminal reports whether prompt.New would work: it opens
// /dev/tty whatever its options are, and panics if it cannot.
func hasControllingTerminal() bool {
	if runtime.GOOS == "windows" {
		return true
	}
	file, err := os.Open("/dev/tty")
	return err == nil && file.Close() == nil
}

// run edits one cell. It uses Input, since go-prompt's Run calls os.Exit.
func (l *loop) run() string {
	if l.prompt != nil {
		return l.prompt.Input()
	}
	for l.editor.outcome == editing {
		l.editor.await()
		l.editor.applyKeys()
	}
	return l.editor.text
}

func (l *loop) applyKeys(line *prompt.Buffer) {
	if l.editor.applyKeys(); l.editor.outcome == submitted {
		line.InsertText(l.editor.text, false, false)
	}
}

// Setup implements prompt.ConsoleParser. The terminal's modes are not its to set.
func (l *loop) Setup() error {
	l.codes, l.ended = make(chan string, 1), false
	return nil
}

// TearDown implements prompt.ConsoleParser.
func (l *loop) TearDown() error { return nil }

// GetWinSize implements prompt.ConsoleParser. go-prompt refuses to go on in a
// window that it finds too small.
func (l *loop) GetWinSize() *prompt.WinSize {
	return &prompt.WinSize{Row: math.MaxUint16, Col: math.MaxUint16}
}

// Read implements prompt.ConsoleParser. It has a goroutine of its own.
func (l *loop) Read() ([]byte, error) {
	code, ok := <-l.codes
	if !ok {
		return nil, io.EOF
	}
	return []byte(code), nil
}

// Flush implements prompt.ConsoleWriter. go-prompt calls it after each code, and
// it waits there for input, so that go-prompt does not poll.
func (l *loop) Flush() error {
	l.VT100Writer = prompt.VT100Writer{}
	switch {
	case l.ended:
	case l.editor.outcome == editing:
		l.editor.await()
		l.send(keysCode)
	case l.editor.outcome == submitted:
		l.end(enterCode)
	default:
		l.end(leaveCode)
	}
	return nil
}

// send lets Read pass a code on before it returns, since go-prompt sleeps for
// 10 ms if it finds none.
func (l *loop) send(code string) {
	l.codes <- code
	runtime.Gosched()
}

func (l *loop) end(code string) {
	l.send(code)
	close(l.codes)
	l.ended = true
}
