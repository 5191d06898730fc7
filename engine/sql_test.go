package engine_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/runnel/runnel/engine/table"
)

var callSite = regexp.MustCompile(`(?m)^.*sql_test\.go:\d+`)

// TestSQL runs testdata/sql. The command "sql" takes statements, each ended by a
// semicolon at the end of a line, and prints their rows, plans and mistakes.
// The command "file name=NAME" writes a file in the working folder.
func TestSQL(t *testing.T) {
	folder, err := filepath.Abs(filepath.Join("testdata", "sql"))
	if err != nil {
		t.Fatal(err)
	}
	datadriven.Walk(t, folder, func(t *testing.T, path string) {
		dir := t.TempDir()
		t.Chdir(dir)
		_, tenv := newEnvironments(t, "parallelism.default", "2")
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "file" {
				var name string
				d.ScanArgs(t, "name", &name)
				writeFile(t, name, d.Input+"\n")
				return ""
			}
			var output strings.Builder
			for sql := range strings.SplitSeq(d.Input, ";\n") {
				output.WriteString(describeStatement(tenv, sql))
			}
			return filepath.ToSlash(callSite.ReplaceAllString(strings.ReplaceAll(output.String(), dir, "$DIR"), "the call"))
		})
	})
}

func describeStatement(tenv *table.Environment, sql string) string {
	result, err := tenv.ExecuteSQL(sql)
	switch {
	case err != nil:
		return fmt.Sprintln(err)
	case len(result.Warnings) > 0:
		return fmt.Sprintln("warning:", result.Warnings[0])
	case result.Table == nil || result.Text != "":
		return result.Text
	}
	rows, err := result.Table.Collect()
	if err != nil {
		return fmt.Sprintln(err)
	}
	return fmt.Sprintln(rows)
}

func TestEveryFunctionsExampleHolds(t *testing.T) {
	_, tenv := newEnvironments(t)
	execute(t, tenv, "CREATE TABLE bids (ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen', 'number-of-rows' = '1')")
	for _, topic := range tenv.Topics() {
		if topic.Kind != "function" {
			continue
		}
		rows, err := tenv.SQLQuery("SELECT " + topic.Example).Collect()
		switch {
		case err != nil || len(rows) != 1 || topic.Doc == "" || topic.Usage == "":
			t.Errorf("%s: %d rows, error %v, in %+v", topic.Name, len(rows), err, topic)
		case topic.Result != "" && rows[0].Text(0) != topic.Result:
			t.Errorf("%s gives %s, want %s", topic.Example, rows[0].Text(0), topic.Result)
		}
	}
}
