//go:build unix

package repl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALessonAtThePrompt(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	source := "# Sums\n~go setup\nn := 20\n~\nAdd one to n.\n~sql starter\nSELECT ${n} AS m;\n~\n~sql solution\nSELECT ${n} + 1 AS m;\n~\nWell done.\n"
	check(os.WriteFile(filepath.Join(home, "sums.md"), []byte(strings.ReplaceAll(source, "~", "```")), 0o600))
	u := setup{home: home, command: []string{runnel, "learn", "sums.md"}}.start(t)

	u.see(`^runnel> n := 20\z`)
	u.press("0", enter) // a changed example runs, and the real one is offered again
	u.see(`^runnel> n := 200\nrunnel> n := 20\z`)
	u.neverSaw("Add one")
	u.press(enter)
	u.see(`Add one to n\.(?s:.*)^runnel> SELECT \$\{n\} AS m;\z`)
	u.run("", `20 │`)
	u.run("%check", `Not yet: 1 row missing, and 1 row too many`)
	u.run("%check SELECT 21 AS m;", `Right\.(?s:.*)Well done\.`)
	u.press(ctrlD)
	u.awaitExit(0)
	if files := must(os.ReadDir(home)); len(files) != 1 {
		t.Errorf("the lesson has left files: %v", files)
	}
}
