package local

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
)

// identify gives an ID to each step that remembers something. A step without a UID
// goes by what it does, so it keeps its state when other steps are added or changed.
// Steps that do the same are numbered. The two phases of one step share an ID.
func (j *Job) identify() {
	alike, sinks := map[string][]*physical.Step{}, j.sinksAfter()
	for _, step := range j.graph.Steps {
		if name := j.nameOf(step); name != "" {
			alike[name] = append(alike[name], step)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(alike)) {
		var places []checkpoint.Place
		for _, step := range alike[name] {
			places = append(places, checkpoint.Place{Alike: len(alike[name]), Input: digestOf(step.Node), Sinks: sinks[step]})
		}
		for k, id := range j.number(name, places) {
			for _, s := range j.stages[alike[name][k]] {
				s.id, s.place = id, places[k]
			}
		}
	}
	for _, step := range j.graph.Steps {
		if step.Phase != physical.Global {
			continue
		}
		first := j.stages[step.Inputs[0].From][0]
		for _, s := range j.stages[step] {
			s.id, s.place = first.id, first.place
		}
	}
}

// nameOf returns "" for a step that remembers nothing, and for a second phase.
func (j *Job) nameOf(step *physical.Step) string {
	switch op := step.Node.Op.(type) {
	case *plan.Scan:
		return cmp.Or(step.Tuning.UID, "Scan "+op.Table)
	case *plan.Sink:
		return cmp.Or(step.Tuning.UID, "Sink "+op.Table)
	default:
		if step.Phase == physical.Global || len(j.stages[step][0].state) == 0 {
			return ""
		}
		return cmp.Or(step.Tuning.UID, strings.TrimSpace(op.Name()+" "+step.Detail()))
	}
}

// digestOf sums up a step and all that leads to it.
func digestOf(n *plan.Node) string {
	digest := sha256.New()
	plan.Walk(func(n *plan.Node) { fmt.Fprintln(digest, n.Op.Name(), n.Op.Detail(n.Inputs)) }, n)
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// sinksAfter names those to which each step leads.
func (j *Job) sinksAfter() map[*physical.Step][]string {
	sinks := map[*physical.Step][]string{}
	for _, step := range slices.Backward(j.graph.Steps) {
		if _, isSink := step.Node.Op.(*plan.Sink); isSink {
			sinks[step] = []string{j.nameOf(step)}
		}
		for _, edge := range step.Inputs {
			sinks[edge.From] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sinks[edge.From], sinks[step]))))
		}
	}
	return sinks
}

// number returns the IDs of the steps that have one name. Each keeps that under
// which it was saved, wherever it now stands among the others.
func (j *Job) number(name string, places []checkpoint.Place) []string {
	var saved []*checkpoint.Step
	// Flink has dealt a guest its state already, by the numbers that a new job would give.
	if recovery := j.options.Recovery; recovery != nil && recovery.From != nil && j.guest == nil {
		saved = recovery.From.Alike(name)
	}
	ids, isGuess := checkpoint.Match(saved, places)
	if isGuess {
		j.remarks = append(j.remarks, fmt.Sprintf("several steps are called %q, and their inputs have changed; they got their saved state in the order in which they stand", name))
	}
	n := 0
	for k := range ids {
		for ids[k] == "" {
			n++
			if id := checkpoint.Numbered(name, n); !slices.ContainsFunc(saved, func(s *checkpoint.Step) bool { return s.ID == id }) {
				ids[k] = id
			}
		}
	}
	return ids
}

// Remarks tells what was doubtful in restoring the job.
func (j *Job) Remarks() []string { return j.remarks }
