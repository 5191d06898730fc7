package local

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// saved returns what the job's snapshot has of a step, or nil.
func (j *Job) saved(id string) *checkpoint.Step {
	if recovery := j.options.Recovery; recovery != nil && recovery.From != nil && id != "" {
		return recovery.From.Step(id)
	}
	return nil
}

// checkClaims reports the saved state that no step of the job could take.
func (j *Job) checkClaims() error {
	recovery := j.options.Recovery
	if recovery == nil || recovery.From == nil {
		return nil
	}
	byID := map[string]*stage{}
	for _, step := range j.graph.Steps {
		byID[j.stages[step][0].id] = j.stages[step][0]
	}
	var unclaimed []string
	for _, saved := range recovery.From.Steps {
		s, hasOutput := byID[saved.ID], len(saved.Prepared) > 0 && !recovery.From.Published()
		if s == nil && (len(saved.Parts)+len(saved.Splits) > 0 || hasOutput) {
			unclaimed = append(unclaimed, fmt.Sprintf("%q", saved.ID))
		}
		if s != nil && j.guest != nil && !saved.Place.Fits(s.place) {
			return diag.Errorf(s.step.Node.Span, diag.Invalid, "the saved state of %q may be another step's: several do the same, and they have changed", s.id).
				Hintf("undo the change; steps with a UID can be moved")
		}
		if s != nil && len(saved.Parts) > 0 && saved.Windows != s.step.Node.Windows() {
			return diag.Errorf(s.step.Node.Span, diag.Type, "the saved state of %q no longer fits: its windows were %q, and are now %q", s.id, saved.Windows, s.step.Node.Windows()).
				Hintf("undo the change, or start without the savepoint")
		}
		for i := 0; s != nil && i < len(saved.Parts); i++ {
			if err := s.checkFit(saved.Parts[i]); err != nil {
				return err
			}
		}
	}
	if len(unclaimed) == 0 || recovery.IgnoreUnclaimed {
		return nil
	}
	return diag.Errorf(diag.Span{}, diag.Invalid, "%s holds state of %s, and this job has no such step", recovery.From, strings.Join(unclaimed, " and ")).
		Hintf("give a Go step that UID, or drop the state with SET 'execution.state-recovery.ignore-unclaimed-state' = 'true'")
}

func (s *stage) checkFit(part checkpoint.Part) error {
	describe := func(columns []checkpoint.Column) string {
		var list []string
		for _, column := range columns {
			list = append(list, column.Name+" "+column.Type)
		}
		return "(" + strings.Join(list, ", ") + ")"
	}
	needs := "has no such state"
	if at := slices.IndexFunc(s.state, func(t state.Table) bool { return t.Name == part.Table }); at >= 0 {
		columns := checkpoint.ColumnsOf(s.state[at].Columns)
		fits := slices.EqualFunc(columns, part.Columns, func(a, b checkpoint.Column) bool { return a.Type == b.Type })
		// A UID stays when a step is keyed by another field.
		if keys := len(s.state[at].Keys); fits && s.step.Tuning.UID != "" && keys > 0 {
			fits = slices.Equal(columns[:keys], part.Columns[:keys])
		}
		if fits {
			return nil
		}
		needs = "now needs " + describe(columns)
	}
	return diag.Errorf(s.step.Node.Span, diag.Type, "the saved %s of %q no longer fit: they are %s, and the step %s", part.Table, s.id, describe(part.Columns), needs).
		Hintf("undo the change, or start without the savepoint")
}

// recoverOutput finishes what the snapshot had begun, and removes what came after it.
func (j *Job) recoverOutput() error {
	recovery := j.options.Recovery
	if recovery == nil || !recovery.HasRun {
		return nil
	}
	for _, t := range j.transactions {
		var prepared []string
		if saved := j.saved(t.id); saved != nil && (!recovery.From.Published() || t.waitsForEnd) {
			prepared = saved.Prepared
		}
		if err := t.recover(prepared); err != nil {
			return err
		}
	}
	return j.coordinator.publish(recovery.From, false)
}

// restore gives the stage its part of the saved state.
func (s *stage) restore() error {
	saved := s.owner.job.saved(s.id)
	switch {
	case saved == nil:
		return nil
	case saved.Finished:
		return s.finish()
	}
	// Time is set while there is no state that it could affect.
	if s.watermark = min(saved.Watermark, batch.FinalWatermark-1); s.watermark != batch.NoWatermark {
		if err := s.op.Advance(s.watermark); err != nil {
			return unlessEnough(s.after(err))
		}
	}
	for i := 0; i < len(s.state) && s.step.Phase != physical.Local; i++ {
		if err := s.restoreTable(s.state[i], saved); err != nil {
			from := s.owner.job.options.Recovery.From
			return diag.Errorf(s.step.Node.Span, diag.Type, "the saved %s of %q in %s no longer fit: %w", s.state[i].Name, s.id, from, err).
				Hintf("undo the change, or start without the savepoint")
		}
	}
	return unlessEnough(s.after(nil))
}

func (s *stage) restoreTable(table state.Table, saved *checkpoint.Step) error {
	job, index, subtasks := s.owner.job, s.owner.index, s.step.Parallelism
	unmoved := saved.Parallelism == subtasks && job.options.Recovery.From.KeyGroups == job.task.KeyGroups
	for _, part := range saved.Parts {
		byKey := len(table.Keys) > 0 && (!unmoved || part.Subtask == checkpoint.Anywhere)
		if part.Table != table.Name || !byKey && !table.Replicated && max(part.Subtask, 0)%subtasks != index {
			continue
		}
		if err := s.load(table, part, byKey); err != nil || table.Replicated {
			return err
		}
	}
	return nil
}

func (s *stage) load(table state.Table, part checkpoint.Part, byKey bool) error {
	job := s.owner.job
	rows, err := job.options.Recovery.From.Rows(part, s.goTypes())
	if err != nil {
		return err
	}
	defer rows.Close()
	b, partitioner := batch.New(types.TypesOf(table.Columns)), state.Partitioner{Groups: job.task.KeyGroups}
	for err == nil {
		if err = cmp.Or(job.ctx.Err(), rows.Next(b)); err == nil && byKey {
			b.Selection = append([]int32{}, partitioner.Split(b.Pick(table.Keys, nil), b.Rows(), s.step.Parallelism)[s.owner.index]...)
		}
		if err == nil && b.Len() > 0 {
			err = table.Load(b)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
