package flinksql_test

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/runnel/runnel/engine/internal/flinksql"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/testkit/conformance"
)

// TestGolden runs testdata. "file NAME" writes a file into $DIR, and "run" runs statements.
// "query" gives the SQL of a query, which test/flink has Flink run, and with "whole" its
// tables and settings too. "script" gives all that of what only this test looks at.
func TestGolden(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		folder := filepath.ToSlash(t.TempDir())
		tenv := newEnvironment(t, "table.local-time-zone", "UTC")
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			sql := strings.ReplaceAll(d.Input, "$DIR", folder)
			switch d.Cmd {
			case "file":
				conformance.WriteFile(t, filepath.Join(folder, d.CmdArgs[0].String()), d.Input)
				return ""
			case "run":
				for statement := range strings.SplitSeq(sql, ";\n") {
					if _, err := tenv.ExecuteSQL(statement); err != nil {
						t.Fatal(err)
					}
				}
				return ""
			}
			var text string
			switch script, err := scriptOf(tenv, sql); {
			case err != nil:
				text = "refused: " + regexp.MustCompile(`^SQL:(\d+):\d+`).ReplaceAllString(err.Error(), "line $1")
			case d.Cmd == "script" || d.HasArg("whole"):
				text = flinksql.Text(script)
			default:
				text = script.Statement
			}
			return strings.NewReplacer("\n\n", "\n", "/"+strings.TrimPrefix(folder, "/"), "$DIR", folder, "$DIR").Replace(text)
		})
	})
}

func TestSecretsReachOnlyFlink(t *testing.T) {
	t.Setenv("TEST_PASSWORD", "hunter2")
	tenv := newEnvironment(t, "runnel.cluster.authorization", "Bearer hunter3")
	if _, err := tenv.ExecuteSQL(`CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = 't',
		'username' = 'me', 'password' = '${env:TEST_PASSWORD}')`); err != nil {
		t.Fatal(err)
	}
	script, err := scriptOf(tenv, "SELECT n FROM t")
	if err != nil {
		t.Fatal(err)
	}
	if text := flinksql.Text(script); strings.Contains(text, "hunter") || !strings.Contains(script.Tables[0].Definition, "'hunter2'") {
		t.Errorf("the script is\n%s\nand Flink gets\n%s", text, script.Tables[0].Definition)
	}
}

func TestGoFunctionsAndPathsAreListed(t *testing.T) {
	t.Chdir(t.TempDir())
	conformance.WriteFile(t, "words.csv", "word,n", "a,1")
	tenv := newEnvironment(t)
	err := errors.Join(tenv.RegisterFunction("shout", strings.ToUpper), tenv.RegisterFunction("unused", strings.ToLower),
		tenv.RegisterFunction("total", table.Aggregator{Add: func(sum, n int64) int64 { return sum + n }}))
	if err != nil {
		t.Fatal(err)
	}
	script, err := scriptOf(tenv, "SELECT SHOUT(word), total(n) FROM 'words.csv' GROUP BY ALL")
	if err != nil {
		t.Fatal(err)
	}
	called := map[string]bool{}
	for _, f := range script.Functions {
		called[f.Name] = f.Aggregate
	}
	if path, _ := filepath.Abs("words.csv"); !maps.Equal(called, map[string]bool{"shout": false, "total": true}) || !slices.Equal(script.Paths, []string{path}) {
		t.Errorf("the script calls %v, and names %v", called, script.Paths)
	}
}
