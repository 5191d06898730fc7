package local

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/disk"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// restoredState gathers the pieces that Flink has dealt to a guest into a
// snapshot, which is then read as a local job's is.
type restoredState struct {
	agreed
	manifest checkpoint.Manifest
	// folder and rows are set once there is a piece.
	folder disk.Scratch
	rows   *os.File
	size   int64
}

const restoredRows = "rows"

func (r *restoredState) add(data []byte) (err error) {
	var p piece
	line, rows, _ := bytes.Cut(data, []byte("\n"))
	switch err := json.Unmarshal(line, &p); {
	case p.Version > pieceVersion:
		return checkpoint.Newer("the saved state")
	case err != nil:
		return diag.Errorf(diag.Span{}, diag.Data, "the saved state is damaged: %w", err).Hintf("restore from another savepoint")
	case p.Identity != "":
		r.agreed = p.agreed
	}
	if r.rows == nil {
		if r.folder, err = disk.NewScratch(""); err != nil {
			return err
		}
		if r.rows, err = os.Create(filepath.Join(r.folder.Path, restoredRows)); err != nil {
			return err
		}
	}
	for _, step := range p.Steps {
		for i := range step.Parts {
			step.Parts[i].File, step.Parts[i].Offset = restoredRows, step.Parts[i].Offset+r.size
		}
		r.manifest.Add(step)
	}
	r.size += int64(len(rows))
	_, err = r.rows.Write(rows)
	return err
}

func (r *restoredState) discard() {
	if r.rows != nil {
		_ = r.rows.Close() // what was written has been read, or never will be
		r.folder.Remove()
		r.rows = nil
	}
}

func (g *guest) recovery(keyGroups int) *Recovery {
	r := g.restored
	recovery := &Recovery{Identity: cmp.Or(r.Identity, g.Identity), IgnoreUnclaimed: g.IgnoreUnclaimed}
	if r.rows == nil {
		return recovery
	}
	// Flink has dealt the rows out already, so to the snapshot nothing has moved.
	for _, step := range r.manifest.Steps {
		step.Parallelism = g.Parallelism
		for i := range step.Parts {
			step.Parts[i].Subtask = g.Subtask
		}
	}
	r.manifest.KeyGroups = keyGroups
	recovery.From = &checkpoint.Snapshot{Manifest: &r.manifest, Path: r.folder.Path, Title: "Flink's savepoint"}
	return recovery
}

// openSource gives the subtask the splits that it has saved, and its share of new ones.
func (g *guest) openSource(scan *plan.Scan) (err error) {
	step, known := g.stages[0].step, g.restored.Splits
	splits, saved := step.Splits, g.job.saved(g.stages[0].id)
	if source, ok := scan.Source.(connector.Recut); ok && saved != nil {
		splits, err = source.SplitsNamed(known)
	}
	if err == nil && saved != nil {
		err = g.job.checkResumable(step, saved, splits)
	}
	if err != nil {
		return diag.At(step.Node.Span, diag.IO, err)
	}
	given := map[string]bool{} // true for its own
	for _, name := range known {
		given[name] = false
	}
	for i := 0; saved != nil && i < len(saved.Splits); i++ {
		given[saved.Splits[i].Name] = true
	}
	var own []namedSplit
	g.knownSplits = slices.Clone(known)
	for i, name := range splitNames(splits) {
		isOwn, isKnown := given[name]
		if !isKnown {
			isOwn, g.knownSplits = i%g.Parallelism == g.index, append(g.knownSplits, name)
		}
		if isOwn {
			own = append(own, namedSplit{splits[i], name})
		}
	}
	g.scanner = newScanner(g.subtask, scan, own)
	return nil
}

// markFinished keeps the steps of a task that had ended from ending a second time.
func (g *guest) markFinished() {
	isOpen := func(input *pipeInput) bool { return !slices.Contains(g.restored.EndedInputs, input.name) }
	steps := g.restored.manifest.Steps
	if g.scanner != nil && len(g.scanner.feeds) > 0 || slices.ContainsFunc(g.inputs, isOpen) ||
		slices.ContainsFunc(steps, func(step *checkpoint.Step) bool { return len(step.Parts) > 0 }) {
		return
	}
	for _, step := range steps {
		step.Finished = true
	}
}
