// Package userpath reads the paths that users write in SQL, settings and commands,
// where no shell has expanded them.
package userpath

import (
	"os"
	"path/filepath"
	"strings"
)

// Expand returns the path that the system knows for a file: URI, or for a path
// below ~. It returns any other text as it is.
func Expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "file:"); ok && strings.HasPrefix(rest, "/") {
		if path = strings.TrimPrefix(rest, "//"); len(path) > 1 && filepath.VolumeName(path[1:]) != "" {
			path = path[1:] // as in file:///C:/data
		}
	}
	if len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[2:])
		}
	}
	return path
}
