// Package conformance reads and checks the cases of engine/testdata/flink, whose
// answers Apache Flink gave.
package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Case is a block of a file of cases.
type Case struct {
	Line         int
	Heading      string
	Body, Answer []string
	// Tied is set by the comment "# tied", if the order of arrival picks among equal rows.
	Tied bool
	// SQL is set by Prepare.
	SQL string
}

// IsQuery reports whether the case has rows for an answer.
func (c Case) IsQuery() bool { return strings.HasPrefix(c.Heading, "query") }

// Files returns the files of cases beneath a folder, by names such as "core/joins".
func Files(t testing.TB, folder string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(folder, "*", "*.slt"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases in %s: %v", folder, err)
	}
	files := map[string]string{}
	for _, path := range paths {
		files[filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".slt")] = path
	}
	return files
}

// Read returns the blocks of a file.
func Read(t testing.TB, path string) []Case {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	var open *[]string
	lines := strings.Split(string(content), "\n")
	for i, line := range lines {
		switch {
		case line == "":
			open = nil
		case open == nil && strings.HasPrefix(line, "#"):
		case open == nil:
			cases = append(cases, Case{Line: i + 1, Heading: line, Tied: i > 0 && lines[i-1] == "# tied"})
			open = &cases[len(cases)-1].Body
		case line == "----":
			open = &cases[len(cases)-1].Answer
		default:
			*open = append(*open, line)
		}
	}
	return cases
}

// Prepare writes the data of a file of cases into dir, and returns its statements.
func Prepare(t testing.TB, path, dir string) (statements []Case) {
	for _, c := range Read(t, path) {
		name, isFile := strings.CutPrefix(c.Heading, "file ")
		if !isFile {
			c.SQL = strings.ReplaceAll(strings.Join(c.Body, "\n"), "${DIR}", filepath.ToSlash(dir))
			statements = append(statements, c)
			continue
		}
		WriteFile(t, filepath.Join(dir, name), c.Body...)
	}
	return statements
}

// WriteFile writes lines, and makes the file's folder.
func WriteFile(t testing.TB, path string, lines ...string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Join(append(lines, ""), "\n")), 0o644); err != nil {
		t.Fatal(err)
	}
}
