//go:build unix

package spec

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestProgramKeepsALinkToItself(t *testing.T) {
	own, err := os.Executable()
	link := filepath.Join(t.TempDir(), "link"+filepath.Ext(own))
	if err := errors.Join(err, os.Symlink(own, link)); err != nil {
		t.Fatal(err)
	}
	for startedAs, want := range map[string]string{link: link, "go": own, "no such program": own} {
		if got, err := Program(startedAs); got != want {
			t.Errorf("started as %s: got %s, %v; want %s", startedAs, got, err, want)
		}
	}
}
