package local

import (
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// scanner reads a subtask's splits into its first stage.
type scanner struct {
	stage   *stage
	endless bool
	stamp   stamper // nil without event time
	// pacer is the stage whose watermark tells how far the scan has come in event
	// time, or nil. It is a later one if timestamps are given after the scan.
	pacer *stage
	// idleness is how long a split may be silent before it is passed over, or 0.
	idleness time.Duration
	// feeds holds the unfinished splits, the one to read next first.
	feeds   []*feed
	done    []checkpoint.Split
	decoder *decoder
	// watermark is the pacer's, for other goroutines to see.
	watermark atomic.Int64
}

func newScanner(owner *subtask, scan *plan.Scan, splits []namedSplit) *scanner {
	head := owner.stages[0]
	traits := scan.Traits
	s := &scanner{stage: head, endless: traits.Unbounded, stamp: newStamper(scan, head), decoder: newDecoder(head, types.TypesOf(head.step.Columns))}
	s.watermark.Store(batch.NoWatermark)
	ahead := 0
	if spare := owner.job.options.Decoders / head.step.Parallelism; spare > 1 && traits.Bytes > 0 {
		ahead = 2 * spare
	}
	if s.stamp != nil {
		s.pacer, s.idleness = head, traits.Idleness
		ahead /= max(len(splits), 1) // they are all read at once
	} else if at := slices.IndexFunc(owner.stages, keepsTime); at >= 0 {
		s.pacer = owner.stages[at]
	}
	if s.pacer != nil {
		owner.job.aligner.add(s)
	}
	if s.idleness > 0 {
		owner.timed = append(owner.timed, s)
	}
	for _, split := range splits {
		s.feeds = append(s.feeds, &feed{
			namedSplit: split, decoder: s.decoder, wake: owner.wake, ahead: ahead, watermark: batch.NoWatermark, lastHeard: owner.now(),
		})
	}
	s.restore()
	return s
}

func keepsTime(s *stage) bool {
	_, ok := s.op.(operator.Timekeeper)
	return ok
}

// pace returns how far the scan has come in event time.
func (s *scanner) pace() int64 {
	if s.pacer == nil {
		return batch.NoWatermark
	}
	return s.pacer.sent
}

// isPatient reports whether to wait for a split that has nothing yet. A bounded
// one soon will, and going on to the next would leave the order to chance.
func (s *scanner) isPatient() bool { return !s.endless && s.idleness == 0 }

// step sends on one batch, or the end of a split. It reports false if no split
// has anything yet.
func (s *scanner) step() (progressed bool, err error) {
	if err := s.stage.env.Context.Err(); err != nil {
		return false, err
	}
	if s.stage.ended {
		return true, nil
	}
	defer s.stage.owner.watch.enter(s.stage.owner.watch.enter(s.stage))
	if len(s.feeds) == 0 {
		return true, s.stage.endInput(0)
	}
	for at, f := range s.feeds {
		b, readErr := f.next()
		readErr = f.count(b, readErr)
		if f.silent = b == nil && readErr == nil; f.silent {
			if s.isPatient() {
				break
			}
			continue
		}
		// The rows before a fault go on first: a limit may need no more.
		if b != nil && b.Len() > 0 {
			if err := s.send(f, b); err != nil {
				return true, err
			}
		}
		switch {
		case errors.Is(readErr, io.EOF):
			if f.close(); s.stage.observer != nil {
				s.stage.observer.Drained(s.stage.step, f.name)
			}
			s.feeds = slices.Delete(s.feeds, at, at+1)
			s.done = append(s.done, checkpoint.Split{Name: f.name, Done: true, Watermark: f.watermark})
		case readErr != nil:
			return true, diag.At(s.stage.step.Node.Span, diag.IO, readErr)
		default:
			s.requeue(at)
		}
		return true, s.advance()
	}
	return false, nil
}

func (s *scanner) send(f *feed, b *batch.Batch) error {
	observer, step := s.stage.observer, s.stage.step
	if observer != nil {
		observer.Read(step, f.name, b)
	}
	if s.stamp != nil {
		// Time has gone on without a split that was idle.
		f.watermark = max(f.watermark, s.stage.watermark)
		if err := s.stamp(b, f); err != nil {
			return err
		}
		if f.given, f.lastRow = f.given+int64(b.Len()), s.stage.owner.now(); observer != nil {
			observer.Stamped(step, f.name, b, f.watermark)
		}
	}
	s.stage.owner.batchesRead++
	err := s.stage.push(0, b)
	if s.idleness > 0 {
		f.idle, f.lastHeard = false, s.stage.owner.now()
	}
	return err
}

// requeue keeps the feeds in order of watermark, so that the one furthest
// behind is read next. Without event time, endless ones take turns, and bounded
// ones are read one after another.
func (s *scanner) requeue(at int) {
	if s.stamp == nil && !s.endless {
		return
	}
	for ; at+1 < len(s.feeds) && s.feeds[at+1].watermark <= s.feeds[at].watermark; at++ {
		s.feeds[at], s.feeds[at+1] = s.feeds[at+1], s.feeds[at]
	}
}

func (s *scanner) advance() error {
	if len(s.feeds) == 0 {
		return nil
	}
	defer func() { s.watermark.Store(s.pace()) }()
	if at := slices.IndexFunc(s.feeds, func(f *feed) bool { return !f.idle }); at >= 0 {
		return s.stage.advance(s.feeds[at].watermark)
	}
	if err := s.stage.advance(s.feeds[len(s.feeds)-1].watermark); err != nil {
		return err
	}
	return s.stage.advance(batch.Idle)
}

// Alarm returns when the next split turns idle, unless it is heard from.
func (s *scanner) Alarm() (at int64, ok bool) {
	for _, f := range s.feeds {
		if due := f.lastHeard + s.idleness.Milliseconds(); !f.idle && (!ok || due < at) {
			at, ok = due, true
		}
	}
	return at, ok && !s.stage.ended
}

// Wake passes over the splits that are silent. One that was merely not asked,
// because others were further behind, gets more time.
func (s *scanner) Wake(now int64) error {
	for _, f := range s.feeds {
		switch {
		case f.lastHeard+s.idleness.Milliseconds() > now:
		case f.silent:
			f.idle = true
		default:
			f.lastHeard = now
		}
	}
	return s.advance()
}

func (s *scanner) close() {
	for _, f := range s.feeds {
		f.close()
	}
	s.feeds, s.decoder = nil, nil
}
