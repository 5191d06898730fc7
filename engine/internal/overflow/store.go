package overflow

import (
	"fmt"
	"path/filepath"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/runnel/runnel/engine/internal/disk"
)

// store is a Pebble database that lasts only as long as its step.
type store struct {
	*pebble.DB
	scratch disk.Scratch
	keys    filter
	// fault is the first in the background. Pebble would try again for ever, and
	// hold up writes meanwhile.
	fault atomic.Pointer[error]
}

const (
	memTableBytes = 4 << 20
	cacheBytes    = 4 << 20
)

func openStore(folder string) (s *store, err error) {
	s = &store{}
	if s.scratch, err = disk.NewScratch(folder); err != nil {
		return nil, err
	}
	s.DB, err = pebble.Open(filepath.Join(s.scratch.Path, "state"), &pebble.Options{
		DisableWAL: true, MemTableSize: memTableBytes, MemTableStopWritesThreshold: 4, CacheSize: cacheBytes, Logger: quietLogger{},
		EventListener: &pebble.EventListener{BackgroundError: func(err error) { s.fault.CompareAndSwap(nil, &err) }},
	})
	if err != nil {
		s.scratch.Remove()
		return nil, err
	}
	return s, nil
}

func (s *store) commit(changes *pebble.Batch) error {
	if fault := s.fault.Load(); fault != nil {
		return *fault
	}
	return changes.Commit(pebble.NoSync)
}

func (s *store) remove() {
	_ = s.Close() // nothing in it is needed any more
	s.scratch.Remove()
}

// quietLogger keeps Pebble from writing to the terminal, and from ending the process.
type quietLogger struct{}

func (quietLogger) Infof(string, ...any)              {}
func (quietLogger) Errorf(string, ...any)             {}
func (quietLogger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
