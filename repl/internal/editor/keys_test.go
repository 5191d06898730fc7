package editor

import (
	"strings"
	"testing"

	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl/internal/tty"
)

type brokenAssistant struct{}

func (brokenAssistant) Complete(string, int, bool) (int, []interp.Completion) { panic("broken") }
func (brokenAssistant) Inspect(string, int, bool) (string, bool)              { panic("broken") }
func (brokenAssistant) Remote() bool                                          { return false }

func TestABugInCompletionOrHelpIsShownAndKeepsTheDraft(t *testing.T) {
	for _, key := range []string{"tab", "f1"} {
		e := &Editor{assistant: brokenAssistant{}, draft: draft{buffer: bufferOf("SELECT a")}}
		if e.press(tty.Key{Name: key}); e.text != "SELECT a" || !strings.Contains(e.help, "broken") {
			t.Errorf("%s left the text %q and the help %q", key, e.text, e.help)
		}
	}
}
