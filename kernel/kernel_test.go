package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// TestMain lets this binary stand in for "runnel kernel ...".
func TestMain(m *testing.M) {
	var err error
	switch args := os.Args[1:]; {
	case len(args) < 2 || args[0] != "kernel":
		os.Exit(m.Run())
	case args[1] == "install":
		err = Install(os.Stdout)
	default:
		err = Run(context.Background(), Options{ConnectionFile: args[len(args)-1], OnlySQL: slices.Contains(args, "--sql"), Log: os.Stderr})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func writeConnection(t *testing.T, dir string, changes object) (path string) {
	t.Helper()
	fields := object{
		"transport": "ipc", "ip": filepath.Join(dir, "k"), "key": testKey, "signature_scheme": "hmac-sha256",
		"shell_port": 1, "control_port": 2, "stdin_port": 3, "iopub_port": 4, "hb_port": 5,
	}
	maps.Copy(fields, changes)
	content, err := json.Marshal(fields)
	check(t, err)
	path = filepath.Join(dir, "connection.json")
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

// installFromTemporaryBinary does what "go run . kernel install" does.
func installFromTemporaryBinary(t *testing.T) (dataDir string) {
	t.Helper()
	dataDir = t.TempDir()
	t.Setenv("JUPYTER_DATA_DIR", dataDir)
	self, err := os.Executable()
	check(t, err)
	content, err := os.ReadFile(self)
	check(t, err)
	temporary := filepath.Join(t.TempDir(), filepath.Base(self))
	check(t, os.WriteFile(temporary, content, 0o755))
	report, err := exec.Command(temporary, "kernel", "install").CombinedOutput()
	contains(t, string(report), "Jupyter will run a copy", "runnel-sql")
	check(t, err)
	check(t, os.Remove(temporary))
	return dataDir
}

func TestInstalledKernelsOutliveATemporaryBinary(t *testing.T) {
	dataDir := installFromTemporaryBinary(t)
	for name, language := range map[string]string{"runnel": "go", "runnel-sql": "sql"} {
		content, err := os.ReadFile(filepath.Join(dataDir, "kernels", name, "kernel.json"))
		check(t, err)
		var spec struct {
			Argv     []string
			Language string
		}
		check(t, json.Unmarshal(content, &spec))
		equal(t, spec.Language, language)

		dir, err := os.MkdirTemp("", "k") // a socket's path must be short
		check(t, err)
		t.Cleanup(func() { os.RemoveAll(dir) })
		spec.Argv[slices.Index(spec.Argv, "{connection_file}")] = writeConnection(t, dir, nil)
		process := exec.CommandContext(t.Context(), spec.Argv[0], spec.Argv[1:]...)
		process.Stderr = os.Stderr
		check(t, process.Start())

		prefix := "ipc://" + filepath.Join(dir, "k-")
		c := connect(t, addresses{shell: prefix + "1", control: prefix + "2", stdin: prefix + "3", iopub: prefix + "4"})
		equal(t, c.shell.ask("kernel_info", object{}).get("language_info", "name"), language)
		contains(t, c.result("SELECT 6 * 7;").plain(), "42")
		c.control.ask("shutdown", object{})
		check(t, process.Wait())
	}
}

func TestInstallSaysWhatToDoIfItCannotWrite(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	t.Setenv("JUPYTER_DATA_DIR", file)
	contains(t, Install(io.Discard), "cannot install", "JUPYTER_DATA_DIR")
}

func TestABadConnectionFileIsRefused(t *testing.T) {
	dir := t.TempDir()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, changes := range map[string]object{
		`not "udp"`:      {"transport": "udp"},
		`no "ip"`:        {"ip": ""},
		"five ports":     {"hb_port": 0},
		`not "hmac-md5"`: {"signature_scheme": "hmac-md5"},
		"CURVE":          {"curve_secretkey": "key"},
		"cannot open":    {"ip": filepath.Join(dir, "missing", "k")},
	} {
		contains(t, Run(ended, Options{ConnectionFile: writeConnection(t, dir, changes), Log: io.Discard}), want)
	}
	contains(t, Run(ended, Options{ConnectionFile: filepath.Join(dir, "missing.json")}), "cannot read", "missing.json")
}
