package source

import (
	"context"
	"errors"
	"io"
	"math"
	"reflect"
	"sync"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

// KeptRecords is how many of the records that previews took are kept for later.
const KeptRecords = 100_000

// Once is a source that gives each record only once, such as a channel. It keeps
// a log, so that every job that reads it gets every record, starting with the
// first that no Execute has had.
type Once struct {
	step string
	site diag.Span
	// take waits for the next record, and gives io.EOF after the last.
	take func(context.Context) (any, error)
	// rest, if set, is called when an Execute has ended and nobody is reading.
	rest func()

	mu      sync.Mutex
	changed sync.Cond
	log     []any
	// Records are numbered. Of the first in log, and the first that no Execute has had:
	first, unexecuted int
	// cursors holds the next record of each reader.
	cursors       map[*outlet]int
	taking, ended bool
}

func newOnce(step string, site diag.Span, take func(context.Context) (any, error)) *Once {
	s := &Once{step: step, site: site, take: take, cursors: map[*outlet]int{}}
	s.changed.L = &s.mu
	return s
}

// Channel returns the source of what a channel delivers until it is closed.
func Channel(site diag.Span, channel reflect.Value) *Once {
	return newOnce("FromCollection", site, func(ctx context.Context) (any, error) {
		value, open := channel.TryRecv()
		if !value.IsValid() {
			var chosen int
			chosen, value, open = reflect.Select([]reflect.SelectCase{
				{Dir: reflect.SelectRecv, Chan: channel}, {Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ctx.Done())},
			})
			if chosen == 1 {
				return nil, ctx.Err()
			}
		}
		if !open {
			return nil, io.EOF
		}
		return value.Interface(), nil
	})
}

// Ended reports whether the last record has been taken.
func (s *Once) Ended() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended
}

// Traits implements connector.Source.
func (*Once) Traits() connector.SourceTraits {
	return connector.SourceTraits{Unbounded: true, MayEnd: true}
}

// Splits implements connector.Source.
func (s *Once) Splits(scan connector.Scan) ([]connector.Split, error) {
	info := task.Info{Job: scan.Job, Step: s.step, Parallelism: 1}
	return []connector.Split{pushed{name: "its input", site: s.site, info: info, run: s.read}}, nil
}

func isExecute(o *outlet) bool { return !o.info.Job.Preview }

func (s *Once) read(o *outlet) error {
	s.locked(func() { s.cursors[o] = s.unexecuted })
	defer context.AfterFunc(o.ctx, func() { s.locked(func() {}) })()
	defer s.locked(func() {
		if delete(s.cursors, o); len(s.cursors) == 0 && isExecute(o) && s.rest != nil {
			s.rest()
		}
	})
	for {
		record, err := s.next(o)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		o.emit(record)
	}
}

// locked makes a change, and lets all that wait look again.
func (s *Once) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *Once) next(o *outlet) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	for s.cursors[o] >= s.first+len(s.log) {
		switch {
		case o.ctx.Err() != nil:
			return nil, o.ctx.Err()
		case s.ended:
			return nil, io.EOF
		case s.taking || s.isFull():
			s.changed.Wait()
		default:
			if err := s.takeOne(o.ctx); err != nil {
				return nil, err
			}
		}
	}
	at := max(s.cursors[o], s.first)
	if at > s.cursors[o] {
		o.forget(at - s.cursors[o])
	}
	record := s.log[at-s.first]
	if s.cursors[o] = at + 1; isExecute(o) {
		s.unexecuted = max(s.unexecuted, at+1)
		s.dropBefore(min(s.unexecuted, s.earliest(func(*outlet) bool { return true })))
	}
	return record, nil
}

func (s *Once) takeOne(ctx context.Context) error {
	s.taking = true
	s.mu.Unlock()
	record, err := s.take(ctx)
	s.mu.Lock()
	if s.taking, s.ended = false, errors.Is(err, io.EOF); err == nil {
		s.log = append(s.log, record)
		s.dropBefore(min(s.first+len(s.log)-KeptRecords, s.earliest(isExecute)))
	}
	return err
}

// isFull reports whether another record would push out one that an Execute still needs.
func (s *Once) isFull() bool { return len(s.log) >= KeptRecords && s.earliest(isExecute) <= s.first }

// earliest returns the next record of the slowest among some readers.
func (s *Once) earliest(among func(*outlet) bool) int {
	earliest := math.MaxInt
	for reader, cursor := range s.cursors {
		if among(reader) {
			earliest = min(earliest, cursor)
		}
	}
	return earliest
}

func (s *Once) dropBefore(number int) {
	if n := number - s.first; n > 0 {
		clear(s.log[:n])
		s.log, s.first = s.log[n:], number
	}
}
