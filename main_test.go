package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/runnel/runnel/repl"
)

func TestCommandLine(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"a.sql": "SELECT 1 AS n;", "a.runnel": "n := 2\nSELECT ${n} AS n;", "go.sql": "n := 2",
		"init.sql":       "CREATE VIEW v AS SELECT 7 AS n;",
		"windows.runnel": "\ufeff%%go\r\nn := 4\r\n%%sql\r\nSELECT ${n} AS n;\r\n",
		"quit.sql":       "SELECT 1 AS n; QUIT;\nSELECT x;",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const (
		one     = "SELECT 1 AS n;"
		box     = "┌─────┐\n│   n │\n│ INT │\n├─────┤\n│   1 │\n└─────┘\n"
		counted = "SELECT COUNT(*) AS n FROM (VALUES (1), (2)) AS t(v);"
		stream  = "--set=execution.runtime-mode=streaming"
	)
	version := fmt.Sprintf("runnel version (devel) %s %s/%s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	csv := func(args ...string) []string { return append([]string{"run", "--format=csv"}, args...) }
	for _, c := range []struct {
		name          string
		args          []string
		stdin         string
		status        int
		stdout, notes string // all of standard output, and a part of standard error
	}{
		{name: "piped input", stdin: one, stdout: box, notes: "1 row · batch"},
		{name: "piped mistake", stdin: "SELECT x;", status: 1, notes: "stdin:1:8: "},
		{name: "table", args: []string{"run", "-e", one}, stdout: box},
		{name: "csv", args: csv("-e", "SELECT '=1' AS f, 2 AS n"), stdout: "f,n\n=1,2\n"},
		{name: "jsonl", args: []string{"run", "--format=jsonl", "-e", one}, stdout: `{"n":1}` + "\n"},
		{name: "markdown", args: []string{"run", "--format=markdown", "-e", one}, stdout: "| n |\n| ---: |\n| 1 |\n\n"},
		{name: "transcript", args: []string{"run", "--format=transcript", "-e", one}, stdout: `{"columns":["n"],"types":["INT"],"rows":[["+I","1"]]}` + "\n"},
		{name: "SQL file", args: csv("a.sql"), stdout: "n\n1\n"},
		{name: "mixed file", args: csv("a.runnel"), stdout: "n\n2\n"},
		{name: "Go in a SQL file", args: csv("go.sql"), status: 1, notes: "go.sql:1:"},
		{name: "standard input", args: csv("-"), stdin: one, stdout: "n\n1\n"},
		{name: "final table", args: csv(stream, "-e", counted), stdout: "n\n2\n", notes: "streaming"},
		{name: "changelog", args: csv(stream, "--changelog", "-e", counted), stdout: "op,n\n+I,1\n-U,1\n+U,2\n"},
		{name: "parameter", args: csv("--param", "who=it's", "-e", "SELECT ${who} AS w"), stdout: "w\nit's\n"},
		{name: "unknown setting", args: csv("--set", "paralelism.default=1", "-e", one), stdout: "n\n1\n", notes: "warning: "},
		{name: "init script", args: csv("--init=init.sql", "-e", "DROP VIEW v;\n%reset\nSELECT * FROM v;"), stdout: "n\n7\n"},
		{name: "failed init script", args: csv("--init=go.sql", "-e", one), status: 1, notes: "go.sql:1:"},
		{name: "missing init script", args: csv("--init=b.sql", "-e", one), status: 1, notes: "cannot read the init script"},
		{name: "first failure", args: csv("-e", "SELECT x; "+one), status: 1, notes: "-e:1:8: "},
		{name: "keep going", args: csv("--keep-going", "-e", "SELECT x; "+one), status: 1, stdout: "n\n1\n"},
		{name: "empty cluster", args: csv("--cluster=", "-e", one), status: 2, notes: "it needs a URL"},
		{name: "wrong gateway", args: csv("--gateway=ftp://x", "-e", one), status: 2, notes: "must be a URL"},
		{name: "query without a gateway", args: csv("--cluster=127.0.0.1:1", "-e", one), stdout: "n\n1\n", notes: "ran locally"},
		{name: "wrong format", args: []string{"run", "--format=xml", "-e", one}, status: 2, notes: "must be one of table, csv"},
		{name: "wrong setting", args: csv("--set=execution.runtime-mode=fast", "-e", one), status: 2, notes: "fast"},
		{name: "pair without a value", args: csv("--param=who", "-e", one), status: 2, notes: "key=value"},
		{name: "no script", args: csv(), status: 2, notes: "either one file"},
		{name: "two scripts", args: csv("a.sql", "-e", one), status: 2, notes: "either one file"},
		{name: "missing script", args: csv("b.sql"), status: 2, notes: "b.sql"},
		{name: "unknown flag", args: []string{"--fast"}, status: 2, notes: "unknown flag"},
		{name: "script without run", args: []string{"a.sql"}, status: 2, notes: "runnel run FILE"},
		{name: "misspelt command", args: []string{"kernal"}, status: 2, notes: `did you mean "kernel"?`},
		{name: "version", args: []string{"version"}, stdout: version},
		{name: "version as a flag", args: []string{"--version"}, stdout: version},
		{name: "lines of code", args: csv("-e", "n := 3", "-e", "SELECT ${n} AS n"), stdout: "n\n3\n"},
		{name: "no code", args: csv("-e", "")},
		{name: "pair without a key", args: csv("--set", "=1", "-e", one), status: 2, notes: "key=value"},
		{name: "empty path", args: csv("--from=", "-e", one), status: 2, notes: "it needs a PATH"},
		{name: "two paths", args: csv("--from=a", "--from=b", "-e", one), status: 2, notes: "only once"},
		{name: "two init scripts", args: csv("--init=init.sql", "--init=a.sql", "-e", one), status: 2, notes: "only once"},
		{name: "flag against setting", args: csv("--from=a", "--set=execution.savepoint.path=b", "-e", one), status: 2, notes: "different values"},
		{name: "flag of another command", args: []string{"--set=a=b", "learn"}, status: 2, notes: "unknown flag"},
		{name: "unknown topic", args: []string{"help", "kernel", "instal"}, status: 2, notes: `did you mean "install"?`},
		{name: "kernel alone", args: []string{"kernel"}, status: 2, notes: "runnel kernel install"},
		{name: "unknown shell", args: []string{"completion", "tcsh"}, status: 2, notes: "bash, zsh, fish, powershell"},
		{name: "script from Windows", args: csv("windows.runnel"), stdout: "n\n4\n"},
		{name: "exit", stdin: one + "\nexit\nSELECT x;", stdout: box},
		{name: "exit in SQL", args: []string{"run", "quit.sql"}, stdout: box},
		{name: "unknown command", args: []string{"walk"}, status: 2, notes: "unknown command"},
	} {
		t.Run(c.name, func(t *testing.T) {
			status, stdout, stderr := runWith(c.stdin, c.args...)
			if status != c.status || stdout != c.stdout || !strings.Contains(stderr, c.notes) {
				t.Errorf("status %d, want %d\nstdout %q, want %q\nstderr %q, want %q in it", status, c.status, stdout, c.stdout, stderr, c.notes)
			}
		})
	}
}

func TestDryRunWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	status, stdout, stderr := runWith("", "run", "--dry-run", "-e",
		"CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv'); INSERT INTO t VALUES (1);")
	if written, err := os.ReadDir("."); status != 0 || stdout == "" || len(written) > 0 || err != nil {
		t.Errorf("status %d, plan %q, errors %q; wrote %v (%v)", status, stdout, stderr, written, err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestLostOutputFailsTheScript(t *testing.T) {
	for _, code := range []string{"SELECT 1", "%help", "fmt.Println(1)"} {
		var errs bytes.Buffer
		status := run([]string{"run", "-e", code}, repl.Streams{Stdin: strings.NewReader(""), Stdout: fullDisk{}, Stderr: &errs})
		if status != repl.Failed || strings.Count(errs.String(), "no space left") != 1 {
			t.Errorf("%s: status %d, errors %q", code, status, &errs)
		}
	}
}

func runWith(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	// With nil, cobra would read the test's own arguments.
	status = run(append([]string{}, args...), repl.Streams{Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &errs})
	return status, out.String(), errs.String()
}

func TestInstalledKernelsStartConnected(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("JUPYTER_DATA_DIR", folder)
	var out bytes.Buffer
	status := run([]string{"kernel", "install", "--gateway", "localhost:8083"}, repl.Streams{Stdout: &out, Stderr: &out})
	spec, _ := os.ReadFile(folder + "/kernels/runnel-sql/kernel.json")
	if status != 0 || !strings.Contains(string(spec), `"--gateway=localhost:8083"`) {
		t.Errorf("status %d: %s%s", status, &out, spec)
	}
}
