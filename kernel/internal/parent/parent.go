// Package parent notices when the program that started the kernel has died, so
// that no kernel runs jobs for a server that is gone.
package parent

import (
	"context"
	"os"
	"strconv"
	"time"
)

const pollInterval = 250 * time.Millisecond

// Watch calls gone when the process that JPY_PARENT_PID names has ended. It
// returns then, or when ctx ends, or at once if there is no process to watch.
func Watch(ctx context.Context, gone func()) {
	id, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	if err != nil || id <= 0 {
		return
	}
	alive := probe(id)
	if !alive() { // as seen from inside a container
		return
	}
	for ticks := time.Tick(pollInterval); alive(); {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
	gone()
}
