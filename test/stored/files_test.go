package stored

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl"
)

// expect runs a script, which must end with a status and say something.
func expect(t *testing.T, script string, status int, want string) {
	t.Helper()
	var output bytes.Buffer
	streams := repl.Streams{Stdin: strings.NewReader(""), Stdout: &output, Stderr: &output}
	got := repl.Script{Streams: streams, Format: render.CSV, Changelog: true}.Run(t.Context(), interp.ScriptCell("script", script))
	if got != status || !strings.Contains(output.String(), want) {
		t.Errorf("status %d, want %d and %q in:\n%s", got, status, want, &output)
	}
}

func read(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(content)
}

func TestAStoredRecordingReplays(t *testing.T) {
	const rest = `,9007199254740993,"""` + "\n" + `",x'ff00',1.50,NaN,0.1,TRUE,1969-01-01,10:00:01,2024-01-01 10:00:00.123456789,1970-01-01 00:00:01.500,"{1=[a, NULL]}","(1, NULL)"` + "\n"
	expect(t, `SET 'table.local-time-zone' = 'UTC';
		CREATE TABLE t WITH ('connector' = 'replay', 'path' = 'testdata/v1/recording.jsonl', 'speed' = 'max');
		SELECT * FROM t;`, repl.Succeeded, "+I,a,1"+rest+"-U,a,1"+rest+"+U,a,2"+rest)
}

func TestAStoredLessonStillTeaches(t *testing.T) {
	var output bytes.Buffer
	course := repl.Course{Streams: repl.Streams{Stdout: &output, Stderr: &output}, Name: "lesson.md", Text: read(t, "v1/lesson.md")}
	if course.Verify(t.Context()) != repl.Succeeded {
		t.Error(&output)
	}
}

func TestAStoredNotebookSetsItsExercise(t *testing.T) {
	var notebook struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source []string
		}
	}
	must(t, json.Unmarshal([]byte(read(t, "v1/lesson.ipynb")), &notebook))
	var cells []string
	for _, cell := range notebook.Cells {
		if cell.Type == "code" {
			cells = append(cells, strings.Join(cell.Source, "")+"\n")
		}
	}
	script := strings.Join(cells, "")
	expect(t, script, repl.Failed, "order")
	expect(t, strings.Replace(script, "FROM bids;", "FROM bids ORDER BY 1 DESC;", 1)+"%hint", repl.Succeeded, "takes `DESC`")
	expect(t, strings.Replace(script, "%exercise v1:", "%exercise v2:", 1), repl.Failed, "a later release of runnel")
}

// An export that nobody has changed may be replaced, whichever release wrote it.
func TestAStoredExportIsRecognized(t *testing.T) {
	stored := read(t, "v1/export.sql")
	t.Chdir(t.TempDir())
	for content, status := range map[string]int{stored: repl.Succeeded, stored + "-- mine\n": repl.Failed} {
		must(t, os.WriteFile("export.sql", []byte(content), 0o666))
		expect(t, "SELECT 2;\n%export export.sql", status, "export.sql")
	}
}
