package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Builds reports whether a step holds its BuildSide, and looks the other up in it.
func (s *Step) Builds() bool {
	process, ok := s.Node.Op.(*plan.Process)
	return s.Strategy == HashJoin || ok && process.Pairing != nil
}

// recordJoins returns the ways to join or cross two data sets. Written holds the
// second, and shuffles both; it stays the only way where a choice would gain nothing.
func (p *Planner) recordJoins(written *Step, process *plan.Process) []*Step {
	pairing := process.Pairing
	written.BuildSide = plan.Right
	isLarge := func(edge Edge) bool { return edge.From.Estimate.Rows > batch.DefaultRows }
	hinted := slices.Index(pairing.Tiny[:], true)
	if hinted < 0 && (!slices.ContainsFunc(written.Inputs[:2], isLarge) || !p.Optimizer.Settings.Optimize) {
		return []*Step{written}
	}
	var candidates []*Step
	for _, side := range []int{plan.Right, plan.Left} {
		if hinted >= 0 && side != hinted {
			continue
		}
		broadcast := p.broadcastRecords(written, process, side)
		if broadcast != nil && hinted >= 0 {
			return []*Step{broadcast}
		}
		isKeyed := written.Node.Inputs[0].Key() != nil
		if isKeyed || side == plan.Right || written.Parallelism == 1 {
			candidates = append(candidates, written.building(side))
		}
		if small := written.Inputs[side].From.Estimate.Bytes() <= float64(p.Optimizer.Settings.Optimizer.BroadcastThreshold); broadcast != nil && (small || !isKeyed) {
			candidates = append(candidates, broadcast)
		}
	}
	return candidates
}

// building returns a copy of a join of data sets that holds one of its sides.
func (s *Step) building(side int) *Step {
	step := *s
	step.Inputs, step.Phases, step.BuildSide = slices.Clone(s.Inputs), slices.Clone(s.Phases), side
	step.Phases[side], step.Phases[1-side] = BuildPhase, MainPhase
	return &step
}

// broadcastRecords leaves one side where it is, and sends it all of the other. It
// is nil if that one's records are emitted for their own sake, if a function could
// tell that its key is in several subtasks, or if the user has placed the step.
func (p *Planner) broadcastRecords(written *Step, process *plan.Process, side int) *Step {
	probing := written.Inputs[1-side].From.Parallelism
	if probing == 1 || process.Pairing.Outer[side] || written.Tuning.Parallelism > 0 || MustRunAlone(written.Node) ||
		slices.ContainsFunc(process.Funcs, (*gofn.Func).TakesContext) {
		return nil
	}
	step := written.building(side)
	step.Parallelism = probing
	for i, edge := range step.Inputs {
		step.Inputs[i] = Edge{From: edge.From, Ship: plan.Broadcast}
	}
	step.Inputs[1-side].Ship = plan.Forward
	return step
}
