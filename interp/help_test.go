package interp

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestEveryExampleOfAPageRuns(t *testing.T) {
	for _, page := range slices.Concat(sqlPages.all(), goPages.all()) {
		t.Run(page.names[0], func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS("../examples/data")); err != nil {
				t.Fatal(err)
			}
			t.Chdir(folder)
			_, example, ok := strings.Cut(page.text, "\nExample:\n")
			if !ok {
				t.Fatal("the page has no example")
			}
			for line := range strings.Lines(example) {
				if len(line) > 80 {
					t.Errorf("a terminal would break this line, and with it the code: %s", line)
				}
			}
			session, output := newSession(t)
			for err := range session.Run(t.Context(), Cell{Text: example}) {
				if err != nil {
					t.Error(err)
				}
			}
			if shown := output.take(); strings.Contains(shown, "warning") {
				t.Error(shown)
			}
		})
	}
}

func TestEveryFunctionHasAnExample(t *testing.T) {
	session, _ := newSession(t)
	for _, name := range functionNames(session.tenv.Topics()) {
		if page := session.helpOn(name); !strings.Contains(page, "\nExample:\n") {
			t.Errorf("%s has no example:\n%s", name, page)
		}
	}
}
