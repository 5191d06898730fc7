package spec

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyATemporaryProgramIsCopied(t *testing.T) {
	t.Setenv("TMPDIR", "/scratch")
	for program, want := range map[string]bool{
		"/usr/local/bin/runnel":                               false,
		"/home/u/go/bin/runnel":                               false,
		"/scratchpad/runnel":                                  false,
		"/home/u/go-builds/runnel":                            false,
		"/elsewhere/go-build123/b001/exe/runnel":              true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/runnel": true,
	} {
		if got := isTemporary(filepath.FromSlash(program)); got != want {
			t.Errorf("isTemporary(%s) = %v", program, got)
		}
	}
}

func TestDataDirIsJupyters(t *testing.T) {
	for _, c := range []struct{ goos, variable, want string }{
		{"linux", "", "home/.local/share/jupyter"},
		{"linux", "XDG_DATA_HOME", "set/jupyter"},
		{"darwin", "XDG_DATA_HOME", "home/Library/Jupyter"},
		{"windows", "APPDATA", "set/jupyter"},
		{"darwin", "JUPYTER_DATA_DIR", "set"},
	} {
		t.Setenv("HOME", "home")
		t.Setenv("USERPROFILE", "home")
		for _, variable := range []string{"XDG_DATA_HOME", "APPDATA", "JUPYTER_DATA_DIR"} {
			if t.Setenv(variable, ""); variable == c.variable {
				t.Setenv(variable, "set")
			}
		}
		if got, err := dataDir(c.goos); err != nil || filepath.ToSlash(got) != c.want {
			t.Errorf("%v: got %s, %v", c, got, err)
		}
	}
}
