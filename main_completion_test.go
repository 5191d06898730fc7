package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// TestCompletion asks what the shells' scripts ask.
func TestCompletion(t *testing.T) {
	const (
		files, folders = cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveFilterDirs
		words, noSpace = cobra.ShellCompDirectiveNoFileComp, cobra.ShellCompDirectiveNoSpace
	)
	for _, c := range []struct {
		typed, want string
		directive   cobra.ShellCompDirective
	}{
		{"", "completion help kernel learn run version", words},
		{"kernel ", "install start", words},
		{"help e", "environment exit-status", words},
		{"help kernel i", "install", words},
		{"completion f", "fish", words},
		{"run --ke", "--keep-going", words},
		{"run ", "", files},
		{"run a.sql ", "", words},
		{"run -e x ", "", words},
		{"run -e ", "", words},
		{"run --init ", "", files},
		{"run --from ", "", folders},
		{"run --from a --format ", "table csv jsonl markdown transcript", words},
		{"--set parall", "parallelism.default=", words | noSpace},
		{"run --set=execution.runtime-mode=", "execution.runtime-mode=automatic execution.runtime-mode=streaming execution.runtime-mode=batch", words},
		{"run --set state.backend.type=p", "state.backend.type=pebble", words},
		{"run --set table.exec.state.ttl=", "", words},
		{"learn w", "watermarks windows", words | cobra.ShellCompDirectiveKeepOrder},
		{"learn ./", "", files},
	} {
		_, stdout, _ := runWith("", append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(c.typed, " ")...)...)
		if got, want := strings.Join(strings.Fields(stdout), " "), strings.TrimSpace(fmt.Sprintf("%s :%d", c.want, c.directive)); got != want {
			t.Errorf("%q gives %q, want %q", c.typed, got, want)
		}
	}
}
