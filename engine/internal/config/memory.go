package config

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/runnel/runnel/internal/userpath"
)

// Memory says how much state may take, and where the rest goes.
type Memory struct {
	// Limit is for the state of all jobs of the process.
	Limit int64
	// StepLimit, unless it is 0, is what one subtask of a step holds before it goes to disk.
	StepLimit int64
	// Parsed is for the columns that are kept of files, or negative if the user has not chosen.
	Parsed int64
	Pebble bool
	// Folder is empty for that of the system's temporary files.
	Folder string
}

const stateBackendKey = "state.backend.type"

// ParsedLimit returns the memory for the columns that are kept of files.
func (m Memory) ParsedLimit() int64 {
	if m.Parsed < 0 {
		return min(m.Limit/4, 2<<30)
	}
	return min(m.Parsed, m.Limit)
}

func memoryKeys() []Key {
	const automatic, size = "automatic", "a size such as '512 mb', or 'automatic'"
	return []Key{{
		Name: "runnel.memory.limit", Default: automatic, Takes: size,
		Doc: "The memory for the state of all jobs. Batch sorts, joins and aggregates spill to disk to stay within it; a job that cannot fails. " +
			"By default it is half of the machine's or container's on Linux, and 4 GB elsewhere.",
		parse: func(value string, s *Settings) (ok bool) {
			if s.Memory.Limit, ok = parseBytes(value); value == automatic {
				s.Memory.Limit, ok = machineMemory()/2>>20<<20, true
			}
			return ok && s.Memory.Limit > 0
		},
	}, {
		Name: "runnel.memory.parsed-files", Default: automatic, Takes: size,
		Doc: "The memory in which queries keep the columns that they have read from files, for the next query. With 0 they keep none. " +
			"By default a session uses a quarter of the memory limit, up to 2 GB, and a compiled program none.",
		parse: func(value string, s *Settings) (ok bool) {
			if s.Memory.Parsed, ok = parseBytes(value); value == automatic {
				s.Memory.Parsed, ok = -1, true
			}
			return ok
		},
	}, {
		Name: "runnel.memory.step-limit", Default: automatic, Takes: size,
		Doc: "How much one subtask of a step holds before it goes to disk. By default that depends on what all jobs hold.",
		parse: func(value string, s *Settings) (ok bool) {
			s.Memory.StepLimit, ok = parseBytes(value)
			return ok && s.Memory.StepLimit > 0 || value == automatic
		},
	}, {
		Name: stateBackendKey, Aliases: []string{"state.backend"}, Default: "hashmap", Takes: "'hashmap' or 'pebble'; 'heap' and 'rocksdb' mean the same",
		Doc: "Where streams keep their state. With pebble, what does not fit in memory goes to disk.",
		parse: func(value string, s *Settings) bool {
			s.Memory.Pebble = slices.Contains([]string{"pebble", "rocksdb"}, strings.ToLower(value))
			return s.Memory.Pebble || slices.Contains([]string{"hashmap", "heap"}, strings.ToLower(value))
		},
	}, {
		Name: "io.tmp.dirs", Takes: "one folder", Doc: "Where spilled rows and Pebble's files go. Without it, among the system's temporary files.",
		parse: func(value string, s *Settings) bool {
			s.Memory.Folder = userpath.Expand(value)
			return !strings.Contains(value, ",")
		},
	}}
}

// machineMemory returns the memory of the machine, or of the container if that has less.
var machineMemory = sync.OnceValue(func() int64 {
	bytes := int64(8 << 30) // only Linux tells it in a file
	if text, err := os.ReadFile("/proc/meminfo"); err == nil {
		var kilobytes int64
		if _, err := fmt.Sscanf(string(text), "MemTotal: %d", &kilobytes); err == nil {
			bytes = kilobytes << 10
		}
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(path) // only a container on Linux has one
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			bytes = min(bytes, limit)
		}
	}
	return bytes
})
