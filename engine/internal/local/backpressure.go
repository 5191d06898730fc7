package local

import (
	"sync"
	"time"
)

// backpressure adds up the time that a subtask waits to send. Any goroutine may read it.
type backpressure struct {
	mu    sync.Mutex
	past  time.Duration
	since time.Time // zero unless it is waiting
}

func (b *backpressure) begin() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.since = time.Now()
}

func (b *backpressure) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.past, b.since = b.past+time.Since(b.since), time.Time{}
}

// total includes a wait that is under way, or a subtask that is stuck would seem free.
func (b *backpressure) total() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.since.IsZero() {
		return b.past
	}
	return b.past + time.Since(b.since)
}
