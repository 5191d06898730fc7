// Package promise lets tests compare the code with the files of api/, which
// record what users may rely on.
package promise

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const heading = "# Each line is a promise to users: none may be removed or changed. A test compares them with the code.\n"

// Check fails unless the file of api/ with a name has exactly these lines, in any
// order. With the flag -rewrite, which the test's package defines, it writes them.
func Check(t *testing.T, name string, lines []string) {
	t.Helper()
	path := filepath.Join(moduleRoot(t), "api", name)
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if rewrite := flag.Lookup("rewrite"); rewrite != nil && rewrite.Value.String() == "true" {
		if err := os.WriteFile(path, []byte(heading+strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.Split(strings.TrimSpace(strings.TrimPrefix(string(content), heading)), "\n")
	if lost := without(recorded, lines); lost != "" {
		t.Errorf("the code no longer has these lines of api/%s. Removing or changing a line breaks a promise to users; keep them working:\n%s", name, lost)
	}
	if added := without(lines, recorded); added != "" {
		t.Errorf("api/%s lacks these lines. If they are to be promised for good, run this test with -rewrite:\n%s", name, added)
	}
}

func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

func moduleRoot(t *testing.T) string {
	folder, err := os.Getwd()
	for ; err == nil && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	t.Fatal("the test does not run within the module: ", err)
	return ""
}
