package local

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Go's collector lets garbage grow as large as what is live. While some state is on
// disk, memory is scarce, and the collector is given a soft limit instead.
var collector struct {
	mu sync.Mutex
	// holders counts the stages that want the limit, and before is the one to go back to.
	holders int
	before  int64
}

// restrainCollector allows the budget on top of what is live and not state, such as a user's own values.
func restrainCollector(budget int64) {
	collector.mu.Lock()
	defer collector.mu.Unlock()
	if collector.holders++; collector.holders > 1 {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	const runtimeOwn = 32 << 20
	others := max(int64(live[0].Value.Uint64())-2*processHeld.Load(), 0)
	collector.before = debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(collector.before, others+budget+runtimeOwn))
}

func releaseCollector() {
	collector.mu.Lock()
	defer collector.mu.Unlock()
	if collector.holders--; collector.holders == 0 {
		debug.SetMemoryLimit(collector.before)
	}
}
