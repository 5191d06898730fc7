package local

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
)

// Stage is a step in one subtask, for as long as that stands still.
type Stage struct {
	Step  *physical.Step
	Ended bool
	// Watermark is that of its input.
	Watermark int64
	State     []state.Table
	// Origins is set for a step that makes watermarks.
	Origins []Origin
}

// Origin is a file, a partition or a stream of records that has a watermark of its own.
type Origin struct {
	// Split names a scan's split, or else the subtask if there are several.
	Split     string
	Watermark int64
	Rows      int64
	// Silence is how long it has given nothing. Idle is set if it is no longer waited for.
	Silence time.Duration
	Idle    bool
}

// Stages shows every stage to see. It is for an Observer.
func (j *Job) Stages(see func(Stage)) {
	for _, s := range j.subtasks {
		s.show(see)
	}
}

func (s *subtask) show(see func(Stage)) {
	for _, stage := range s.stages {
		see(Stage{Step: stage.step, Ended: stage.ended, Watermark: stage.watermark, State: stage.state, Origins: stage.origins()})
	}
}

func (s *stage) origins() (origins []Origin) {
	since := func(lastRow int64) time.Duration {
		return time.Duration(s.owner.now()-max(lastRow, s.owner.job.started.UnixMilli())) * time.Millisecond
	}
	if _, stamps := s.op.(operator.Raisable); stamps && !s.ended {
		origin := Origin{Watermark: s.sent, Rows: s.ledger.In.Load(), Silence: since(s.lastRow), Idle: s.idle}
		if s.step.Parallelism > 1 {
			origin.Split = fmt.Sprint("subtask ", s.owner.index+1)
		}
		return []Origin{origin}
	}
	scanner := s.owner.scanner
	if scanner == nil || scanner.stage != s || scanner.stamp == nil {
		return nil
	}
	for _, f := range scanner.feeds {
		origin := Origin{Split: f.name, Watermark: f.watermark, Rows: f.given, Idle: f.idle}
		if f.silent {
			origin.Silence = since(f.lastRow)
		}
		origins = append(origins, origin)
	}
	return origins
}

// visit is a wish to see the stages of a running job.
type visit struct {
	mu sync.Mutex
	// see is nil once the visitor has left.
	see      func(Stage)
	answered chan struct{}
}

// Visit is like Stages for any goroutine, but for one at a time. It reports false
// if some subtask was not seen, because it has ended or ctx did first.
func (j *Job) Visit(ctx context.Context, see func(Stage)) bool {
	v := &visit{see: see, answered: make(chan struct{}, len(j.subtasks))}
	defer func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.see = nil
	}()
	for _, s := range j.subtasks {
		s.visit.Store(v)
	}
	for _, s := range j.subtasks {
		s.wake()
	}
	for range j.subtasks {
		select {
		case <-v.answered:
		case <-ctx.Done():
			return false
		case <-j.ctx.Done():
			return false
		}
	}
	return true
}

func (s *subtask) receiveVisit() {
	if s.visit.Load() == nil {
		return
	}
	v := s.visit.Swap(nil)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.see != nil {
		s.show(v.see)
	}
	v.answered <- struct{}{}
}
