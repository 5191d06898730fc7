package local

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// position is how far a split has been read.
type position struct {
	// start is nil if rows counts from the split's beginning.
	start fmt.Stringer
	rows  int64
	// skip counts the rows after start that a restored feed has still to pass over.
	skip int64
}

// moveTo follows a reader's Position. The rows still to be passed over then lie after that.
func (p *position) moveTo(start fmt.Stringer) {
	if start != nil {
		p.start, p.rows = start, 0
	}
}

func positionOf(reader connector.Reader) fmt.Stringer {
	if positioned, ok := reader.(connector.Positioned); ok {
		return positioned.Position()
	}
	return nil
}

// count takes note of what a feed has read, and removes the rows that the job has had before.
func (f *feed) count(b *batch.Batch, err error) error {
	if b != nil {
		f.at.rows += int64(b.Len())
		if n := min(f.at.skip, int64(b.Len())); n > 0 {
			b.Selection, f.at.skip = slices.Clone(b.Rows())[n:], f.at.skip-n
		}
	}
	if errors.Is(err, io.EOF) && f.at.skip > 0 {
		return diag.Errorf(diag.Span{}, diag.Data, "%s has fewer records than the job had read of it when it was saved", f.split.Name()).
			Hintf("put the input back as it was, or start afresh")
	}
	return err
}

func (f *feed) open() (connector.Reader, error) {
	if resumable, ok := f.split.(connector.Resumable); ok && f.at.start != nil {
		return resumable.Resume(f.at.start.String(), f.wake)
	}
	return f.split.Open(f.wake)
}

// splitNames tells apart splits that have one name.
func splitNames(splits []connector.Split) []string {
	names, taken := make([]string, len(splits)), map[string]int{}
	for i, split := range splits {
		if names[i], taken[split.Name()] = split.Name(), taken[split.Name()]+1; taken[names[i]] > 1 {
			names[i] = fmt.Sprint(names[i], " #", taken[names[i]])
		}
	}
	return names
}

func (s *scanner) positions() ([]checkpoint.Split, error) {
	if step := s.stage.step; step.SharedSplits && !s.stage.ended {
		return nil, diag.Errorf(step.Node.Span, diag.Unsupported, "the subtasks of this source share its files, so their position cannot be saved").
			Hintf("set 'execution.checkpointing.interval' before the job starts")
	}
	splits := slices.Clone(s.done)
	for _, f := range s.feeds {
		saved := checkpoint.Split{Name: f.name, Rows: f.at.rows + f.at.skip, Watermark: f.watermark}
		if f.at.start != nil {
			saved.Position = f.at.start.String()
		}
		if split, ok := f.split.(connector.Fingerprinted); ok && saved.Rows > 0 {
			saved.Fingerprint = split.Fingerprint()
		}
		splits = append(splits, saved)
	}
	return splits, nil
}

// restoredSplits returns the splits of a scan, and checks that none is gone that
// the job was reading.
func (j *Job) restoredSplits(step *physical.Step) (splits []connector.Split, err error) {
	saved, splits := j.saved(j.stages[step][0].id), step.Splits
	if saved == nil || saved.Finished {
		return splits, nil
	}
	if source, ok := step.Node.Op.(*plan.Scan).Source.(connector.Recut); ok {
		var names []string
		for _, split := range saved.Splits {
			names = append(names, split.Name)
		}
		splits, err = source.SplitsNamed(names)
	}
	if err == nil {
		err = j.checkResumable(step, saved, splits)
	}
	return splits, diag.At(step.Node.Span, diag.IO, err)
}

func (j *Job) checkResumable(step *physical.Step, saved *checkpoint.Step, splits []connector.Split) error {
	switch midway := slices.ContainsFunc(saved.Splits, func(s checkpoint.Split) bool { return s.Rows > 0 && !s.Done }); {
	case midway && step.Node.Op.(*plan.Scan).Traits.Unordered:
		return diag.Errorf(diag.Span{}, diag.Unsupported, "the job was saved while it read this table, whose rows have no order to go on in").
			Hintf("start afresh, or copy the table to a file and read that")
	case midway && saved.Skipping != skipping(step):
		return diag.Errorf(diag.Span{}, diag.Invalid, "this source skips other rows than when it was saved, so its position would be wrong").
			Hintf("undo the change to the filter on it")
	}
	return j.checkUnchanged(saved.Splits, splits)
}

// checkUnchanged looks at the splits that the job was in the middle of.
func (j *Job) checkUnchanged(saved []checkpoint.Split, splits []connector.Split) error {
	names := splitNames(splits)
	for _, was := range saved {
		if was.Done || was.Rows == 0 && was.Position == "" {
			continue
		}
		at := slices.Index(names, was.Name)
		if at < 0 && j.options.Recovery.IgnoreUnclaimed {
			continue
		} else if at < 0 {
			return diag.Errorf(diag.Span{}, diag.Invalid, "the job was reading %s when it was saved, and that is gone", was.Name).
				Hintf("put it back, or go on without it: SET 'execution.state-recovery.ignore-unclaimed-state' = 'true'")
		}
		if split, ok := splits[at].(connector.Fingerprinted); ok && was.Fingerprint != "" && !split.StillHas(j.ctx, was.Fingerprint) {
			return diag.Errorf(diag.Span{}, diag.Data, "%s has changed since the job was saved, when %d of its rows had been read", was.Name, was.Rows).
				Hintf("give it the same input again, or start afresh")
		}
	}
	return nil
}

// restore puts the feeds where they were.
func (s *scanner) restore() {
	saved := s.stage.owner.job.saved(s.stage.id)
	if saved == nil {
		return
	}
	byName := map[string]checkpoint.Split{}
	for _, split := range saved.Splits {
		byName[split.Name] = split
	}
	s.feeds = slices.DeleteFunc(s.feeds, func(f *feed) bool {
		was, known := byName[f.name]
		if known {
			f.watermark = was.Watermark
		}
		if was.Position != "" {
			f.at.start = connector.Position(was.Position)
		}
		if was.Position != "" || !s.endless || s.stage.step.Node.Op.(*plan.Scan).Traits.Repeats {
			f.at.skip, f.rowsRead = was.Rows, was.Rows
		}
		if was.Done {
			s.done = append(s.done, was)
		}
		return was.Done
	})
	slices.SortStableFunc(s.feeds, func(a, b *feed) int { return cmp.Compare(a.watermark, b.watermark) })
}

func skipping(scan *physical.Step) string {
	if len(scan.Node.Op.(*plan.Scan).Conditions) == 0 {
		return ""
	}
	return scan.Detail()
}
