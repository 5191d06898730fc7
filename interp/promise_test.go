package interp

import (
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/testkit/promise"
)

func TestPromisedCommands(t *testing.T) {
	var lines []string
	for _, c := range commands() {
		// Each option has a line of its own, so that a further one changes none.
		for _, usage := range c.usages() {
			name, arguments, _ := strings.Cut(usage, " ")
			form, options := name, []string(nil)
			for _, p := range parametersOf(arguments) {
				if options = append(options, p.options...); p.operand != "" && p.optional {
					form += " [" + p.operand + "]"
				} else if p.operand != "" {
					form += " " + p.operand
				}
			}
			lines = append(lines, form)
			for _, option := range options {
				lines = append(lines, form+", with "+option)
			}
		}
	}
	promise.Check(t, "commands.txt", lines)
}
