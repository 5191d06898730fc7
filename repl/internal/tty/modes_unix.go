//go:build unix

package tty

import (
	"fmt"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

// modes switches a terminal between raw mode and the one that it was found in.
type modes struct {
	fd        int
	found     unix.Termios
	dismissal func()
}

func takeModes(in, out *os.File) (*modes, error) {
	m := &modes{fd: int(in.Fd())}
	found, err := unix.IoctlGetTermios(m.fd, getModes)
	if err == nil {
		m.found = *found
		err = m.makeRaw()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot set up the terminal: %w", err)
	}
	m.dismissal = watchForCrash(in, out)
	return m, nil
}

// makeRaw leaves output as it is, so that a newline from anywhere still returns
// the carriage.
func (m *modes) makeRaw() error {
	raw := m.found
	raw.Iflag &^= unix.ICRNL | unix.IXON
	raw.Lflag &^= unix.ECHO | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	return unix.IoctlSetTermios(m.fd, setModes, &raw)
}

// restore can fail only if the terminal is gone.
func (m *modes) restore() { _ = unix.IoctlSetTermios(m.fd, setModes, &m.found) }

func (m *modes) release() { m.dismissal() }

func enableEscapes(*os.File) bool { return true }

func (t *Terminal) watchWindow() {
	changes := make(chan os.Signal, 2)
	signal.Notify(changes, unix.SIGWINCH, unix.SIGCONT)
	defer signal.Stop(changes)
	for {
		select {
		case <-t.ctx.Done():
			return
		case change := <-changes:
			t.mu.Lock()
			if change == unix.SIGCONT && !t.closed {
				_ = t.modes.makeRaw() // the shell has had the terminal meanwhile
			}
			t.mu.Unlock()
			t.askRedraw()
		}
	}
}

// stopTimeout ends the wait for a stop that never comes: without a shell that
// could continue the program, the system ignores the signal.
const stopTimeout = 200 * time.Millisecond

// suspend hands the terminal to the shell, and takes it back when continued.
func (t *Terminal) suspend() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	frame := t.frame
	t.handBack()
	if unix.Kill(0, unix.SIGTSTP) == nil {
		select {
		case <-continued:
		case <-time.After(stopTimeout):
		}
	}
	_ = t.modes.makeRaw()
	if _ = t.send(pasteOn); t.full {
		_ = t.send(enterFullScreen)
	}
	_ = t.redraw(nil, frame)
	t.askRedraw()
}
