// Package example runs the scripts and notebooks of examples/ in sessions, and exports
// them, for tests.
package example

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
)

// Exported is what has come of one example.
type Exported struct {
	// Folder is where the session ran.
	Folder string
	// Result is the last that it showed or printed. Rows have tabs between their values, below their names.
	Result string
	// Endless is set if that result has no end, and so is not known.
	Endless bool
	Go, SQL string
	// Refusal is why there is no SQL.
	Refusal error
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func source() string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(self), "..", "..", "..", "examples")
}

// Names lists the examples, by their paths within examples/.
func Names(t *testing.T) (names []string) {
	for _, pattern := range []string{"*.sql", "*.runnel", "notebooks/*.ipynb"} {
		paths, err := filepath.Glob(filepath.Join(source(), pattern))
		if must(t, err); len(paths) == 0 {
			t.Fatal("no example is like ", pattern)
		}
		for _, path := range paths {
			names = append(names, strings.TrimPrefix(filepath.Dir(pattern)+"/", "./")+filepath.Base(path))
		}
	}
	return names
}

// NewFolder returns a folder in which an example finds its data, and nothing else.
func NewFolder(t *testing.T, name string) string {
	root := t.TempDir()
	must(t, os.CopyFS(filepath.Join(root, "data"), os.DirFS(filepath.Join(source(), "data"))))
	folder := filepath.Join(root, filepath.Dir(name))
	must(t, os.MkdirAll(folder, 0o755))
	return folder
}

func cellsOf(t *testing.T, name string) (cells []interp.Cell) {
	content, err := os.ReadFile(filepath.Join(source(), name))
	if must(t, err); filepath.Ext(name) != ".ipynb" {
		return []interp.Cell{interp.ScriptCell(name, string(content))}
	}
	var notebook struct {
		Metadata struct{ Kernelspec struct{ Language string } }
		Cells    []struct {
			Type   string `json:"cell_type"`
			Source []string
		}
	}
	must(t, json.Unmarshal(content, &notebook))
	for _, cell := range notebook.Cells {
		if cell.Type == "code" {
			cells = append(cells, interp.Cell{Text: strings.Join(cell.Source, ""), OnlySQL: notebook.Metadata.Kernelspec.Language == "sql"})
		}
	}
	return cells
}

// Export runs an example in a folder of its own, which becomes the working one.
func Export(t *testing.T, name string) Exported {
	x, shown := Exported{Folder: NewFolder(t, name)}, &lastResult{}
	t.Chdir(x.Folder)
	session, err := interp.New(interp.Options{Display: shown, Stdout: shown, Stderr: shown, Printed: shown, Configure: func(c *engine.Config) error {
		return cmp.Or(c.Set("parallelism.default", "1"), c.Set("table.local-time-zone", "UTC"))
	}})
	must(t, err)
	defer session.Close()
	run := func(cell interp.Cell) (first error) {
		for err := range session.Run(t.Context(), cell) {
			first = cmp.Or(first, err)
		}
		return first
	}
	for _, cell := range cellsOf(t, name) {
		must(t, run(cell))
		x.Endless = x.Endless || strings.HasPrefix(cell.Text, "%%bg")
	}
	written := func(file string) (string, error) {
		err := run(interp.Cell{Text: "%export " + file})
		content, _ := os.ReadFile(file)
		return string(content), err
	}
	x.SQL, x.Refusal = written("job.sql")
	x.Go, err = written("job.go")
	if must(t, err); shown.text.Len() == 0 && !x.Endless { // its sink has only been planned
		must(t, run(interp.Cell{Text: `benv.Execute("job")`}))
	}
	x.Result = shown.text.String()
	return x
}

// lastResult is a display that keeps the last rows, or what was printed after them.
type lastResult struct {
	mu     sync.Mutex
	text   strings.Builder
	isRows bool
}

func (r *lastResult) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isRows {
		r.text.Reset()
	}
	r.isRows = false
	return r.text.Write(p)
}

func (r *lastResult) Rows(ctx context.Context, q render.Query) error {
	cursor, err := q.Open(ctx, engine.PreviewOptions{})
	if err != nil {
		return err
	}
	defer cursor.Close()
	r.text.Reset()
	r.isRows = true
	line := func(count int, value func(int) string) {
		values := make([]string, count)
		for i := range values {
			values[i] = value(i)
		}
		fmt.Fprintln(&r.text, strings.Join(values, "\t"))
	}
	line(len(cursor.Columns()), func(i int) string { return cursor.Columns()[i].Name })
	for {
		rows, err := cursor.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, row := range rows {
			line(row.Len(), row.Text)
		}
	}
}

func (*lastResult) Show(render.Output)                          {}
func (*lastResult) Watch(context.Context, render.View) error    { return nil }
func (*lastResult) Progress(ctx context.Context, _ *engine.Job) { <-ctx.Done() }
