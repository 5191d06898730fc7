package examples

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl"
)

var rewrite = flag.Bool("rewrite", false, "record the output of the scripts")

var timings = regexp.MustCompile(` · (<1 ms|\d+ ms|[\d.]+ s)`)

// TestScripts compares what each script prints with testdata/NAME.txt.
func TestScripts(t *testing.T) {
	examples, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	sqlScripts, _ := filepath.Glob("*.sql")
	mixedScripts, _ := filepath.Glob("*.runnel")
	for _, name := range append(sqlScripts, mixedScripts...) {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(t.TempDir())
			if err := os.CopyFS("data", os.DirFS(filepath.Join(examples, "data"))); err != nil {
				t.Fatal(err)
			}
			var output bytes.Buffer
			script := repl.Script{Streams: repl.Streams{Stdout: &output, Stderr: &output}, Format: render.Box}
			if status := script.Run(t.Context(), interp.ScriptCell(name, string(text))); status != repl.Succeeded {
				t.Fatalf("exit status %d:\n%s", status, &output)
			}
			got, golden := timings.ReplaceAll(output.Bytes(), nil), filepath.Join(examples, "testdata", name+".txt")
			if *rewrite {
				if err := os.WriteFile(golden, got, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, _ := os.ReadFile(golden); !bytes.Equal(got, want) {
				t.Errorf("printed\n%s\nwant\n%s", got, want)
			}
		})
	}
}
