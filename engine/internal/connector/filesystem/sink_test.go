package filesystem

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

var oneString = []types.Type{types.String}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tableSink(path string) connector.Sink {
	return must(Factory().NewSink(formattest.Table(oneString, "path", path, "format", "csv")))
}

func folderSink(path string) connector.Sink {
	return must(CSVFolder(path, diag.Span{}, []types.Field{{Name: "a", Type: types.String}}, time.UTC, "::", "\n"))
}

// write begins a job in which each subtask writes one value.
func write(t *testing.T, s connector.Sink, overwrite bool, values ...string) connector.Transaction {
	t.Helper()
	job := must(s.Begin(connector.Write{Overwrite: overwrite}))
	for subtask, value := range values {
		w := must(job.Writer(subtask))
		if err := errors.Join(w.Write(&batch.Batch{Columns: []*batch.Vector{batch.Of(types.String, value)}, Size: 1}), w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return job
}

// expect checks that a step succeeded, and then what a reader of the folder sees.
func expect(t *testing.T, err error, path, want string) {
	t.Helper()
	got, readErr := read(Lines(path, diag.Span{}), oneString, 64, 8)
	if got = strings.Join(strings.Fields(strings.ReplaceAll(got, "|", "")), " "); got != want || err != nil || readErr != nil {
		t.Errorf("got %q (%v, %v), want %q", got, err, readErr, want)
	}
}

func TestRowsAppearAtCommit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	job := write(t, tableSink(path), false, "a", "b")
	expect(t, nil, path, "")
	expect(t, job.Commit(), path, "a b")
	expect(t, write(t, tableSink(path), false, "c").Commit(), path, "a b c")

	expect(t, write(t, tableSink(path), true, "x").Abort(), path, "a b c")
	writeFile(t, filepath.Join(path, "_keep"), nil)
	writeFile(t, filepath.Join(path, "sub", "old.csv"), []byte("d"))
	job = write(t, tableSink(path), true, "y")
	expect(t, nil, path, "a b c d")
	expect(t, job.Commit(), path, "y")
	if entries := must(os.ReadDir(path)); len(entries) != 3 {
		t.Errorf("want _keep, sub and one part, got %v", entries)
	}
	expect(t, write(t, tableSink(path), true).Commit(), path, "")
}

func TestAbortLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	err := write(t, tableSink(filepath.Join(dir, "new", "folders")), false, "a", "b").Abort()
	if entries := must(os.ReadDir(dir)); err != nil || len(entries) > 0 {
		t.Errorf("left %v (%v)", entries, err)
	}
}

func TestCSVFolderReplacesOnlyItsOwn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	expect(t, write(t, folderSink(path), false, "a", "b").Commit(), path, "a b")
	expect(t, write(t, folderSink(path), false, "x,y", `x::"y`).Commit(), path, `x,y "x::""y"`)

	precious := filepath.Join(path, "part-0.csv")
	writeFile(t, precious, []byte("mine"))
	for target, want := range map[string]string{path: "holds part-0.csv, which no earlier run wrote", precious: "is a file"} {
		if _, err := folderSink(target).Begin(connector.Write{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect(t, nil, precious, "mine")
}
