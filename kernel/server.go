package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/kernel/internal/output"
	"github.com/runnel/runnel/kernel/internal/socket"
	"github.com/runnel/runnel/kernel/internal/wire"
)

const (
	// queuedRequests is how many may wait before their senders have to.
	queuedRequests = 4096
	// stopTime is how long a shutdown waits for the cell and the jobs to end.
	stopTime = 2 * time.Second
)

// server answers front ends. One goroutine takes the shell channel's requests
// in turn, and only it uses the session and the history.
type server struct {
	ctx     context.Context
	stop    context.CancelFunc
	codec   *wire.Codec
	onlySQL bool
	log     *log.Logger
	dropped atomic.Int64

	iopub, stdin *socket.Socket
	area         *output.Area
	input        *input
	init         string
	configure    func(*engine.Config) error
	session      *interp.Session
	history      history

	queue    chan request
	received atomic.Int64 // the number of the newest shell request
	// abortedUpTo is the number of the last request that an error has aborted.
	abortedUpTo int64

	mu      sync.Mutex
	running *execution // nil between cells
}

func newServer(ctx context.Context, key string, onlySQL bool, logger *log.Logger) *server {
	s := &server{codec: wire.NewCodec(key), onlySQL: onlySQL, log: logger, queue: make(chan request, queuedRequests)}
	s.ctx, s.stop = context.WithCancel(ctx)
	s.area, s.input = output.NewArea(s.publish), newInput(s)
	return s
}

func (s *server) serve(p ports, interrupts <-chan os.Signal) (err error) {
	for _, channel := range s.openChannels(p) {
		defer channel.Close()
	}
	defer s.stop()
	s.session, err = interp.New(interp.Options{
		Display: s.area, Stdin: s.input, Init: s.init, Configure: s.configure, ShortValues: true,
		Stdout: s.area.Stream("stdout"), Stderr: s.area.Stream("stderr"), Printed: render.SafeWriter(s.area.Stream("stdout")),
	})
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer s.area.Flush()
		defer s.session.Close()
		s.work()
	}()
	for s.ctx.Err() == nil {
		select {
		case <-interrupts:
			s.interrupt()
		case <-s.ctx.Done():
		}
	}
	select {
	case <-ended:
	case <-time.After(stopTime):
	}
	return nil
}

func (s *server) enqueue(r request) {
	r.number = s.received.Add(1)
	select {
	case s.queue <- r:
	case <-s.ctx.Done():
	}
}

func (s *server) work() {
	for s.ctx.Err() == nil {
		select {
		case r := <-s.queue:
			s.shell(r)
		case <-s.ctx.Done():
		}
	}
}

// handler returns the content of a reply. Its status is "ok" unless it says so.
type handler func(request) (wire.Object, error)

func (s *server) shell(r request) {
	switch r.Header.Type {
	case "execute_request":
		s.executeInTurn(r)
	case "complete_request":
		s.answer(r, s.complete)
	case "inspect_request":
		s.answer(r, s.inspect)
	case "is_complete_request":
		s.answer(r, s.isComplete)
	case "history_request":
		s.answer(r, s.history.answer)
	case "comm_info_request":
		s.answer(r, func(request) (wire.Object, error) { return wire.Object{"comms": wire.Object{}}, nil })
	case "comm_open":
		s.answer(r, s.refuseComm)
	default: // older front ends send the control channel's requests here
		s.control(r)
	}
}

// control answers at once, even while a cell runs.
func (s *server) control(r request) {
	switch r.Header.Type {
	case "kernel_info_request":
		s.answer(r, s.info)
	case "interrupt_request":
		s.answer(r, func(request) (wire.Object, error) {
			s.interrupt()
			return wire.Object{}, nil
		})
	case "shutdown_request":
		s.answer(r, s.confirmShutdown)
		s.stop()
	default:
		s.answer(r, func(request) (wire.Object, error) {
			return nil, fmt.Errorf("the kernel takes no %q on this channel", r.Header.Type)
		})
	}
}

// answer handles a request between the two statuses that front ends wait for.
func (s *server) answer(r request, handle handler) {
	s.publish(r.Message, "status", wire.Object{"execution_state": "busy"})
	content, err := handleSafely(r, handle)
	if err != nil {
		content = failed(err)
	} else if content["status"] == nil {
		content["status"] = "ok"
	}
	if strings.HasSuffix(r.Header.Type, "_request") {
		s.reply(r, content)
	}
	s.publish(r.Message, "status", wire.Object{"execution_state": "idle"})
}

// handleSafely keeps a bug in completion, say, from costing a user the session.
func handleSafely(r request, handle handler) (content wire.Object, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = diag.Bug(value)
		}
	}()
	return handle(r)
}

func failed(err error) wire.Object {
	content := output.Failure(err)
	content["status"] = "error"
	return content
}

// parse reads the request's content into a struct that holds the defaults.
func (r request) parse(content any) error {
	if err := json.Unmarshal(r.Content, content); err != nil {
		return fmt.Errorf("malformed %s: %w", r.Header.Type, err)
	}
	return nil
}

// confirmShutdown serves a restart too, for which Jupyter starts a new process.
func (s *server) confirmShutdown(r request) (wire.Object, error) {
	var content struct{ Restart bool }
	if err := r.parse(&content); err != nil {
		return nil, err
	}
	reply := wire.Object{"status": "ok", "restart": content.Restart}
	s.publish(r.Message, "shutdown_reply", reply)
	return reply, nil
}

// refuseComm closes a widget's channel at once, since none has a target here.
func (s *server) refuseComm(r request) (wire.Object, error) {
	var content struct {
		ID string `json:"comm_id"`
	}
	if err := r.parse(&content); err != nil {
		return nil, err
	}
	s.publish(r.Message, "comm_close", wire.Object{"comm_id": content.ID, "data": wire.Object{}})
	return wire.Object{}, nil
}
