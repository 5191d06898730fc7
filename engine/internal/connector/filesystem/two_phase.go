package filesystem

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/disk"
)

// A prepared part is known by the absolute path that it will have.

const hiddenSuffix = ".inprogress"

func hiddenPath(final string) string {
	return filepath.Join(filepath.Dir(final), "."+filepath.Base(final)+hiddenSuffix)
}

// Prepare implements connector.TwoPhase.
func (t *transaction) Prepare(subtask int) (prepared []string, err error) {
	var own []*part
	t.mu.Lock()
	for _, p := range t.parts {
		if p.subtask == subtask && p.current != "" {
			own = append(own, p)
		}
	}
	t.mu.Unlock()
	for _, p := range own {
		final, err := filepath.Abs(p.final)
		if err == nil {
			err = disk.Sync(p.hidden)
		}
		if err != nil {
			return nil, t.failure("write to", t.path, err)
		}
		prepared = append(prepared, final)
	}
	if err := t.syncFolders(prepared); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.parts, t.numbered = slices.DeleteFunc(t.parts, func(p *part) bool { return p.subtask == subtask }), true
	return prepared, nil
}

func foldersOf(paths []string) []string {
	folders := make([]string, len(paths))
	for i, path := range paths {
		folders[i] = filepath.Dir(path)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (t *transaction) syncFolders(paths []string) error {
	for _, folder := range foldersOf(paths) {
		if err := disk.Sync(folder); err != nil {
			return t.failure("write to", folder, err)
		}
	}
	return nil
}

// Publish implements connector.TwoPhase.
func (t *transaction) Publish(prepared []string) error {
	for _, final := range prepared {
		err := os.Rename(hiddenPath(final), final)
		if errors.Is(err, fs.ErrNotExist) {
			_, err = os.Stat(final)
		}
		if err != nil {
			return t.failure("commit", final, err)
		}
	}
	if err := t.syncFolders(prepared); err != nil || !t.overwrite {
		return err
	}
	old, err := t.replacedIn(foldersOf(prepared))
	if err != nil {
		return err
	}
	return t.remove(old)
}

// Discard implements connector.TwoPhase.
func (t *transaction) Discard(prepared []string) (err error) {
	for _, final := range prepared {
		err = errors.Join(err, os.Remove(hiddenPath(final)))
	}
	return err
}

// Recover implements connector.TwoPhase.
func (t *transaction) Recover(keep []string) error {
	t.numbered = true
	root := filepath.Clean(t.path) + string(filepath.Separator) // the separator follows a link
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return t.failure("read", path, err)
		}
		if !strings.HasPrefix(entry.Name(), "."+partPrefix+t.job) {
			return nil
		}
		if absolute, _ := filepath.Abs(path); slices.ContainsFunc(keep, func(final string) bool { return hiddenPath(final) == absolute }) {
			return nil
		}
		if err := os.Remove(path); err != nil {
			return t.failure("remove", path, err)
		}
		return nil
	})
}
