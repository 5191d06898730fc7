package local

import (
	"sync"

	"github.com/runnel/runnel/engine/internal/batch"
)

// leadInBatches is how far a scanner may read beyond the point where it passed
// the slowest one. A little lead lets them all work at once.
const leadInBatches = 8

// aligner keeps the parallel driver's scanners level in event time. Whatever a
// fast one reads must be held until the slowest one's watermark catches up.
type aligner struct {
	mu      sync.Mutex
	members map[*scanner]*alignment
}

type alignment struct {
	// recent is a ring of the watermarks after the last batches.
	recent [leadInBatches]int64
	oldest int
	// holding is the watermark that others must not outrun. It is final for a
	// scanner that has ended, has nothing to read, or has no watermark to give.
	holding int64
	waiting bool
}

// add is called before the job starts.
func (a *aligner) add(s *scanner) {
	member := &alignment{holding: batch.NoWatermark}
	for i := range member.recent {
		member.recent[i] = batch.NoWatermark
	}
	if a.members == nil {
		a.members = map[*scanner]*alignment{}
	}
	a.members[s] = member
}

// mustWait reports whether s is too far ahead. If so, it will be woken.
func (a *aligner) mustWait(s *scanner) bool {
	member := a.members[s]
	if member == nil {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	member.waiting = member.recent[member.oldest] > a.slowest()
	return member.waiting
}

func (a *aligner) slowest() int64 {
	slowest := batch.FinalWatermark
	for _, member := range a.members {
		slowest = min(slowest, member.holding)
	}
	return slowest
}

// report follows each step of a scanner, and its end. Any other s is ignored.
func (a *aligner) report(s *scanner, reading bool) {
	member := a.members[s]
	if member == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	member.holding = batch.FinalWatermark
	if watermark := s.pace(); reading && watermark != batch.NoWatermark {
		member.holding, member.recent[member.oldest] = watermark, watermark
		member.oldest = (member.oldest + 1) % leadInBatches
	}
	slowest := a.slowest()
	for other, m := range a.members {
		// Waking at half the lead lets a scanner run a while before it waits again.
		if m.waiting && m.recent[(m.oldest+leadInBatches/2)%leadInBatches] <= slowest {
			m.waiting = false
			other.stage.owner.wake()
		}
	}
}
