package flow

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Flink gives the state of a SQL job to whatever operators stand in the same places,
// so another query would take it for its own. runnel notes whose it is.

// shape tells one job's state from another's.
type shape struct {
	marked
	Name string `json:"name"`
	// Steps lists those of a SQL job that may have state. A worker checks its own.
	Steps []string `json:"steps"`
}

// shapeName is the file in a savepoint that holds its shape.
const shapeName = "runnel-job.json"

func (j *remoteRun) shape() *shape {
	s := &shape{marked: marked{markedVersion}, Name: j.name}
	if j.shipment.workers != nil {
		return s
	}
	var all []string
	hasAlike := false
	plan.Walk(func(n *plan.Node) {
		step := strings.TrimSpace(n.Op.Name() + " " + n.Op.Detail(n.Inputs))
		switch op := n.Op.(type) {
		case *plan.Project, *plan.Filter:
		case *plan.Scan:
			step = "Scan " + op.Table
			s.Steps = append(s.Steps, step)
		default:
			hasAlike, s.Steps = hasAlike || slices.Contains(s.Steps, step), append(s.Steps, step)
		}
		all = append(all, step)
	}, j.roots()...)
	if hasAlike { // only what feeds them shows whether two have changed places
		s.Steps = all
	}
	return s
}

// noteShape writes into a savepoint, if this machine sees it and knows the job's plan.
func (j *remoteRun) noteShape(savepoint string) {
	if len(j.queries) == 0 || flink.IsURI(savepoint) {
		return
	}
	content, _ := json.Marshal(j.shape())                                 // it holds only text
	_ = os.WriteFile(filepath.Join(savepoint, shapeName), content, 0o666) // without it, a restore warns
}

// shapeOf returns that of a savepoint, or of a checkpoint in a job's folder; or nil.
func shapeOf(snapshot string) (s *shape, _ error) {
	snapshot = filepath.Clean(strings.TrimSuffix(snapshot, "_metadata"))
	found, err := readMarked(filepath.Join(snapshot, shapeName), &s)
	if run := filepath.Dir(snapshot); !found && err == nil {
		var last *trail
		if last, err = readTrail(filepath.Dir(run)); err == nil && last.ID == filepath.Base(run) {
			s = last.Shape
		}
	}
	if !errors.Is(err, checkpoint.ErrNewer) {
		err = nil // it is as if there were none, of which a restore warns
	}
	return s, err
}

// checkShape refuses state that other steps have saved.
func (j *remoteRun) checkShape(saved *shape, from string) error {
	switch own := j.shape(); {
	case own.Steps == nil:
	case saved == nil:
		j.note("runnel cannot tell whether that state is of this query, and Flink does not check")
	case !slices.Equal(saved.Steps, own.Steps):
		return mistake("start without it, or go back to the query that saved it; only filters and computed columns may change, unless two steps do the same",
			"%s holds the state of other steps: %s", from, strings.Join(saved.Steps, "; "))
	}
	return nil
}
