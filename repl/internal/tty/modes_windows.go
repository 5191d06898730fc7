package tty

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// modes switches a console between raw mode and the one that it was found in.
type modes struct {
	fd    int
	found *term.State
}

func takeModes(in, _ *os.File) (*modes, error) {
	found, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, fmt.Errorf("cannot set up the terminal: %w", err)
	}
	return &modes{fd: int(in.Fd()), found: found}, nil
}

// restore can fail only if the console is gone.
func (m *modes) restore() { _ = term.Restore(m.fd, m.found) }

func (m *modes) release() {}

func enableEscapes(out *os.File) bool {
	var mode uint32
	console := windows.Handle(out.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// watchWindow polls, since Windows has no signal for a change of size.
func (t *Terminal) watchWindow() {
	width, height := t.Size()
	for ticks := time.Tick(250 * time.Millisecond); t.ctx.Err() == nil; <-ticks {
		if w, h := t.Size(); w != width || h != height {
			width, height = w, h
			t.askRedraw()
		}
	}
}

// suspend does nothing, since Windows has no job control.
func (t *Terminal) suspend() {}
