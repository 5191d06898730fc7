//go:build integration

package flink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/runnel/runnel/internal/testkit/conformance"
	"github.com/runnel/runnel/internal/testkit/example"
)

// TestExportedExamples has Flink's own SQL client run the script of each example that has one.
func TestExportedExamples(t *testing.T) {
	var script string
	var wants []string
	for _, name := range example.Names(t) {
		switch x := example.Export(t, name); {
		case x.Refusal != nil: // the test in examples/ knows which must be refused
		case x.Endless: // its rows are random, so Flink only plans it
			query := strings.LastIndex(x.SQL, "\n\n") + len("\n\n")
			script += x.SQL[:query] + "EXPLAIN " + x.SQL[query:] + "DROP TEMPORARY TABLE bids;\n"
		default:
			script, wants = script+x.SQL+dropsOf(x.SQL), append(wants, x.Result)
		}
	}
	printed := runSQLClient(t, script)
	if got := tablesIn(printed); len(wants) < 3 || !slices.Equal(got, wants) || !strings.Contains(printed, "WindowAggregate") {
		t.Errorf("the client printed\n%s\nbut the sessions\n%s", printed, strings.Join(wants, "\n"))
	}
}

// dropsOf lets the next script have the same client, which is slow to start.
func dropsOf(script string) (drops string) {
	for line := range strings.Lines(script) {
		if rest, ok := strings.CutPrefix(line, "CREATE TEMPORARY TABLE "); ok {
			drops += "DROP TEMPORARY TABLE " + strings.Fields(rest)[0] + ";\n"
		}
	}
	return drops
}

func runSQLClient(t *testing.T, script string) string {
	folder, jars := t.TempDir(), filepath.Join(projectFolder, ".tools", "flink")
	must(t, os.WriteFile(filepath.Join(folder, "job.sql"), []byte(script), 0o644))
	must(t, os.WriteFile(filepath.Join(folder, "config.yaml"), []byte("sql-client.execution.result-mode: TABLEAU\n"), 0o644))
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	client := exec.CommandContext(ctx, "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.home="+folder, "-Dfile.encoding=UTF-8",
		"-cp", filepath.Join(jars, "lib", "*")+string(filepath.ListSeparator)+filepath.Join(jars, "opt", "*"),
		"org.apache.flink.table.client.SqlClient", "gateway", "--endpoint", gateway(t), "--file", "job.sql",
		"-Dsql-client.execution.result-mode=TABLEAU")
	client.Dir, client.Env = folder, append(os.Environ(), "FLINK_CONF_DIR="+folder)
	printed, err := client.CombinedOutput()
	if err != nil || strings.Contains(string(printed), "[ERROR]") {
		t.Fatalf("the SQL client: %v\n%s", err, printed)
	}
	return string(printed)
}

// tablesIn returns the tables of several columns that the client has drawn, as a session's results.
func tablesIn(printed string) (tables []string) {
	var rules int
	var rows []string
	for line := range strings.Lines(printed) {
		line = strings.TrimSpace(line)
		switch cells := strings.Split(strings.Trim(line, "|"), "|"); {
		case strings.HasSuffix(line, "-+"): // the first follows the statement on its line
			if rules++; rules%3 == 0 && rows != nil {
				tables, rows = append(tables, strings.Join(rows, "\n")+"\n"), nil
			}
		case rules%3 > 0 && len(cells) > 1:
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			if cells[0] == "op" || cells[0] == "+I" {
				cells = cells[1:]
			}
			rows = append(rows, strings.Join(cells, "\t"))
		}
	}
	return tables
}

// TestGoldenQueries has Flink run the queries of flinksql's golden files, which use what
// Flink lacks, and compares its rows with runnel's own. CI takes those marked "sampled".
func TestGoldenQueries(t *testing.T) {
	url := gateway(t)
	datadriven.Walk(t, filepath.Join(projectFolder, "engine", "internal", "flinksql", "testdata"), func(t *testing.T, path string) {
		t.Parallel()
		folder, tenv := t.TempDir(), newTables(t)
		var faults []string // a failure would end the file
		defer func() {
			if faults != nil {
				t.Error(strings.Join(faults, "\n"))
			}
		}()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			sql := strings.ReplaceAll(d.Input, "$DIR", filepath.ToSlash(folder))
			switch {
			case d.Cmd == "file":
				conformance.WriteFile(t, filepath.Join(folder, d.CmdArgs[0].String()), d.Input)
			case d.Cmd == "run":
				must(t, tenv.Config().Set(gatewayKey, ""))
				for statement := range strings.SplitSeq(sql, ";\n") {
					_, err := tenv.ExecuteSQL(statement)
					must(t, err)
				}
			case d.Cmd == "query" && (*allCases || d.HasArg("sampled")):
				var answers [2]string
				for i, where := range []string{"", url} {
					must(t, tenv.Config().Set(gatewayKey, where))
					header, changes, err := conformance.Run(tenv, sql)
					rows, foldErr := conformance.Fold(changes)
					if !d.HasArg("ordered") {
						slices.Sort(rows)
					}
					answers[i] = fmt.Sprint(header, "\n", strings.Join(rows, "\n"), "\n", errors.Join(err, foldErr))
				}
				if answers[0] != answers[1] {
					faults = append(faults, fmt.Sprintf("%s: %s\nhere:\n%s\non Flink:\n%s", d.Pos, sql, answers[0], answers[1]))
				}
			}
			return d.Expected
		})
	})
}
