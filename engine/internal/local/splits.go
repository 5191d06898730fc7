package local

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/physical"
)

// namedSplit has a name that no other split of its scan has.
type namedSplit struct {
	split connector.Split
	name  string
}

// assignSplits returns the splits of each of a scan's subtasks. Shared ones go
// to all of them, but each subtask starts at another: they meet only at the
// end, when those with nothing left help with the rest.
func assignSplits(scan *physical.Step, splits []connector.Split) [][]namedSplit {
	assigned, names := make([][]namedSplit, scan.Parallelism), splitNames(splits)
	if !scan.SharedSplits {
		for i, split := range splits {
			assigned[i%len(assigned)] = append(assigned[i%len(assigned)], namedSplit{split, names[i]})
		}
		return assigned
	}
	shared := make([]namedSplit, len(splits))
	for i, split := range splits {
		shared[i] = namedSplit{&sharedSplit{Split: split}, names[i]}
	}
	for i := range assigned {
		first := i * len(shared) / len(assigned)
		assigned[i] = slices.Concat(shared[first:], shared[:first])
	}
	return assigned
}

// sharedSplit gives each chunk of a split to whichever subtask asks first.
type sharedSplit struct {
	connector.Split

	mu     sync.Mutex
	reader connector.Reader
	users  int
	ended  bool
	// wakes has that of each subtask, since any of them may be waiting. It only grows.
	wakes atomic.Pointer[[]func()]
}

func (s *sharedSplit) wakeAll() {
	for _, wake := range *s.wakes.Load() {
		wake()
	}
}

func (s *sharedSplit) Open(wake func()) (_ connector.Reader, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wakes := []func(){wake}
	if earlier := s.wakes.Load(); earlier != nil {
		wakes = append(wakes, *earlier...)
	}
	if s.wakes.Store(&wakes); s.reader == nil && !s.ended {
		if s.reader, err = s.Split.Open(s.wakeAll); err != nil {
			s.reader = nil
			return nil, err
		}
	}
	s.users++
	return s, nil
}

func (s *sharedSplit) Next() (connector.Chunk, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return nil, io.EOF
	}
	chunk, err := s.reader.Next()
	s.ended = err != nil
	return chunk, err
}

func (s *sharedSplit) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users > 0 || s.reader == nil {
		return nil
	}
	reader := s.reader
	s.reader, s.ended = nil, true
	return reader.Close()
}
