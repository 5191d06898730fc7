package examples

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/testkit/example"
	"github.com/runnel/runnel/internal/testkit/exported"
	"github.com/runnel/runnel/internal/testkit/parts"
)

// TestExports runs the Go program that each example exports. test/flink runs the SQL.
func TestExports(t *testing.T) {
	exports, programs := map[string]example.Exported{}, map[string]string{}
	for _, name := range example.Names(t) {
		x := example.Export(t, name)
		exports[name], programs[name] = x, x.Go
		refusal, _ := errors.AsType[*diag.Error](x.Refusal)
		switch hasGo := strings.Contains(x.Go, "FlatMap"); {
		case !hasGo && (x.Refusal != nil || !strings.Contains(x.SQL, "SELECT")):
			t.Errorf("%s has no SQL: %v", name, x.Refusal)
		case hasGo && (refusal == nil || !strings.Contains(refusal.Message, "Go values") || !refusal.Span.Known() || x.SQL != ""):
			t.Errorf("%s is a job in Go, but its SQL is %q, with the error %v", name, x.SQL, x.Refusal)
		}
	}
	for name, run := range exported.Build(t, programs) {
		x := exports[name]
		if x.Endless {
			continue // it has compiled; its rows are random
		}
		folder := example.NewFolder(t, name)
		got, want := run(t, folder)+linesWritten(t, folder), x.Result+linesWritten(t, x.Folder)
		if got != want || want == "" {
			t.Errorf("the program of %s gave\n%s\nbut the session\n%s\n%s", name, got, want, x.Go)
		}
	}
}

// linesWritten returns those of the part files that a job has written beneath a folder.
func linesWritten(t *testing.T, folder string) string {
	return strings.Join(parts.Lines(t, filepath.Join(folder, "*")), "")
}
