package flow

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/internal/checkpoint"
)

// These are version 1, which must stay readable.
const (
	storedID    = "0123456789abcdef0123456789abcdef"
	storedShape = `{"version":1,"name":"totals","steps":["Scan bids","Sink totals"]}`
	storedTrail = `{"version":1,"id":"` + storedID + `","program":"5d3c1a77","shape":` + storedShape + `,"from":"/saved/savepoint-1","finished":false,"stopped":true}`
)

func TestStoredTrailsAndShapes(t *testing.T) {
	folder := t.TempDir()
	for _, version := range []string{`"version":1`, `"version":2`} {
		for name, content := range map[string]string{trailName: storedTrail, shapeName: storedShape} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(strings.Replace(content, `"version":1`, version, 1)), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		last, trailErr := readTrail(folder)
		ofSavepoint, savepointErr := shapeOf(folder)
		ofCheckpoint, checkpointErr := shapeOf(filepath.Join(folder, storedID, "chk-3"))
		for _, err := range []error{trailErr, savepointErr, checkpointErr} {
			if isLater := version != `"version":1`; isLater != (err != nil) || isLater && !errors.Is(err, checkpoint.ErrNewer) {
				t.Fatalf("with %s: %v", version, err)
			}
		}
		if trailErr != nil {
			continue
		}
		const want = "5d3c1a77 /saved/savepoint-1 false true totals [Scan bids Sink totals] [Scan bids Sink totals]\n"
		if got := fmt.Sprintln(last.Program, last.From, last.Finished, last.Stopped, ofSavepoint.Name, ofSavepoint.Steps, ofCheckpoint.Steps); got != want {
			t.Errorf("got %s", got)
		}
		if err := last.write(); err != nil {
			t.Fatal(err)
		}
		if written, _ := os.ReadFile(filepath.Join(folder, trailName)); string(written) != storedTrail {
			t.Errorf("it is written as %s", written)
		}
	}
}
