//go:build integration

package gocell

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/runnel/runnel/interp/internal/gocell/library"
)

var (
	seed     = flag.Uint64("seed", 1, "the first seed for random programs")
	programs = flag.Int("programs", 60, "how many random programs to compare")
)

var importLine = regexp.MustCompile(`(?m)^import .*\n`)

// compiledOutput builds code that declares demo with the Go toolchain, and runs it.
func compiledOutput(t *testing.T, code string) string {
	code = importLine.ReplaceAllString(strings.TrimSuffix(code, "demo()\n"), "")
	heading := []byte("package main\n")
	for _, path := range library.Paths() {
		name := library.Name(path)
		if library.Named(name)[0] == path && regexp.MustCompile(`\b`+name+`\.[A-Z]\w`).MatchString(code) && !strings.Contains(code, name+" :=") {
			heading = fmt.Appendf(heading, "import %q\n", path)
		}
	}
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(string(heading)+code+"func main() { demo() }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "go", "run", file).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestCasesAgreeWithToolchain(t *testing.T) {
	rewrite := flag.Lookup("rewrite").Value.String() == "true" // package datadriven declares it
	for _, file := range caseFiles(t) {
		var rewritten []string
		for _, c := range readCases(t, file) {
			got := compiledOutput(t, c.code)
			rewritten = append(rewritten, fmt.Sprintf("== %s\n%s-- prints\n%s\n", c.name, c.code, got))
			if got != c.want && !rewrite {
				t.Errorf("%s: compiled, it prints\n%s", c.name, got)
			}
		}
		if rewrite {
			if err := os.WriteFile(file, []byte(strings.Join(rewritten, "\n")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// All the random bodies are compiled as one program. Each then runs as a
// function of a cell, and as a cell's own statements.
func TestRandomProgramsAgreeWithToolchain(t *testing.T) {
	bodies := make([]string, *programs)
	all, calls := randomPrelude, ""
	for i := range bodies {
		bodies[i] = randomBody(*seed + uint64(i))
		all += fmt.Sprintf("func body%d() {\n%s}\n", i, bodies[i])
		calls += fmt.Sprintf("body%d()\nfmt.Println(\"====\")\n", i)
	}
	wants := strings.Split(compiledOutput(t, all+"func demo() {\n"+calls+"}\n"), "====")
	for i, body := range bodies {
		for _, cell := range []string{body, "func body() {\n" + body + "}\nbody()"} {
			s := newSession(Options{})
			s.must(t, randomPrelude)
			s.must(t, cell)
			if got, want := s.printed(), strings.TrimSpace(wants[i]); got != want {
				t.Fatalf("seed %d:\n%s\ngot\n%s\nwant\n%s", *seed+uint64(i), cell, got, want)
			}
		}
	}
}
