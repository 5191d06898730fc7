package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// binaries is the folder that holds runnel, once a test has installed it.
var binaries string

func install(t *testing.T) {
	if binaries != "" {
		return
	}
	var err error
	binaries, err = os.MkdirTemp("", "runnel-manual-")
	must(t, err)
	output(t, "go", "install", ".")
}

// output runs a program in the project's folder.
func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = project, append(os.Environ(), "GOBIN="+binaries), &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, &complaints)
	}
	return string(printed)
}

// inShell runs lines in the reader's folder, which is also the home folder.
func (r *reader) inShell(lines string) (string, error) {
	path := []string{binaries, filepath.Join(project, ".tools", "python", "bin"), os.Getenv("PATH")}
	return r.shell(lines, r.folder,
		"PATH="+strings.Join(path, string(filepath.ListSeparator)), "HOME="+r.folder, "GOMAXPROCS=2",
		"XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_STATE_HOME=", "JUPYTER_DATA_DIR=",
		"PYTHONPYCACHEPREFIX="+filepath.Join(project, ".tools", "pycache"))
}

// inCheckout runs lines in the project's folder. Those that CI runs are left to
// it, since they lead back to this test or to its servers.
func (r *reader) inCheckout(lines string) (string, error) {
	byCI := []string{".ci/run"}
	unwrapped := strings.ReplaceAll(read(r.t, ".ci/run"), "step with_spare_memory ", "step ")
	for line := range strings.Lines(unwrapped) {
		if step, ok := strings.CutPrefix(withoutComment(line), "step "); ok {
			byCI = append(byCI, step)
		}
	}
	rest := slices.DeleteFunc(strings.Split(lines, "\n"), func(line string) bool { return slices.Contains(byCI, withoutComment(line)) })
	if slices.ContainsFunc(rest, func(line string) bool { return strings.HasPrefix(line, "go test") || strings.HasPrefix(line, "test/") }) {
		r.t.Fatalf("%s has tests that .ci/run does not run:\n%s", r.page.name, strings.Join(rest, "\n"))
	}
	return r.shell(strings.Join(rest, "\n"), project, "GOBIN="+binaries)
}

func withoutComment(line string) string {
	line, _, _ = strings.Cut(line, " #")
	return strings.TrimSpace(line)
}

func (r *reader) shell(lines, folder string, variables ...string) (string, error) {
	command := exec.CommandContext(r.ctx, "sh", "-ec", lines)
	command.Dir, command.Env, command.WaitDelay = folder, append(os.Environ(), variables...), 10*time.Second
	printed, err := command.CombinedOutput()
	return string(printed), err
}
