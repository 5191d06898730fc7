//go:build integration

package jupyter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestALessonsNotebook executes a lesson as it is written, and with its answer mended.
func TestALessonsNotebook(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err == nil {
		err = dependOnSources(root)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("PYTHONPYCACHEPREFIX", filepath.Join(root, ".tools", "pycache"))
	folder := t.TempDir()
	runnel, python := filepath.Join(folder, "runnel"), filepath.Join(root, ".tools", "python", "bin", "python")
	run(t, root, "go", "build", "-o", runnel, ".")
	run(t, folder, runnel, "kernel", "install")
	run(t, folder, runnel, "learn", "late", "--notebook", "late.ipynb")

	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	written := read("late.ipynb")
	mended := strings.ReplaceAll(written, "AllowedLateness(3 *", "AllowedLateness(8 *")
	for verdict, notebook := range map[string]string{"Not yet: 1 row missing": written, "Right. Your answer": mended} {
		if err := os.WriteFile(filepath.Join(folder, "late.ipynb"), []byte(notebook), 0o600); err != nil {
			t.Fatal(err)
		}
		run(t, folder, python, "-m", "nbconvert", "--to", "notebook", "--execute", "--inplace", "late.ipynb")
		if executed := read("late.ipynb"); !strings.Contains(executed, verdict) {
			t.Errorf("the notebook does not say %q:\n%s", verdict, executed)
		}
	}
}
