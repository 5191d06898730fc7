package local

import "time"

// stopwatch shares a goroutine's time out among the stages that call each other on it.
type stopwatch struct {
	running *stage // or nil
	since   time.Time
}

// enter charges the time from now on to s, or if that is nil to nobody. It returns
// the stage to enter again afterwards.
func (w *stopwatch) enter(s *stage) (outer *stage) {
	if w == nil {
		return nil
	}
	now := time.Now()
	if outer = w.running; outer != nil {
		outer.busy += now.Sub(w.since)
	}
	w.running, w.since = s, now
	return outer
}
