package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/zip"
)

// TestGoInstallGetsTheWholeModule applies the rules by which "go install" packs a version.
func TestGoInstallGetsTheWholeModule(t *testing.T) {
	content, err := os.ReadFile("go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if module, err := modfile.Parse("go.mod", content, nil); err != nil || len(module.Replace)+len(module.Exclude) > 0 {
		t.Errorf("go install refuses a go.mod with replace or exclude (%v)", err)
	}
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name()[0] == '.' {
			continue
		}
		checked, err := zip.CheckDir(entry.Name())
		if err != nil {
			t.Error(err)
		}
		for _, omitted := range checked.Omitted {
			t.Errorf("go install would not get %v", omitted)
		}
	}
}

func TestTheBinaryNeedsNothingBesideIt(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	empty := t.TempDir()
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"run", "-e", `fmt.Println(slices.Sorted(maps.Keys(map[int]int{2: 0, 1: 0})))`}, "[1 2]"},
		{[]string{"run", "-e", `env.FromElements("to be").Map(func(s string) string { return strings.ToUpper(s) })`}, "TO BE"},
		{[]string{"run", "--set=table.local-time-zone=Asia/Kolkata", "-e", "SELECT TO_TIMESTAMP_LTZ(0, 3)"}, "05:30:00"},
		{[]string{"learn", "windows", "--verify"}, "Verified"},
		{[]string{"kernel", "install"}, "Installed the kernel runnel-sql in " + filepath.Join(empty, "kernels")},
	} {
		command := exec.Command(self, c.args...)
		command.Dir, command.Env = empty, []string{asRunnel + "=1", "PATH=" + empty, "GOROOT=" + empty, "JUPYTER_DATA_DIR=" + empty}
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), c.want) {
			t.Errorf("%v: %v; want %q in:\n%s", c.args, err, c.want, output)
		}
	}
}
