package flow

import (
	"errors"
	"io/fs"
	"math"
	"slices"
	"syscall"
	"time"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/internal/diag"
)

// restarter decides whether a failed job starts again.
type restarter struct {
	config.Restart
	checkpointed bool
	// failures holds the times of those that still count.
	failures []time.Time
}

// delayAfter returns how long to wait before the next start, if there is to be one.
func (r *restarter) delayAfter(failure error, now time.Time) (time.Duration, bool) {
	switch r.Strategy {
	case config.FixedDelay:
		r.failures = append(r.failures, now)
		return r.Delay, len(r.failures) <= r.Attempts
	case config.FailureRate:
		r.failures = append(slices.DeleteFunc(r.failures, func(t time.Time) bool { return now.Sub(t) > r.FailureInterval }), now)
		return r.FailureWait, len(r.failures) <= r.Failures
	case config.ExponentialDelay:
		return r.backOff(now)
	case config.DefaultRestart:
		// A bad record or a full disk would only fail again, while the user waits to hear of it.
		if fault, ok := errors.AsType[*diag.Error](failure); ok && r.checkpointed && fault.Code == diag.IO && !isLasting(failure) {
			return r.backOff(now)
		}
	}
	return 0, false
}

func isLasting(err error) bool {
	return errors.Is(err, checkpoint.ErrStorage) || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOSPC)
}

func (r *restarter) backOff(now time.Time) (time.Duration, bool) {
	if n := len(r.failures); n > 0 && now.Sub(r.failures[n-1]) > r.CalmToReset {
		r.failures = nil
	}
	delay := min(float64(r.FirstBackoff)*math.Pow(r.Multiplier, float64(len(r.failures))), float64(r.MaxBackoff))
	r.failures = append(r.failures, now)
	return time.Duration(delay), len(r.failures) <= r.BackoffAttempts
}
