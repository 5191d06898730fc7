package repl

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/runnel/runnel/repl/internal/tty"
)

// cellInput is the standard input of cells: the lines that are typed while one
// runs. Between cells it is at its end, since the keys are then the prompt's.
type cellInput struct {
	terminal *tty.Terminal
	cell     atomic.Pointer[context.Context]

	mu     sync.Mutex
	unread string
}

func newCellInput(terminal *tty.Terminal) *cellInput { return &cellInput{terminal: terminal} }

func (in *cellInput) openUntil(ctx context.Context) { in.cell.Store(&ctx) }

func (in *cellInput) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if cell := in.cell.Load(); in.unread == "" && cell != nil {
		in.unread, _ = in.terminal.ReadLine(*cell) // every error ends the input
	}
	if in.unread == "" {
		return 0, io.EOF
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}
