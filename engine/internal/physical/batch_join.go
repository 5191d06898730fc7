package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/plan"
)

// batchJoins returns the ways to join two bounded inputs that the hint and the settings leave.
func (p *Planner) batchJoins(n *plan.Node, op *plan.Join, inputs [2]*Step) []*Step {
	var broadcasts, hashes, merges []*Step
	for _, side := range []int{plan.Right, plan.Left} { // of two that cost the same, the first is taken
		broadcasts = append(broadcasts, p.broadcastJoins(n, op, inputs, side)...)
		for _, keys := range p.keyChoices(op, inputs) {
			step := p.newStep(n)
			step.Strategy, step.BuildSide = HashJoin, side
			p.copartition(step, inputs, keys)
			hashes = append(hashes, step)
		}
	}
	if len(op.Keys) > 0 && canSortBy(n.Inputs[plan.Left], op.KeyColumns(plan.Left)) {
		merges = []*Step{p.mergeJoin(n, op, inputs)}
	}
	if hinted := slices.DeleteFunc(slices.Concat(broadcasts, hashes, merges), func(s *Step) bool { return !s.FollowsHint() }); len(hinted) > 0 {
		return hinted
	}
	broadcasts = slices.DeleteFunc(broadcasts, func(s *Step) bool {
		return len(op.Keys) > 0 && inputs[s.BuildSide].Estimate.Bytes() > float64(p.Optimizer.Settings.Optimizer.BroadcastThreshold)
	})
	allowed := slices.Concat(p.unlessDisabled(config.BroadcastHashJoin, broadcasts), p.unlessDisabled(config.ShuffleHashJoin, hashes),
		p.unlessDisabled(config.SortMergeJoin, merges))
	if len(allowed) == 0 {
		return hashes
	}
	return allowed
}

func (p *Planner) unlessDisabled(operator string, candidates []*Step) []*Step {
	if slices.Contains(p.Optimizer.Settings.Optimizer.DisabledOperators, operator) {
		return nil
	}
	return candidates
}

// FollowsHint reports whether a step is a join that is computed as its hint asks.
func (s *Step) FollowsHint() bool {
	op, ok := s.Node.Op.(*plan.Join)
	if !ok {
		return false
	}
	builds, broadcasts := s.Strategy == HashJoin && s.BuildSide == op.Hint.Side, s.Inputs[s.BuildSide].Ship == plan.Broadcast
	switch op.Hint.Name {
	case plan.BroadcastHint:
		return builds && broadcasts
	case plan.NestLoopHint:
		return builds && broadcasts && len(op.Keys) == 0
	case plan.ShuffleHashHint:
		return builds && !broadcasts
	default:
		return op.Hint.Name == plan.ShuffleMergeHint && s.Strategy == MergeJoin
	}
}

// broadcastJoins send one side to every subtask of the other. That side's rows
// must not be emitted for their own sake, since no subtask sees all their matches.
func (p *Planner) broadcastJoins(n *plan.Node, op *plan.Join, inputs [2]*Step, side int) (candidates []*Step) {
	if op.Outer[side] || op.Kind != plan.Pairs && side == plan.Left {
		return nil
	}
	add := func(ship plan.Ship, parallelism int) {
		step := p.newStep(n)
		step.Strategy, step.BuildSide, step.Parallelism, step.Inputs = HashJoin, side, parallelism, make([]Edge, 2)
		step.Inputs[side], step.Inputs[1-side] = Edge{From: inputs[side], Ship: plan.Broadcast}, Edge{From: inputs[1-side], Ship: ship}
		candidates = append(candidates, step)
	}
	probing := inputs[1-side].Parallelism
	if probing > 1 || op.Hint.Name != "" {
		add(plan.Forward, probing)
	}
	if probing < p.TableParallelism {
		add(plan.Rebalance, p.TableParallelism)
	}
	return candidates
}

// keyChoices returns the lists of keys by which both sides could be dealt out: all
// of them, or those by which one side lies already.
func (p *Planner) keyChoices(op *plan.Join, inputs [2]*Step) [][]plan.JoinKey {
	choices := [][]plan.JoinKey{op.Keys}
	for side, input := range inputs {
		columns := op.KeyColumns(side)
		for _, hashed := range input.Layout.Hashed {
			if !isPartOf(hashed, columns) || !p.liesBy(input, hashed) {
				continue
			}
			var keys []plan.JoinKey
			for _, column := range hashed {
				keys = append(keys, op.Keys[slices.Index(columns, column)])
			}
			if !slices.ContainsFunc(choices, func(known []plan.JoinKey) bool { return slices.Equal(known, keys) }) {
				choices = append(choices, keys)
			}
		}
	}
	return choices
}

func (p *Planner) copartition(step *Step, inputs [2]*Step, keys []plan.JoinKey) {
	for side, input := range inputs {
		p.byKey(step, input, (&plan.Join{Keys: keys}).KeyColumns(side))
	}
}

func (p *Planner) mergeJoin(n *plan.Node, op *plan.Join, inputs [2]*Step) *Step {
	step := p.newStep(n)
	step.Strategy = MergeJoin
	p.copartition(step, inputs, op.Keys)
	for side := range inputs {
		p.sortInput(step, side, op.KeyColumns(side))
	}
	return step
}

func canSortBy(n *plan.Node, columns []int) bool {
	return !slices.ContainsFunc(columns, func(c int) bool { return len(n.Columns[c].Type.Fields) > 0 })
}

// sortInput puts a sort at the end of one of a step's edges, unless its rows come in order.
func (p *Planner) sortInput(step *Step, input int, columns []int) {
	edge, keys := step.Inputs[input], ascending(columns)
	if edge.Ship == plan.Forward && edge.From.Layout.isSortedBy(keys) {
		return
	}
	sort := p.newStep(plan.New(step.Node.Span, &plan.Sort{Keys: keys, Limit: plan.NoLimit}, step.Node.Inputs[input]))
	sort.Strategy, sort.Inputs, sort.Parallelism = MergeSort, []Edge{edge}, step.Parallelism
	step.Inputs[input] = Edge{From: sort, Ship: plan.Forward}
}
