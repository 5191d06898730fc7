package stream

import (
	"cmp"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
)

// CheckpointConfig says how a job saves its state. A field that is zero leaves its
// key under 'execution.checkpointing' as it is.
type CheckpointConfig struct {
	Interval time.Duration
	// Dir is where checkpoints are kept. Without one they last only as long as the
	// job, which is enough for it to restart after a failure.
	Dir               string
	MinPause, Timeout time.Duration
	// AtLeastOnce lets no record wait for a checkpoint. Some may then count twice after a restore.
	AtLeastOnce bool
	Retained    int
}

// EnableCheckpointing makes the jobs that start next take checkpoints.
func (e *Environment) EnableCheckpointing(c CheckpointConfig) (err error) {
	set := func(given bool, key, value string) {
		if given {
			err = cmp.Or(err, e.Config().Set(key, value))
		}
	}
	set(c.Interval != 0, config.CheckpointIntervalKey, durationValue(c.Interval))
	set(c.Dir != "", config.CheckpointFolderKey, c.Dir)
	set(c.MinPause != 0, config.CheckpointPauseKey, durationValue(c.MinPause))
	set(c.Timeout != 0, config.CheckpointTimeoutKey, durationValue(c.Timeout))
	set(c.AtLeastOnce, config.CheckpointModeKey, "AT_LEAST_ONCE")
	set(c.Retained != 0, config.CheckpointRetainedKey, strconv.Itoa(c.Retained))
	return err
}
