package main

import (
	"fmt"
	"slices"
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

func TestCompletionScripts(t *testing.T) {
	var all strings.Builder
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		status, script, _ := runWith("", "completion", shell)
		if all.WriteString(script); status != 0 || !strings.Contains(script, shell+" completion") {
			t.Errorf("%s: status %d, and the script starts %.80q", shell, status, script)
		}
	}
	for repair := range slices.Chunk(scriptRepairs, 2) {
		if !strings.Contains(all.String(), repair[1]) {
			t.Errorf("no script has %s any more; see whether it still needs repair", repair[0])
		}
	}
}
