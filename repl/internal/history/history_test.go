package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// reopened returns the entries that a new session finds, after one has added some.
func reopened(t *testing.T, path string, added ...string) (entries []string) {
	t.Helper()
	h, err := Open(path, strings.Clone)
	for _, text := range added {
		if err == nil {
			err = h.Add(text)
		}
	}
	if err == nil {
		h, err = Open(path, strings.Clone)
	}
	if err != nil {
		t.Fatal(err)
	}
	for at := range h.Len() {
		_, text, _ := h.Find(at-1, 1, func(string) bool { return true })
		entries = append(entries, text)
	}
	return entries
}

func TestDamagedLinesCostOnlyThemselves(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	content := `{"v":1,"text":"old"}` + "\nnoise\n" + `{"v":2,"text":"unknown"}` + "\n" + `{"v":1,"te`
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, want := reopened(t, path, "two\nlines", "two\nlines"), []string{"old", "two\nlines"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheFileIsBoundedAndKeepsTheNewest(t *testing.T) {
	var added []string
	for i := range 3 * fileLimit / entryLimit {
		added = append(added, strings.Repeat("x", entryLimit-i))
	}
	got := reopened(t, filepath.Join(t.TempDir(), "history"), added...)
	if len(got) < fileLimit/entryLimit || len(got) == len(added) || !slices.Equal(got, added[len(added)-len(got):]) {
		t.Errorf("kept %d of %d entries, or not the newest", len(got), len(added))
	}
}
