package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/version"
)

// file is one to write, or to put into an archive. Its name has slashes.
type file struct {
	name       string
	content    []byte
	executable bool
}

// companions are the files and folders of the module that go with the binary.
var companions = []string{"LICENSE", "README.md", "docs", "examples"}

// archiveFor builds one target's archive, all of whose files lie in a folder of its name.
func archiveFor(target string) (file, error) {
	var t toolchain
	t.goos, t.goarch, _ = strings.Cut(target, "/")
	source, err := t.run("list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return file{}, err
	}
	binary, info, err := t.build(source)
	if err != nil {
		return file{}, err
	}
	notices, err := t.notices(source)
	if err != nil {
		return file{}, err
	}
	files, err := readCompanions(source)
	if err != nil {
		return file{}, err
	}
	program, extension, pack := "runnel", ".tar.gz", packTar
	if t.goos == "windows" {
		program, extension, pack = "runnel.exe", ".zip", packZip
	}
	files = append(files, file{name: "THIRD_PARTY_NOTICES", content: notices}, file{name: program, content: binary, executable: true})
	name := fmt.Sprintf("runnel_%s_%s_%s", strings.Trim(version.Of(info), "()"), t.goos, t.goarch)
	for i := range files {
		files[i].name = path.Join(name, files[i].name)
	}
	content, err := pack(files, commitTime(info))
	return file{name: name + extension, content: content}, err
}

// readCompanions leaves out tests, and what git ignores, such as the output of an example.
func readCompanions(source string) (files []file, err error) {
	listing, _ := exec.Command("git", "-C", source, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").Output() // git is optional
	ignored, tree := strings.Split(string(listing), "\x00"), os.DirFS(source)
	for _, companion := range companions {
		err := fs.WalkDir(tree, companion, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && (entry.Name() == "testdata" || slices.Contains(ignored, name+"/")):
				return fs.SkipDir
			case entry.IsDir() || strings.HasSuffix(name, "_test.go") || slices.Contains(ignored, name):
				return nil
			}
			content, err := fs.ReadFile(tree, name)
			files = append(files, file{name: name, content: content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
