package userpath

import (
	"path/filepath"
	"runtime"
	"testing"
)

func TestExpand(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	cases := map[string]string{
		"~/a/b": filepath.Join(home, "a", "b"), "~a": "~a", "a/~/b": "a/~/b", "": "",
		"file:///a/b": "/a/b", "file:/a": "/a", "file://a": "a", "file:a": "file:a", "s3://a/b": "s3://a/b",
	}
	if runtime.GOOS == "windows" {
		cases["file:///C:/a"], cases["file:/C:/a"], cases[`~\a`] = "C:/a", "C:/a", filepath.Join(home, "a")
	}
	for path, want := range cases {
		if got := Expand(path); got != want {
			t.Errorf("%q gives %q, want %q", path, got, want)
		}
	}
}
