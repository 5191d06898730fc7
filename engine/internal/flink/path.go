package flink

import (
	"path/filepath"
	"strings"
)

// IsURI reports whether a path names a file system other than the local one.
func IsURI(path string) bool { return strings.Contains(Path(path), "://") }

// URI makes a local path absolute, in the form that Flink takes. Flink does not decode its paths.
func URI(path string) string {
	if path == "" || IsURI(path) {
		return path
	}
	absolute, _ := filepath.Abs(Path(path))
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")
}

// Path undoes URI.
func Path(uri string) string {
	if path, ok := strings.CutPrefix(uri, "file:/"); ok {
		return "/" + strings.TrimLeft(path, "/")
	}
	return uri
}
