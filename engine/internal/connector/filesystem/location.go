package filesystem

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

// location is a file, folder or glob, and where the user named it.
type location struct {
	path string
	site diag.Span
}

// locate reads a path, which may be a file: URI or start with ~.
func locate(path string, site diag.Span) (location, error) {
	if scheme, _, ok := strings.Cut(path, "://"); ok && scheme != "file" && !strings.ContainsAny(scheme, `/\`) {
		return location{}, diag.Errorf(site, diag.Unsupported, "%s:// paths are not supported", scheme).Hintf("copy the data to a local folder")
	}
	if path = userpath.Expand(path); path == "-" || path == "/dev/stdin" {
		path = stdinPath()
	}
	if path == "" {
		return location{}, diag.Errorf(site, diag.Invalid, "the path is empty").Hintf("name a file or a folder")
	}
	return location{path, site}, nil
}

// failure reports that the system refused to do something with a path.
func (l location) failure(verb, path string, err error) *diag.Error {
	if detailed, ok := errors.AsType[*fs.PathError](err); ok {
		err = detailed.Err
	}
	return diag.Errorf(l.site, diag.IO, "cannot %s %s: %w", verb, path, err)
}

type file struct {
	path     string
	size     int64
	modified time.Time
}

// isHidden spares the partition folders of a column such as _day.
func isHidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=")
}

// files lists the location's files in the order of their paths.
func (l location) files() ([]file, error) {
	if pipeAt(l.path) != nil {
		return []file{{l.path, unknownSize, time.Now()}}, nil
	}
	roots := []string{l.path}
	if _, err := os.Stat(l.path); err != nil && strings.ContainsAny(l.path, "*?[") {
		if roots, err = glob(l.path); err != nil {
			return nil, l.failure("search for", l.path, err)
		}
		if len(roots) == 0 {
			return nil, diag.Errorf(l.site, diag.IO, "no file matches %s", l.path).Hintf("%s", whereRelative(l.path))
		}
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, l.missing()
	}
	var files []file
	for _, root := range roots {
		if err := l.walk(root, nil, &files); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return slices.Compact(files), nil
}

// glob is filepath.Glob, except that a wildcard matches no hidden name, and that
// a ** stands for any number of folders.
func glob(pattern string) ([]string, error) {
	pattern = filepath.Clean(pattern)
	dir, name := filepath.Split(pattern)
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}, nil
	}
	if _, err := filepath.Match(name, ""); err != nil {
		return nil, err
	}
	parents, err := glob(dir)
	var matches []string
	for i := 0; i < len(parents); i++ {
		entries, _ := os.ReadDir(parents[i]) // a parent may be a plain file
		for _, entry := range entries {
			path := filepath.Join(parents[i], entry.Name())
			switch matched, _ := filepath.Match(name, entry.Name()); {
			case !matched || isHidden(entry.Name()) && !isHidden(name):
			case name != "**":
				matches = append(matches, path)
			case entry.IsDir():
				parents = append(parents, path)
			}
		}
	}
	if name == "**" {
		return parents, err
	}
	return matches, err
}

// walk lists the files at path. It follows links, except to the folders above.
func (l location) walk(path string, above []fs.FileInfo, files *[]file) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return l.failure("read", path, err)
	case info.Mode().IsRegular():
		*files = append(*files, file{path, info.Size(), info.ModTime()})
		return nil
	case !info.IsDir():
		return diag.Errorf(l.site, diag.Unsupported, "%s is a device, or a pipe among other files", path).
			Hintf("save its content to a file; a pipe can be read if the path names it alone")
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return l.failure("read", path, err)
	}
	for _, entry := range entries {
		if !isHidden(entry.Name()) {
			if err := l.walk(filepath.Join(path, entry.Name()), append(above, info), files); err != nil {
				return err
			}
		}
	}
	return nil
}

// missing reports that the path does not exist, and looks for the name that was meant.
func (l location) missing() error {
	err := diag.Errorf(l.site, diag.IO, "%s: %w", l.path, fs.ErrNotExist).Hintf("%s", whereRelative(l.path))
	err.Message = "no file or folder " + l.path
	for path, below := filepath.Clean(l.path), ""; path != filepath.Dir(path); path = filepath.Dir(path) {
		dir, name := filepath.Split(path)
		entries, readErr := os.ReadDir(filepath.Dir(path))
		if readErr != nil {
			below = filepath.Join(name, below)
			continue
		}
		if near, ok := nearestName(name, entries); ok {
			return err.Hintf("did you mean '%s'?", filepath.Join(dir, near, below))
		}
		break
	}
	return err
}

// nearestName finds an entry that has the same name but for its extension or a slip.
func nearestName(name string, entries []fs.DirEntry) (string, bool) {
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	var stems []string
	byStem := map[string]string{}
	for _, entry := range entries {
		s := stem(entry.Name())
		if _, seen := byStem[s]; !seen || filepath.Ext(entry.Name()) == filepath.Ext(name) {
			stems, byStem[s] = append(stems, s), entry.Name()
		}
	}
	near, ok := diag.Nearest(stem(name), stems)
	return byStem[near], ok && byStem[near] != name
}

func whereRelative(path string) string {
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		return "a relative path starts from " + dir
	}
	return "check the path"
}
