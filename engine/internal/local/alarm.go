package local

import (
	"time"

	"github.com/runnel/runnel/engine/internal/operator"
)

// alarm wakes a subtask when the first of its operators wants to see the time.
type alarm struct {
	// stop is nil unless the clock is set, for the millisecond at.
	stop func() bool
	at   int64
}

// keepTime calls the operators whose time has come, and sets the alarm for the next.
// Both drivers call it between batches, so it is also where visitors are let in.
func (s *subtask) keepTime() error {
	s.receiveVisit()
	var next int64
	wanted := false
	for _, timed := range s.timed {
		if at, ok := timed.Alarm(); ok && at <= s.now() {
			if err := unlessEnough(timed.Wake(s.now())); err != nil {
				return err
			}
		}
	}
	for _, timed := range s.timed {
		if at, ok := timed.Alarm(); ok && (!wanted || at < next) {
			next, wanted = at, true
		}
	}
	// An alarm that rings too soon costs only a turn of the loop.
	if wanted && (s.alarm.stop == nil || next < s.alarm.at || s.alarm.at <= s.now()) {
		s.stopAlarm()
		const longest = int64(time.Hour / time.Millisecond)
		wait := min(next-s.now(), longest)
		s.alarm = alarm{at: s.now() + wait, stop: s.job.task.Clock.AfterFunc(time.Duration(wait)*time.Millisecond, s.wake)}
	}
	return nil
}

func (s *subtask) now() int64 { return s.job.task.Clock.Now().UnixMilli() }

func (s *subtask) stopAlarm() {
	if s.alarm.stop != nil {
		s.alarm.stop()
	}
}

// timedStage is a stage whose operator follows processing time.
type timedStage struct{ *stage }

func (t timedStage) Alarm() (int64, bool) {
	if op, ok := t.op.(operator.Timed); ok && !t.ended { // what stands in for it may not be
		return op.Alarm()
	}
	return 0, false
}

func (t timedStage) Wake(now int64) error { return t.after(t.op.(operator.Timed).Wake(now)) }
