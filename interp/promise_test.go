package interp

import (
	"testing"

	"github.com/runnel/runnel/internal/testkit/promise"
)

func TestPromisedCommands(t *testing.T) {
	var lines []string
	for _, c := range commands() {
		lines = append(lines, c.usages()...)
	}
	promise.Check(t, "commands.txt", lines)
}
