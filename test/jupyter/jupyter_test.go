//go:build integration

// Package jupyter tests the kernel with Jupyter's own programs, which
// test/setup.sh installs.
package jupyter

import (
	"context"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "an absolute `folder` for pictures of JupyterLab")

// run fails the test if a command does. It stops one in time to report its output.
func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	ctx := t.Context()
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-20*time.Second))
		defer cancel()
	}
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.WaitDelay = dir, 10*time.Second
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // lets it stop its servers
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	t.Logf("%s", output)
}

// dependOnSources lists the project's folders. Only other processes read them, so
// "go test" would otherwise repeat a cached result after they had changed.
func dependOnSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}

func TestJupyter(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err == nil {
		err = dependOnSources(root)
	}
	if err != nil {
		t.Fatal(err)
	}
	python := filepath.Join(root, ".tools", "python", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		t.Fatalf("run test/setup.sh first: %v", err)
	}
	for _, name := range []string{"JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("PYTHONPYCACHEPREFIX", filepath.Join(root, ".tools", "pycache"))
	t.Setenv("RUNNEL_SCREENSHOTS", *screenshots)
	// Every test below runs what is left when "go run" has cleaned up.
	run(t, root, "go", "run", ".", "kernel", "install")

	for _, module := range []string{"test_protocol", "test_console", "test_notebooks", "test_lab", "test_dashboard"} {
		t.Run(module, func(t *testing.T) {
			if module == "test_protocol" {
				t.Setenv("PATH", t.TempDir()) // a kernel needs no Go, nor any other program
			}
			run(t, ".", python, "-m", "unittest", module)
		})
	}
}
