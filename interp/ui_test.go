package interp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/runnel/runnel/internal/render"
)

func TestThereIsOneDashboardUntilItIsStopped(t *testing.T) {
	session, output := newSession(t)
	run := func(cell, want string) {
		t.Helper()
		for err := range session.Run(t.Context(), Cell{Text: cell}) {
			if err != nil {
				output.Show(render.Problem{Err: err})
			}
		}
		if shown := output.take(); !strings.Contains(shown, want) {
			t.Errorf("%s: got %q, want %q", cell, shown, want)
		}
	}
	run("%ui stop", "no dashboard is running")
	run("%ui 70000", "is no port")
	run("%ui", "/#token=")
	first := session.ui.running
	run("%ui", first.URL())
	run(fmt.Sprint("%ui ", first.Port()), first.URL())
	run(fmt.Sprint("%ui ", first.Port()-1), "already on port")
	run("%ui stop", "has stopped")
	run(fmt.Sprint("%ui ", first.Port()), fmt.Sprint("http://127.0.0.1:", first.Port(), "/"))
	run("%reset\n%ui stop", "no dashboard is running")
}
