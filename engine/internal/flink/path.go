package flink

import (
	"path/filepath"
	"strings"

	"github.com/runnel/runnel/internal/userpath"
)

// IsURI reports whether a path names a file system other than the local one.
func IsURI(path string) bool { return strings.Contains(userpath.Expand(path), "://") }

// URI makes a local path absolute, in the form that Flink takes. Flink does not decode its paths.
func URI(path string) string {
	if path == "" || IsURI(path) {
		return path
	}
	absolute, _ := filepath.Abs(userpath.Expand(path))
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")
}
