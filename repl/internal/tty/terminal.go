// Package tty owns the terminal: its modes, its signals, the one reader of its
// keys, and output that goes round what is being typed.
package tty

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
)

const (
	pasteOn, pasteOff = "\x1b[?2004h", "\x1b[?2004l"
	enterFullScreen   = "\x1b[?1049h\x1b[?25l"
	leaveFullScreen   = "\x1b[?1049l\x1b[?25h"
)

const (
	// keyTimeout tells the Esc key from the start of another key's bytes.
	keyTimeout = 50 * time.Millisecond
	// pasteTimeout ends a paste whose closing mark was lost.
	pasteTimeout = 2 * time.Second
	// exitTimeout is how long the program gets to end after a signal to do so.
	exitTimeout = 2 * time.Second
)

// Terminal is a terminal in the program's charge.
type Terminal struct {
	*Screen
	Painter
	Keyboard *Keyboard
	// Dumb is set if the terminal takes no escape codes. It then stays in its own
	// line mode, and has no frames and no full screen.
	Dumb bool

	in      *os.File
	modes   *modes
	signals chan os.Signal
	resized chan struct{}
	ctx     context.Context
	end     context.CancelCauseFunc
	// fullScreen is held by a full-screen program, which gets all the keys.
	fullScreen sync.Mutex
}

// Is returns the file behind a stream, if that is a terminal.
func Is(stream any) (*os.File, bool) {
	file, ok := stream.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// TakesEscapes reports whether output is a terminal that obeys escape codes.
func TakesEscapes(output io.Writer) bool {
	file, ok := Is(output)
	return ok && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// TakesColor reports whether output can show colours, and the user wants them.
func TakesColor(output io.Writer) bool { return TakesEscapes(output) && os.Getenv("NO_COLOR") == "" }

// Open takes charge of a terminal until Close. It asks the terminal nothing.
func Open(in, out *os.File) (*Terminal, error) {
	t := &Terminal{
		Screen: NewScreen(out), Painter: Painter{Color: TakesColor(out)}, Keyboard: newKeyboard(), Dumb: !TakesEscapes(out),
		in: in, signals: make(chan os.Signal, 8), resized: make(chan struct{}, 1),
	}
	t.ctx, t.end = context.WithCancelCause(context.Background())
	signal.Notify(t.signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	if !t.Dumb {
		var err error
		if t.modes, err = takeModes(in, out); err != nil {
			signal.Stop(t.signals)
			return nil, err
		}
		_ = t.send(pasteOn)
		go t.watchWindow()
	}
	chunks := make(chan []byte)
	go t.read(chunks)
	go t.decode(chunks)
	go t.handleSignals()
	return t, nil
}

// Close leaves the terminal as Open found it.
func (t *Terminal) Close() {
	t.end(nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed && !t.Dumb {
		t.handBack()
		t.modes.release()
	}
	t.closed = true
	signal.Stop(t.signals)
}

// handBack undoes all modes. The screen must be locked.
func (t *Terminal) handBack() {
	if t.full {
		_ = t.send(leaveFullScreen)
	}
	_ = t.redraw(nil, Frame{})
	_ = t.send(pasteOff)
	t.modes.restore()
}

// Context ends when the terminal is lost, or a signal tells the program to end.
func (t *Terminal) Context() context.Context { return t.ctx }

// signalled is the cause of a context that a signal ended.
type signalled syscall.Signal

func (s signalled) Error() string { return syscall.Signal(s).String() }

func (s signalled) status() int { return 128 + int(s) }

// ExitStatus is 0, or by custom 128 and the signal that ended the context.
func (t *Terminal) ExitStatus() int {
	if s, ok := errors.AsType[signalled](context.Cause(t.ctx)); ok {
		return s.status()
	}
	return 0
}

// Resized yields a value when all must be drawn again.
func (t *Terminal) Resized() <-chan struct{} { return t.resized }

func (t *Terminal) askRedraw() {
	select {
	case t.resized <- struct{}{}:
	default:
	}
}

// FullScreen runs a program that draws the whole window and reads all the keys.
// Other output is shown after it.
func (t *Terminal) FullScreen(run func(output io.Writer) error) error {
	t.fullScreen.Lock()
	defer t.fullScreen.Unlock()
	t.setFull(true)
	err := run(fullWriter{t.Screen})
	t.setFull(false) // not deferred: after a panic, Close must still leave the full screen
	return err
}

func (t *Terminal) handleSignals() {
	for {
		select {
		case <-t.ctx.Done():
			return
		case received := <-t.signals:
			if number, ok := received.(syscall.Signal); ok && number != syscall.SIGINT {
				t.terminate(signalled(number))
			} else {
				t.Keyboard.push(Key{Name: "ctrl-c"})
			}
		}
	}
}

// terminate asks the program to end, and ends it if it is stuck.
func (t *Terminal) terminate(s signalled) {
	t.end(s)
	time.AfterFunc(exitTimeout, t.Close)
	time.AfterFunc(exitTimeout+exitTimeout/4, func() {
		if !t.Dumb {
			t.modes.restore() // Close may be waiting for a terminal that takes no output
		}
		os.Exit(s.status())
	})
}

func (t *Terminal) read(chunks chan<- []byte) {
	const endOfInput = 'D' - '@'
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.in.Read(buffer)
		chunk := append([]byte(nil), buffer[:n]...)
		if _, present := Is(t.in); errors.Is(err, io.EOF) && present {
			chunk = append(chunk, endOfInput) // the terminal's line mode has taken the key
		} else if err != nil {
			t.terminate(signalled(syscall.SIGHUP))
			return
		}
		select {
		case chunks <- chunk:
		case <-t.ctx.Done():
			return
		}
	}
}

func (t *Terminal) decode(chunks <-chan []byte) {
	var d decoder
	for {
		var timeout <-chan time.Time
		if d.inPaste() {
			timeout = time.After(pasteTimeout)
		} else if len(d.pending) > 0 {
			timeout = time.After(keyTimeout)
		}
		select {
		case chunk := <-chunks:
			t.dispatch(d.feed(chunk))
		case <-timeout:
			t.dispatch(d.flush())
		case <-t.ctx.Done():
			return
		}
	}
}

// dispatch does for two keys what a terminal in line mode would.
func (t *Terminal) dispatch(keys []Key) {
	for _, key := range keys {
		switch {
		case key.Name == "ctrl-z" && !t.Dumb:
			t.suspend()
		case key.Name == `ctrl-\`:
			t.terminate(signalled(syscall.SIGQUIT))
		default:
			t.Keyboard.push(key)
		}
	}
}
