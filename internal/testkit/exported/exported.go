// Package exported compiles the programs that %export writes, for tests.
package exported

import (
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// Program runs in a folder, and returns what it has printed.
type Program func(t *testing.T, folder string) string

// Build compiles programs in a module of their own, as a user would. Linking takes most
// of the time, so they become packages of one binary, whose argument picks one.
func Build(t *testing.T, sources map[string]string) map[string]Program {
	t.Helper()
	_, self, _, _ := runtime.Caller(0)
	project, module := filepath.Join(filepath.Dir(self), "..", "..", ".."), t.TempDir()
	write := func(name, content string) {
		path := filepath.Join(module, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(project, name))
		if err != nil {
			t.Fatal(err)
		}
		text := string(content)
		if name == "go.mod" {
			const runnel = "github.com/runnel/runnel"
			text = strings.Replace(text, runnel, "user", 1) + "\nrequire " + runnel + " v0.0.0\nreplace " + runnel + " => " + strconv.Quote(project) + "\n"
		}
		write(name, text)
	}
	binary, programs := filepath.Join(module, "programs.exe"), map[string]Program{}
	var imports, calls string
	for name, source := range sources {
		if tidy, err := format.Source([]byte(source)); err != nil || string(tidy) != source {
			t.Errorf("%s is not as gofmt writes it: %v\n%s", name, err, source)
		}
		id := "p" + strings.NewReplacer(".", "_", "/", "_").Replace(name)
		write(id+"/main.go", strings.Replace(source, "\npackage main\n", "\npackage "+id+"\n", 1)+"\nvar Main = main\n")
		imports, calls = imports+"import \"user/"+id+"\"\n", calls+"\""+id+"\": "+id+".Main,\n"
		programs[name] = func(t *testing.T, folder string) string {
			t.Helper()
			run := exec.Command(binary, id)
			run.Dir = folder
			printed, err := run.CombinedOutput()
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
			return string(printed)
		}
	}
	write("main.go", "package main\nimport \"os\"\n"+imports+"func main() { map[string]func(){\n"+calls+"}[os.Args[1]]() }\n")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary)
	build.Dir, build.Env = module, append(os.Environ(), "GOWORK=off")
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, printed)
	}
	return programs
}
