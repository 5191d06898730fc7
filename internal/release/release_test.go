package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallModule stands in for runnel, which takes minutes to compile with other flags.
func smallModule(t *testing.T) string {
	tree := fstest.MapFS{}
	for name, content := range map[string]string{
		"go.mod":  "module example.com/small\ngo 1.26\nrequire example.com/used v1.2.3\nreplace example.com/used => ./used\n",
		"main.go": "package main\nimport \"example.com/used/inner\"\nfunc main() { print(inner.Word) }\n",
		"LICENSE": "ours", "README.md": "read me", "docs/page.md": "a page", "examples/a.sql": "SELECT 1;", "examples/a_test.go": "package a",
		"used/go.mod": "module example.com/used\n", "used/LICENSE.txt": "the module's terms",
		"used/inner/inner.go": "package inner\nconst Word = \"built\"\n", "used/inner/NOTICE": "the package's notice",
		"used/unlinked/LICENSE": "terms that do not apply",
	} {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, tree); err != nil {
		t.Fatal(err)
	}
	return folder
}

// unpack returns the files of an archive, by their names within its one folder.
func unpack(name string, archive []byte) map[string]file {
	files := map[string]file{}
	add := func(path string, mode fs.FileMode, content io.Reader) {
		_, within, _ := strings.Cut(path, "/")
		files[within] = file{path, must(io.ReadAll(content)), mode&0o111 != 0}
	}
	if filepath.Ext(name) == ".zip" {
		for _, f := range must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))).File {
			add(f.Name, f.Mode(), must(f.Open()))
		}
		return files
	}
	entries := tar.NewReader(must(gzip.NewReader(bytes.NewReader(archive))))
	for header, err := entries.Next(); err != io.EOF; header, err = entries.Next() {
		add(must(header, err).Name, header.FileInfo().Mode(), entries)
	}
	return files
}

func TestRelease(t *testing.T) {
	name, program := "runnel_devel_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz", "runnel"
	if runtime.GOOS == "windows" {
		name, program = strings.Replace(name, "tar.gz", "zip", 1), "runnel.exe"
	}
	var archive []byte
	for range 2 { // in different folders
		t.Chdir(smallModule(t))
		if err := release("dist", []string{runtime.GOOS + "/" + runtime.GOARCH}, io.Discard); err != nil {
			t.Fatal(err)
		}
		earlier := archive
		if archive = must(os.ReadFile(filepath.Join("dist", name))); earlier != nil && !bytes.Equal(archive, earlier) {
			t.Error("the second build differs from the first")
		}
	}
	if sums := must(os.ReadFile("dist/SHA256SUMS")); string(sums) != fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name) {
		t.Errorf("the checksums are %s", sums)
	}
	files := unpack(name, archive)
	want := []string{"LICENSE", "README.md", "THIRD_PARTY_NOTICES", "docs/page.md", "examples/a.sql", program}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) || !files[program].executable {
		t.Errorf("the archive holds %v, want %v", got, want)
	}
	for text, wanted := range map[string]bool{
		"Go: LICENSE": true, "example.com/used v1.2.3: LICENSE.txt\n\nthe module's terms": true, "the package's notice": true, "terms that do not apply": false,
	} {
		if strings.Contains(string(files["THIRD_PARTY_NOTICES"].content), text) != wanted {
			t.Errorf("the notices should hold %q: %t", text, wanted)
		}
	}
	if err := os.WriteFile(program, files[program].content, 0o755); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("./" + program).CombinedOutput(); string(output) != "built" {
		t.Errorf("the program says %q: %v", output, err)
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(smallModule(t))
	for _, name := range []string{"used/LICENSE.txt", "used/inner/NOTICE"} {
		if err := os.Remove(name); err != nil {
			t.Fatal(err)
		}
	}
	for target, want := range map[string]string{"linux": `no target "linux"`, runtime.GOOS + "/" + runtime.GOARCH: "no licence of example.com/used"} {
		if err := release("dist", []string{target}, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}

func TestBothKindsOfArchiveKeepContentAndMode(t *testing.T) {
	want := map[string]file{"a": {"r/a", []byte("program"), true}, "b/c": {"r/b/c", []byte("text"), false}}
	for name, pack := range map[string]func([]file, time.Time) ([]byte, error){"r.zip": packZip, "r.tar.gz": packTar} {
		if got := unpack(name, must(pack(slices.Collect(maps.Values(want)), time.Now()))); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s holds %v", name, got)
		}
	}
}
