package config

import (
	"flag"
	"slices"
	"testing"

	"github.com/runnel/runnel/internal/testkit/promise"
)

var _ = flag.Bool("rewrite", false, "write api/settings.txt")

func TestPromisedSettings(t *testing.T) {
	// These defaults follow the machine, or only tune speed.
	unpromised := []string{ParallelismKey, "taskmanager.cpu.cores", "runnel.batch-size", "table.optimizer.join.broadcast-threshold"}
	var lines []string
	for _, key := range Keys() {
		if line := "setting " + key.Name; key.Default == "" || slices.Contains(unpromised, key.Name) {
			lines = append(lines, line)
		} else {
			lines = append(lines, line+", by default "+key.Default)
		}
		for _, alias := range key.Aliases {
			lines = append(lines, "setting "+alias+", for "+key.Name)
		}
	}
	for _, rule := range Rules {
		lines = append(lines, "rule "+rule)
	}
	promise.Check(t, "settings.txt", lines)
}
