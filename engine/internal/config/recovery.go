package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/userpath"
)

// Recovery is the settings of checkpoints and restarts.
type Recovery struct {
	Interval, MinPause, Timeout time.Duration
	AtLeastOnce                 bool
	Folder, SavepointFolder     string
	Retained                    int
	// From is a savepoint, or a folder of checkpoints.
	From            string
	IgnoreUnclaimed bool
	Drill           int
	Restart         Restart
}

// Restart says how often a failed job starts again, and after what delays.
type Restart struct {
	Strategy string

	Attempts int // of FixedDelay
	Delay    time.Duration

	Failures                     int // of FailureRate
	FailureInterval, FailureWait time.Duration

	BackoffAttempts                       int // of ExponentialDelay
	FirstBackoff, MaxBackoff, CalmToReset time.Duration
	Multiplier                            float64
}

// The restart strategies.
const (
	DefaultRestart   = "default"
	NoRestart        = "disable"
	FixedDelay       = "fixed-delay"
	FailureRate      = "failure-rate"
	ExponentialDelay = "exponential-delay"
)

// The keys of recovery that Go code sets.
const (
	CheckpointIntervalKey = "execution.checkpointing.interval"
	CheckpointFolderKey   = "execution.checkpointing.dir"
	CheckpointModeKey     = "execution.checkpointing.mode"
	CheckpointTimeoutKey  = "execution.checkpointing.timeout"
	CheckpointPauseKey    = "execution.checkpointing.min-pause"
	CheckpointRetainedKey = "execution.checkpointing.num-retained"
	RecoveryPathKey       = "execution.state-recovery.path"
)

const (
	ignoreUnclaimedKey = "execution.state-recovery.ignore-unclaimed-state"
	restartKey         = "restart-strategy.type"
)

func durationKey(name, byDefault, doc string, least time.Duration, field func(*Recovery) *time.Duration) Key {
	return Key{Name: name, Default: byDefault, Takes: "a duration such as '10 s'", Doc: doc, parse: func(value string, s *Settings) (ok bool) {
		*field(&s.Recovery), ok = ParseDuration(value)
		return ok && *field(&s.Recovery) >= least
	}}
}

func countKey(name, byDefault, doc string, least int, field func(*Recovery) *int) Key {
	return Key{Name: name, Default: byDefault, Takes: "a number from " + strconv.Itoa(least), Doc: doc, parse: func(value string, s *Settings) bool {
		return parseInt(value, least, math.MaxInt, field(&s.Recovery))
	}}
}

func pathKey(name, alias, doc string, field func(*Recovery) *string) Key {
	return Key{Name: name, Aliases: []string{alias}, Takes: "a local path, or for a cluster any URI", Doc: doc, parse: func(value string, s *Settings) bool {
		*field(&s.Recovery) = userpath.Expand(value)
		return true
	}}
}

