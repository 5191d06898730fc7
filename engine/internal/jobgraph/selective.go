package jobgraph

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/physical"
)

// A step that leaves an input waiting stops all steps before that input. If one of
// those is a fork, its other readers starve too, and the step may be waiting for
// one of them, perhaps by way of further steps that wait. Such a step must take
// whatever comes, and park it.

// waiter is a step with several inputs. Awaited lists the forks before the inputs
// that it may wait for, and held those before the ones that it may leave waiting.
type waiter struct{ awaited, held []*physical.Step }

// selectiveSteps lets steps hold inputs back, as long as no circle of waiting can form.
func selectiveSteps(steps []*physical.Step) map[*physical.Step]bool {
	forks, selective := forksBefore(steps), map[*physical.Step]bool{}
	var waiters []waiter
	for _, step := range steps {
		var w waiter
		blocksItself := false
		for i, edge := range step.Inputs {
			own := forks[edge.From]
			blocksItself = blocksItself || overlap(own, w.awaited) || overlap(own, w.held)
			if step.Strategy != physical.HashJoin || i == step.BuildSide {
				w.awaited = append(w.awaited, own...)
			}
			if step.Strategy != physical.HashJoin || i != step.BuildSide {
				w.held = append(w.held, own...)
			}
		}
		if mayWait(step) && !blocksItself && !w.closesCircle(waiters) {
			selective[step], waiters = true, append(waiters, w)
		}
	}
	return selective
}

func mayWait(step *physical.Step) bool {
	return step.Strategy == physical.HashJoin || step.Strategy == physical.MergeJoin || len(step.Phases) > 1
}

// forksBefore returns, for each step, those up to and including it that have several readers.
func forksBefore(steps []*physical.Step) map[*physical.Step][]*physical.Step {
	readers := map[*physical.Step]int{}
	for _, step := range steps {
		for _, edge := range step.Inputs {
			readers[edge.From]++
		}
	}
	forks := map[*physical.Step][]*physical.Step{}
	for _, step := range steps {
		if readers[step] > 1 {
			forks[step] = []*physical.Step{step}
		}
		for _, edge := range step.Inputs {
			for _, fork := range forks[edge.From] {
				if !slices.Contains(forks[step], fork) {
					forks[step] = append(forks[step], fork)
				}
			}
		}
	}
	return forks
}

// closesCircle reports whether w would wait for one of others that in the end waits for w.
func (w waiter) closesCircle(others []waiter) bool {
	seen := make([]bool, len(others))
	for pending := []waiter{w}; len(pending) > 0; pending = pending[1:] {
		for i, other := range others {
			if seen[i] || !overlap(pending[0].awaited, other.held) {
				continue
			}
			if overlap(other.awaited, w.held) {
				return true
			}
			seen[i], pending = true, append(pending, other)
		}
	}
	return false
}

func overlap(a, b []*physical.Step) bool {
	return slices.ContainsFunc(a, func(step *physical.Step) bool { return slices.Contains(b, step) })
}
