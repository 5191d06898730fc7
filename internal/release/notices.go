package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	noticeName = regexp.MustCompile(`(?i)^(\w+[_-])?(licen[cs]es?|copying|notice|patents)([._-].*)?$`)
	// Some modules name their licence only in a section of their README.
	licenceHeading = regexp.MustCompile(`(?im)^#+ *licen[cs]e`)
)

// dependency is a module that is linked in, or Go's own library.
type dependency struct {
	root string
	// folders are those of its linked packages and those above them, from root.
	folders map[string]bool
}

// notices returns the licences of all that is linked into the program in a folder.
// Code that a module has from others keeps its licence in its package's folder.
func (t toolchain) notices(source string) ([]byte, error) {
	const format = `{{if .Standard}}Go|{{.Root}}|{{.Dir}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}`
	listing, err := t.run("list", "-C", source, "-deps", "-f", format)
	if err != nil {
		return nil, err
	}
	dependencies := map[string]dependency{}
	for line := range strings.SplitSeq(listing, "\n") {
		fields := strings.Split(line, "|")
		if len(fields) != 3 {
			continue
		}
		if _, known := dependencies[fields[0]]; !known {
			dependencies[fields[0]] = dependency{fields[1], map[string]bool{".": true}}
		}
		folder, err := filepath.Rel(fields[1], fields[2])
		if err != nil {
			return nil, err
		}
		for folder = filepath.ToSlash(folder); folder != "."; folder = path.Dir(folder) {
			dependencies[fields[0]].folders[folder] = true
		}
	}
	text := []byte("runnel's binary contains the following software, each under its own licence.\n")
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		files, err := dependencies[name].licences()
		if err != nil || len(files) == 0 {
			return nil, fmt.Errorf("found no licence of %s: %w", name, cmp.Or(err, fs.ErrNotExist))
		}
		for _, f := range files {
			text = fmt.Appendf(text, "\n%s\n%s: %s\n\n%s\n", strings.Repeat("=", 80), name, f.name, bytes.Trim(f.content, "\r\n"))
		}
	}
	return text, nil
}

func (d dependency) licences() (files []file, _ error) {
	tree := os.DirFS(d.root)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch isNotice := noticeName.MatchString(path.Base(name)) || noticeName.MatchString(path.Base(path.Dir(name))); {
		case err != nil:
			return err
		case entry.IsDir() && !d.folders[name] && !isNotice:
			return fs.SkipDir
		case entry.IsDir() || !isNotice || path.Ext(name) == ".go":
			return nil
		}
		content, err := fs.ReadFile(tree, name)
		files = append(files, file{name: name, content: content})
		return err
	})
	if readme, _ := fs.ReadFile(tree, "README.md"); files == nil && licenceHeading.Match(readme) {
		files = []file{{name: "README.md", content: readme[licenceHeading.FindIndex(readme)[0]:]}}
	}
	return files, err
}
