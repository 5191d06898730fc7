// Package parts reads what a sink of files has committed, for tests.
package parts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Lines returns those of a folder's part files, sorted.
func Lines(t testing.TB, folder string) (lines []string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "part-*"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	slices.Sort(lines)
	return lines
}
