package engine_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/runnel/runnel/internal/testkit/conformance"
)

// TestFlinkCases runs the cases of testdata/flink in each way that must not
// change an answer.
func TestFlinkCases(t *testing.T) {
	variants := map[string][]string{
		"full batches": nil,
		"batches of 1": {"runnel.batch-size", "1"},
		"batches of 3": {"runnel.batch-size", "3"},
		"no optimizer": {"runnel.optimizer.enabled", "false", "pipeline.operator-chaining.enabled", "false"},
		"parallel":     {"runnel.results.driver", "parallel", "parallelism.default", "3"},
		"on disk":      {"state.backend.type", "pebble", "runnel.memory.step-limit", "1 b", "runnel.batch-size", "2"},
		"restored":     {"runnel.recovery-drill", "1", "runnel.batch-size", "1"},
		"parallel, tiny": {"runnel.results.driver", "parallel", "parallelism.default", "2", "runnel.batch-size", "1",
			"table.exec.disabled-operators", "HashAgg, ShuffleHashJoin, BroadcastHashJoin"},
	}
	if testing.Short() { // enough for the race detector
		variants = map[string][]string{"parallel": variants["parallel"]}
	}
	for file, path := range conformance.Files(t, filepath.Join("testdata", "flink")) {
		for name, settings := range variants {
			t.Run(file+"/"+name, func(t *testing.T) { runCases(t, path, settings) })
		}
	}
}

func runCases(t *testing.T, path string, settings []string) {
	_, tenv := newEnvironments(t, append([]string{"execution.runtime-mode", "streaming", "parallelism.default", "1"}, settings...)...)
	for _, c := range conformance.Prepare(t, path, t.TempDir()) {
		if slices.Contains(settings, "parallel") {
			if c.Tied {
				continue
			}
			c = c.Folded() // subtasks interleave their changes
		}
		if fault := c.Check(conformance.Run(tenv, c.SQL)); fault != "" {
			t.Errorf("%s:%d: %s\n%s", path, c.Line, c.SQL, fault)
		}
	}
}
