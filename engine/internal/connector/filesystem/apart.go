package filesystem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// ForOtherProcess returns a path as a process with another working folder must be given it.
func ForOtherProcess(path string, site diag.Span) (string, error) {
	at, err := locate(path, site)
	if err != nil {
		return "", err
	}
	if at.path == stdinPath() || pipeAt(at.path) != nil {
		return "", diag.Errorf(site, diag.Unsupported, "%s is a pipe of this machine, which a cluster cannot read", path).Hintf("save its content to a file")
	}
	return filepath.Abs(at.path)
}

// Rejoin implements connector.Apart.
func (t *transaction) Rejoin(subtask int, afresh bool) (leftovers []string, _ error) {
	// Other subtasks count on the folder, so it stays if this one fails.
	t.numbered, t.created = true, nil
	own := fmt.Sprintf("%s%s-%04d_", partPrefix, t.job, subtask)
	err := filepath.WalkDir(filepath.Clean(t.path)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return t.failure("read", path, err)
		}
		name, hidden := strings.CutSuffix(strings.TrimPrefix(entry.Name(), "."), hiddenSuffix)
		switch {
		case !strings.HasPrefix(name, own):
		case afresh:
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return t.failure("remove", path, err)
			}
		case hidden:
			leftovers = append(leftovers, filepath.Join(filepath.Dir(path), name))
		}
		return nil
	})
	return leftovers, err
}
