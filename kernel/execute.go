package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/kernel/internal/wire"
)

// A cell can fail before the rest of a "Run All" has arrived. So its reply
// waits until requests have paused for settleTime, at most maxSettles times.
const (
	settleTime = 50 * time.Millisecond
	maxSettles = 20
)

// execution is an execute_request that is being run.
type execution struct {
	request
	ctx    context.Context
	cancel context.CancelFunc
	// interruptedAt is the number of the newest request at the time of the
	// interrupt, or 0. The server's mu guards it.
	interruptedAt int64
	// left is set if the cell said "exit".
	left bool
}

type executeContent struct {
	Code            string            `json:"code"`
	Silent          bool              `json:"silent"`
	StoreHistory    bool              `json:"store_history"`
	UserExpressions map[string]string `json:"user_expressions"`
	AllowStdin      bool              `json:"allow_stdin"`
	StopOnError     bool              `json:"stop_on_error"`
}

func (s *server) executeInTurn(r request) {
	if r.number <= s.abortedUpTo {
		s.answer(r, func(request) (wire.Object, error) {
			return wire.Object{"status": "aborted", "execution_count": len(s.history)}, nil
		})
		return
	}
	// A front end may interrupt as soon as it hears that the kernel is busy.
	e := &execution{request: r}
	e.ctx, e.cancel = context.WithCancel(s.ctx)
	defer e.cancel()
	s.setRunning(e)
	defer s.setRunning(nil)
	s.answer(r, func(request) (wire.Object, error) { return s.execute(e) })
}

func (s *server) setRunning(e *execution) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = e
}

func (s *server) interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		s.running.interruptedAt = s.received.Load()
		s.running.cancel()
	}
}

func (s *server) execute(e *execution) (wire.Object, error) {
	content := executeContent{StoreHistory: true, AllowStdin: true, StopOnError: true}
	if err := e.parse(&content); err != nil {
		return nil, err
	}
	if content.AllowStdin {
		defer s.input.open(e.ctx, e.request)()
	}
	var err error
	if content.Silent {
		s.area.Silently(func() { err = s.run(e, s.unrecorded(content.Code)) })
	} else {
		err = s.runAloud(e, content)
	}
	reply := wire.Object{}
	if err == nil {
		reply["payload"], reply["user_expressions"] = e.payload(), s.evaluate(e, content.UserExpressions)
	} else {
		reply = failed(err)
	}
	reply["execution_count"] = len(s.history)
	return reply, nil
}

// payload asks a console to close after "exit". A notebook pays it no heed.
func (e *execution) payload() []wire.Object {
	if !e.left {
		return []wire.Object{}
	}
	return []wire.Object{{"source": "ask_exit", "keepkernel": false}}
}

// runAloud runs a cell whose outputs are shown.
func (s *server) runAloud(e *execution, content executeContent) error {
	cell := s.unrecorded(content.Code)
	if content.StoreHistory && strings.TrimSpace(content.Code) != "" {
		cell.Name, cell.Unrecorded = "", false
		s.history = append(s.history, content.Code)
	}
	cell.ID = cellID(e.Metadata)
	s.area.Open(e.Message, len(s.history))
	s.publish(e.Message, "execute_input", wire.Object{"code": content.Code, "execution_count": len(s.history)})
	err := s.run(e, cell)
	if s.area.Flush(); content.StopOnError {
		s.abortQueued(e, err)
	}
	if err != nil {
		s.area.Fail(err)
	}
	return err
}

func (s *server) unrecorded(code string) interp.Cell {
	return interp.Cell{Name: "input", Text: code, OnlySQL: s.onlySQL, Unrecorded: true}
}

// cellID returns the notebook's name for a cell, if it gave one.
func cellID(metadata json.RawMessage) string {
	var known struct {
		ID string `json:"cellId"`
	}
	if json.Unmarshal(metadata, &known) != nil {
		return ""
	}
	return known.ID
}

// run runs a cell up to its first error.
func (s *server) run(e *execution, cell interp.Cell) error {
	for err := range s.session.Run(e.ctx, cell) {
		if errors.Is(err, interp.ErrExit) {
			e.left = true
		} else if err != nil {
			return err
		}
	}
	return nil
}

// abortQueued aborts the cells that were sent without knowledge of an error or
// an interrupt. Stopping a live query is no error, but nobody who presses stop
// wants the next cell to start.
func (s *server) abortQueued(e *execution, err error) {
	s.mu.Lock()
	interruptedAt := e.interruptedAt
	s.mu.Unlock()
	if interruptedAt != 0 || err == nil {
		s.abortedUpTo = max(s.abortedUpTo, interruptedAt)
		return
	}
	for range maxSettles {
		before := s.received.Load()
		time.Sleep(settleTime)
		if s.abortedUpTo = s.received.Load(); s.abortedUpTo == before {
			return
		}
	}
}

func (s *server) evaluate(e *execution, expressions map[string]string) wire.Object {
	results := wire.Object{}
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		var err error
		data := s.area.Silently(func() { err = s.run(e, s.unrecorded(expressions[name])) })
		if results[name] = (wire.Object{"status": "ok", "data": data, "metadata": wire.Object{}}); err != nil {
			results[name] = failed(err)
		}
	}
	return results
}
