package flinksql_test

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flinksql"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/testkit/conformance"
)

func newEnvironment(t *testing.T, settings ...string) *table.Environment {
	env := stream.NewEnvironment(engine.WithOutput(io.Discard))
	for pair := range slices.Chunk(settings, 2) {
		if err := env.Config().Set(pair[0], pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	return table.NewEnvironment(env)
}

// scriptOf runs a statement that is no query and no job. Of any other it returns the script.
func scriptOf(tenv *table.Environment, sql string) (*flinksql.Script, error) {
	env := flow.Of(tenv.SQLQuery("VALUES (1)")).Env
	var job host.Frozen
	env.Host.DryRun, env.Host.Starting = func(*diagram.Plan) {}, func(starting host.Frozen) { job = starting }
	result, err := tenv.ExecuteSQL(sql)
	switch env.Host.DryRun = nil; {
	case err != nil:
		return nil, err
	case result.Job != nil:
		return job.(*flow.Frozen).Script()
	case result.Table != nil:
		query, err := flow.Of(result.Table).Settle()
		if err != nil {
			return nil, err
		}
		return flinksql.Generate(env.Config, query)
	default:
		return nil, nil
	}
}

// readBack runs a script in an environment of its own.
func readBack(t *testing.T, script *flinksql.Script) (header string, changes []string, err error) {
	tenv := newEnvironment(t)
	for key, value := range script.Settings {
		_ = tenv.Config().Set(key, value) // some are Flink's alone
	}
	for _, table := range script.Tables {
		if _, err := tenv.ExecuteSQL(table.Definition); err != nil {
			return "", nil, err
		}
	}
	return conformance.Run(tenv, script.Statement)
}

// mostRefused counts the cases that Flink gets right only by the luck of their data.
const mostRefused = 2

// TestCasesReadBack runs the SQL that is generated for each of Flink's cases with
// runnel itself. test/flink has Flink run it.
func TestCasesReadBack(t *testing.T) {
	var refused []string
	defer func() {
		if len(refused) > mostRefused {
			t.Errorf("%d cases are refused:\n%s", len(refused), strings.Join(refused, "\n"))
		}
	}()
	for name, path := range conformance.Files(t, filepath.Join("..", "..", "testdata", "flink")) {
		t.Run(name, func(t *testing.T) {
			tenv := newEnvironment(t, "execution.runtime-mode", "streaming", "parallelism.default", "1", "table.local-time-zone", "UTC")
			for _, c := range conformance.Prepare(t, path, t.TempDir()) {
				if c.Heading == "statement error" {
					continue
				}
				script, err := scriptOf(tenv, c.SQL)
				if mistake, ok := errors.AsType[*diag.Error](err); ok && c.IsQuery() && mistake.Code == diag.Unsupported && mistake.Span.Known() {
					refused = append(refused, fmt.Sprintf("%s:%d: %v", name, c.Line, err))
				} else if err != nil {
					t.Errorf("%s:%d: %s\n%v", path, c.Line, c.SQL, err)
				} else if script == nil {
					continue
				} else if fault := c.Check(readBack(t, script)); fault != "" {
					t.Errorf("%s:%d: %s\n%s\n%s", path, c.Line, c.SQL, script.Statement, fault)
				}
			}
		})
	}
}
