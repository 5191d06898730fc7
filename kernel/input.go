package kernel

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runnel/runnel/kernel/internal/wire"
)

const (
	// endOfInput is what a console sends for Ctrl-D.
	endOfInput = "\x04"
	// A front end's channels connect one by one, so its first cell may come first.
	connectPause = 50 * time.Millisecond
	connectTries = 40
)

var errNoInput = errors.New("the front end takes no input now")

// input is the cells' standard input. It asks the user for a line at a time.
type input struct {
	server *server
	cell   atomic.Pointer[cellInput] // nil if no cell may read
}

// cellInput ends with its cell, so that nothing typed reaches a later one.
type cellInput struct {
	ctx     context.Context
	request request
	replies chan request

	mu     sync.Mutex // held for the whole of a Read
	unread strings.Reader
}

func newInput(s *server) *input { return &input{server: s} }

// open lets a cell read until ctx ends, and returns a function that stops it.
func (in *input) open(ctx context.Context, r request) func() {
	const unclaimedReplies = 16
	in.cell.Store(&cellInput{ctx: ctx, request: r, replies: make(chan request, unclaimedReplies)})
	return func() { in.cell.Store(nil) }
}

func (in *input) receive(r request) {
	if cell := in.cell.Load(); cell != nil && r.Header.Type == "input_reply" {
		select {
		case cell.replies <- r:
		default:
		}
	}
}

func (in *input) Read(p []byte) (int, error) {
	cell := in.cell.Load()
	if cell == nil {
		return 0, errNoInput
	}
	cell.mu.Lock()
	defer cell.mu.Unlock()
	if cell.unread.Len() == 0 && len(p) > 0 {
		line, err := in.askForLine(cell)
		if err != nil {
			return 0, err
		}
		if line == endOfInput {
			return 0, io.EOF
		}
		cell.unread.Reset(line + "\n")
	}
	return cell.unread.Read(p)
}

func (in *input) askForLine(cell *cellInput) (string, error) {
	id, err := in.ask(cell)
	if err != nil {
		return "", err
	}
	for {
		select {
		case reply := <-cell.replies:
			// Not every front end says which question it answers.
			if reply.Parent.ID != id && reply.Parent.Type == "input_request" {
				continue
			}
			var content struct{ Value string }
			err := reply.parse(&content)
			return content.Value, err
		case <-cell.ctx.Done():
			return "", cell.ctx.Err()
		}
	}
}

// ask sends the question to the front end that sent the cell.
func (in *input) ask(cell *cellInput) (id string, err error) {
	s, r := in.server, cell.request
	s.area.Flush()
	frames, id := s.codec.Encode(r.Route, "input_request", r.Message, nil, wire.Object{"prompt": "", "password": false})
	for range connectTries {
		if cell.ctx.Err() != nil {
			return "", cell.ctx.Err()
		}
		if s.stdin.SendTo(r.peer.Identity(), frames) {
			return id, nil
		}
		time.Sleep(connectPause)
	}
	return "", errNoInput
}
