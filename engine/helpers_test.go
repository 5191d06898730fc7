package engine_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// newEnvironments applies settings, given as keys and values in turn.
func newEnvironments(t testing.TB, settings ...string) (*stream.Environment, *table.Environment) {
	t.Helper()
	env := stream.NewEnvironment(engine.WithOutput(io.Discard))
	for pair := range slices.Chunk(append([]string{"table.local-time-zone", "UTC"}, settings...), 2) {
		if err := env.Config().Set(pair[0], pair[1]); err != nil {
			t.Fatal(err)
		}
	}
	return env, table.NewEnvironment(env)
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func execute(t testing.TB, tenv *table.Environment, sql string) *table.Result {
	t.Helper()
	result, err := tenv.ExecuteSQL(sql)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
