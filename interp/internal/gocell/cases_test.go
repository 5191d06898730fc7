package gocell

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/runnel/runnel/internal/diag"
)

// A case file holds cells that declare and call demo, each with what the same
// code prints when it is compiled. The integration test keeps that true.
type testCase struct{ name, code, want string }

func readCases(t *testing.T, file string) (cases []testCase) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range strings.Split("\n"+strings.ReplaceAll(string(text), "\r\n", "\n"), "\n== ")[1:] {
		name, rest, _ := strings.Cut(part, "\n")
		code, want, _ := strings.Cut(rest, "-- prints\n")
		cases = append(cases, testCase{name, strings.TrimSpace(code) + "\n", strings.TrimSpace(want)})
	}
	return cases
}

func caseFiles(t *testing.T) []string {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no case files:", err)
	}
	return files
}

// session is an interpreter whose output is kept.
type session struct {
	*Interpreter
	mu  sync.Mutex
	out bytes.Buffer
}

func newSession(options Options) *session {
	s := new(session)
	options.Stdout, options.Stderr = s, s
	s.Interpreter = New(options)
	return s
}

func (s *session) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out.Write(p)
}

// printed returns what has been printed since the last call.
func (s *session) printed() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.out.Reset()
	return strings.TrimSpace(s.out.String())
}

func (s *session) run(ctx context.Context, code string) (Result, error) {
	return s.Run(ctx, (&diag.Source{Text: code}).Whole())
}

func (s *session) must(t testing.TB, code string) Result {
	t.Helper()
	result, err := s.run(t.Context(), code)
	if err != nil {
		t.Fatalf("%v\nin the cell\n%s", err, code)
	}
	return result
}

// Each case runs as it stands, as a pasted program, and with the body of demo
// as the cell's own statements, which is what yaegi runs.
func TestCases(t *testing.T) {
	for _, file := range caseFiles(t) {
		for _, c := range readCases(t, file) {
			declarations := strings.TrimSuffix(c.code, "demo()\n")
			before, body, _ := strings.Cut(declarations, "func demo() {\n")
			for form, cells := range map[string][]string{
				"function":   {c.code},
				"program":    {"package main\n" + declarations + "func main() { demo() }"},
				"statements": {before, strings.TrimSuffix(body, "}\n")},
			} {
				t.Run(c.name+"/"+form, func(t *testing.T) {
					s := newSession(Options{})
					for _, cell := range cells {
						s.must(t, cell)
					}
					if got := s.printed(); got != c.want {
						t.Errorf("got\n%s\nwant\n%s", got, c.want)
					}
				})
			}
		}
	}
}
