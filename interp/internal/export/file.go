// Package export writes what a session has run as a file that stands on its own.
package export

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Every export holds Mark, in whose place Write puts a checksum of the whole. So an
// export can be told from a file that somebody has written or changed.
const Mark = "Exported by runnel [00000000]"

var anyMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Exported by runnel \[[0-9a-f]{8}\]`) })

func signed(content string) string {
	return strings.Replace(content, Mark, fmt.Sprintf("Exported by runnel [%08x]", crc32.ChecksumIEEE([]byte(content))), 1)
}

// The reasons why Write keeps a file.
var (
	ErrForeign = errors.New("exists, and is no export")
	ErrChanged = errors.New("has been changed since it was exported")
)

// Write replaces a file only if it is an export as that was written, or if told to.
func Write(path, content string, overwrite bool) error {
	mode := fs.FileMode(0o666)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file", path)
	default:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		if mode = info.Mode().Perm(); !overwrite {
			if err := checkUntouched(path); err != nil {
				return err
			}
		}
	}
	// Half a script would pass for a whole one.
	hidden := filepath.Join(filepath.Dir(path), fmt.Sprintf(".exporting-%016x", rand.Uint64()))
	defer os.Remove(hidden)
	if err := os.WriteFile(hidden, []byte(signed(content)), mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return os.Rename(hidden, path)
}

func checkUntouched(path string) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	switch mark := anyMark().Find(old); {
	case mark == nil:
		return ErrForeign
	case signed(strings.Replace(string(old), string(mark), Mark, 1)) != string(old):
		return ErrChanged
	default:
		return nil
	}
}

// WithoutMark removes the line that a script has from an earlier export.
func WithoutMark(text string) string {
	if mark := anyMark().FindString(text); mark != "" {
		return strings.NewReplacer("// "+mark, "", "-- "+mark, "").Replace(text)
	}
	return text
}
