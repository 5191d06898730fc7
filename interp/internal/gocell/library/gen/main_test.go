package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The standard packages are left out, since a release of Go may add to them.
func TestEngineFilesAreFresh(t *testing.T) {
	files, err := generate("..", nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join("..", name))
		got = bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n"))
		own := strings.Contains(name, "engine") || strings.HasPrefix(name, "api/internal.")
		if err != nil || own && !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run go generate ./interp/internal/gocell/...", name)
		}
	}
}
