//go:build integration

package flink

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestCommittedClassesMatchTheirSource(t *testing.T) {
	home, fresh := filepath.Join(projectFolder, "engine/internal/flink"), t.TempDir()
	if out, err := exec.Command("sh", filepath.Join(home, "java/build.sh"), fresh).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	built, _ := filepath.Glob(filepath.Join(fresh, "runnel/*"))
	committed, _ := filepath.Glob(filepath.Join(home, "classes/runnel/*"))
	if len(built) == 0 {
		t.Fatal("the build gave no class")
	}
	for _, path := range append(built, committed...) {
		want, _ := os.ReadFile(filepath.Join(fresh, "runnel", filepath.Base(path)))
		got, _ := os.ReadFile(filepath.Join(home, "classes/runnel", filepath.Base(path)))
		if !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run go generate ./engine/internal/flink with JDK 17", filepath.Base(path))
		}
	}
}