func checkpointKeys() []Key {
	return []Key{
		durationKey(CheckpointIntervalKey, "0 ms", "How often a streaming job takes a checkpoint, or 0 for never.",
			0, func(r *Recovery) *time.Duration { return &r.Interval }),
		durationKey(CheckpointPauseKey, "0 ms", "The least time from the end of one checkpoint to the start of the next.",
			0, func(r *Recovery) *time.Duration { return &r.MinPause }),
		durationKey(CheckpointTimeoutKey, "10 min", "How long a checkpoint may take before the job fails.",
			time.Millisecond, func(r *Recovery) *time.Duration { return &r.Timeout }),
		countKey(CheckpointRetainedKey, "2", "How many checkpoints of a job are kept. With two, there is one to fall back on.",
			1, func(r *Recovery) *int { return &r.Retained }),
		pathKey(CheckpointFolderKey, "state.checkpoints.dir", "Where checkpoints are kept. Without it they last only as long as the job.",
			func(r *Recovery) *string { return &r.Folder }),
		pathKey("execution.checkpointing.savepoint-dir", "state.savepoints.dir", "Where savepoints go if no folder is named. Without it, into ./savepoints.",
			func(r *Recovery) *string { return &r.SavepointFolder }),
		pathKey(RecoveryPathKey, "execution.savepoint.path", "What --from sets: a savepoint for the next streaming job, or a folder of checkpoints for all jobs.",
			func(r *Recovery) *string { return &r.From }),
		countKey("runnel.recovery-drill", "0", "Unless it is 0, streams stop after so many batches and go on from a checkpoint, to test that their state survives.",
			0, func(r *Recovery) *int { return &r.Drill }),
		{
			Name: CheckpointModeKey, Default: "EXACTLY_ONCE", Takes: "'EXACTLY_ONCE' or 'AT_LEAST_ONCE'",
			Doc: "With AT_LEAST_ONCE no row waits for a checkpoint, but some may count twice after a restore.",
			parse: func(value string, s *Settings) bool {
				s.Recovery.AtLeastOnce = strings.EqualFold(value, "AT_LEAST_ONCE")
				return s.Recovery.AtLeastOnce || strings.EqualFold(value, "EXACTLY_ONCE")
			},
		}, {
			Name: ignoreUnclaimedKey, Aliases: []string{"execution.savepoint.ignore-unclaimed-state"},
			Default: "false", Takes: "'true' or 'false'", Doc: "Whether a restored job drops saved state that none of its steps claims.",
			parse: func(value string, s *Settings) bool { return parseBool(value, &s.Recovery.IgnoreUnclaimed) },
		},
	}
}

func restartKeys() []Key {
	const fixed, rate, backoff = "restart-strategy.fixed-delay.", "restart-strategy.failure-rate.", "restart-strategy.exponential-delay."
	return []Key{
		{
			Name: restartKey, Aliases: []string{"restart-strategy"}, Default: DefaultRestart,
			Takes: "'default', 'disable', 'fixed-delay', 'failure-rate' or 'exponential-delay'",
			Doc:   "Whether a failed job starts again. By default, one with checkpoints does after a fault of a source or sink, as with exponential-delay.",
			parse: func(value string, s *Settings) bool {
				strategy := strings.ToLower(value)
				if strategy == "none" || strategy == "off" {
					strategy = NoRestart
				}
				s.Recovery.Restart.Strategy = strategy
				return slices.Contains([]string{DefaultRestart, NoRestart, FixedDelay, FailureRate, ExponentialDelay}, strategy)
			},
		},
		countKey(fixed+"attempts", "1", "How often the job starts again.", 0, func(r *Recovery) *int { return &r.Restart.Attempts }),
		durationKey(fixed+"delay", "1 s", "The wait before each restart.", 0, func(r *Recovery) *time.Duration { return &r.Restart.Delay }),
		countKey(rate+"max-failures-per-interval", "1", "How many restarts the interval may hold.", 0, func(r *Recovery) *int { return &r.Restart.Failures }),
		durationKey(rate+"failure-rate-interval", "1 min", "The time over which restarts are counted.",
			time.Millisecond, func(r *Recovery) *time.Duration { return &r.Restart.FailureInterval }),
		durationKey(rate+"delay", "1 s", "The wait before each restart.", 0, func(r *Recovery) *time.Duration { return &r.Restart.FailureWait }),
		countKey(backoff+"attempts-before-reset-backoff", "6", "How many restarts may follow each other. Flink's default has no limit.",
			0, func(r *Recovery) *int { return &r.Restart.BackoffAttempts }),
		durationKey(backoff+"initial-backoff", "1 s", "The wait before the first restart.", 0, func(r *Recovery) *time.Duration { return &r.Restart.FirstBackoff }),
		durationKey(backoff+"max-backoff", "1 min", "The longest wait.", 0, func(r *Recovery) *time.Duration { return &r.Restart.MaxBackoff }),
		durationKey(backoff+"reset-backoff-threshold", "1 h", "How long the job must run well before its restarts are counted afresh.",
			0, func(r *Recovery) *time.Duration { return &r.Restart.CalmToReset }),
		{
			Name: backoff + "backoff-multiplier", Default: "1.5", Takes: "a number from 1", Doc: "By how much each wait is longer than the last.",
			parse: func(value string, s *Settings) bool {
				n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
				s.Recovery.Restart.Multiplier = n
				return err == nil && n >= 1
			},
		},
	}
}
