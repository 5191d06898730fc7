package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diagram"
)

// Physical shows the chosen steps and edges. Accounts is nil unless the job has run.
func Physical(g *jobgraph.Graph, accounts []local.Account, options diagram.Options) *diagram.Plan {
	p, tasks := &diagram.Plan{Stage: diagram.Physical}, taskNumbers(g)
	for id, step := range g.Steps {
		node := diagram.Node{ID: id, Name: step.Name(), Detail: step.Detail(), Task: tasks[step]}
		for i, edge := range step.Inputs {
			node.Inputs = append(node.Inputs, diagram.Edge{From: slices.Index(g.Steps, edge.From), Ship: edge.String(), Role: roleOf(step, i)})
		}
		node.Properties = []diagram.Property{parallelism(step.Parallelism), rows(step.Node, step.Estimate)}
		if step.Updating || options.Changes {
			node.Properties = append(node.Properties, changes(step.Updating))
		}
		if uid := step.Tuning.UID; uid != "" {
			node.Properties = append(node.Properties, diagram.Property{Name: "uid", Text: fmt.Sprintf("uid %q", uid)})
		}
		if options.Costs && !step.Node.Unbounded {
			cost := diagram.Property{Name: "cost", Text: "cost " + rounded(step.Cost), Value: math.Round(step.Cost)}
			node.Properties, node.Remarks = append(node.Properties, size("bytes", "", step.Estimate.Bytes()), cost), losers(step)
		}
		if at := slices.IndexFunc(accounts, func(a local.Account) bool { return a.Step == step }); at >= 0 {
			node.Properties = append(node.Properties, actuals(accounts[at])...)
		}
		p.Nodes, p.Notes = append(p.Nodes, node), append(p.Notes, unfollowedHint(step)...)
	}
	return p
}

func taskNumbers(g *jobgraph.Graph) map[*physical.Step]int {
	numbers := map[*physical.Step]int{}
	for i, task := range g.Tasks {
		for _, step := range task.Steps {
			numbers[step] = i + 1
		}
	}
	return numbers
}

func roleOf(step *physical.Step, input int) string {
	var roles []string
	switch {
	case step.Builds() && input == step.BuildSide:
		roles = append(roles, "build")
	case step.Builds() && input <= plan.Right:
		roles = append(roles, "probe")
	}
	if step.Inputs[input].Reused {
		roles = append(roles, "already by key")
	}
	return strings.Join(roles, ", ")
}

// losers describes the candidates that were not chosen, each kind at its least cost.
func losers(step *physical.Step) (remarks []diagram.Property) {
	seen := []string{strategyOf(step)}
	for _, candidate := range step.Candidates {
		if text := strategyOf(candidate); !slices.Contains(seen, text) {
			seen = append(seen, text)
			remarks = append(remarks, diagram.Property{Name: "candidate", Text: "✗ " + rounded(candidate.Cost) + ": " + text, Value: math.Round(candidate.Cost)})
		}
	}
	return remarks
}

// strategyOf tells candidates for one node apart.
func strategyOf(step *physical.Step) string {
	edges := make([]string, len(step.Inputs))
	for i, edge := range step.Inputs {
		switch edges[i] = string(edge.Ship); {
		case edge.From.Strategy == physical.MergeSort && edge.From.Node != step.Node.Inputs[i] && edge.From.Node != step.Node:
			edges[i] = string(edge.From.Inputs[0].Ship) + " and sort"
		case step.Builds() && i == step.BuildSide:
			edges[i] += " to build"
		}
	}
	return fmt.Sprintf("%s ×%d, %s", step.Name(), step.Parallelism, strings.Join(edges, ", "))
}

func actuals(a local.Account) []diagram.Property {
	busy := "<1 ms"
	if a.Busy >= time.Millisecond {
		busy = fmt.Sprint(a.Busy.Milliseconds(), " ms")
	}
	properties := []diagram.Property{{Name: "actual rows", Text: fmt.Sprint(a.Out, " out"), Value: float64(a.Out)}}
	if len(a.Step.Inputs) > 0 {
		properties = slices.Insert(properties, 0, diagram.Property{Name: "received rows", Text: fmt.Sprint(a.In, " in"), Value: float64(a.In)})
	}
	if properties = append(properties, diagram.Property{Name: "seconds", Text: busy, Value: a.Busy.Seconds()}); a.PeakBytes > 0 {
		properties = append(properties, size("state bytes", "held ", float64(a.PeakBytes)))
	}
	return properties
}

func unfollowedHint(step *physical.Step) []diagram.Property {
	join, ok := step.Node.Op.(*plan.Join)
	if !ok || join.Hint.Name == "" || step.FollowsHint() {
		return nil
	}
	reason := "a side whose rows are emitted without a match cannot be broadcast"
	switch {
	case step.Streaming || len(step.Candidates) < 2 && step.Strategy == physical.HashJoin:
		reason = "a job that can be restored keeps its joins by key"
	case join.Hint.Name == plan.ShuffleMergeHint:
		reason = "it needs keys that can be sorted"
	case join.Hint.Name == plan.NestLoopHint && len(join.Keys) > 0:
		reason = "a join that has keys uses them"
	}
	return []diagram.Property{{Name: "hint", Text: fmt.Sprintf("hint %s at %s is not followed: %s", join.Hint.Name, step.Node.Span, reason)}}
}

// Job shows the tasks, and the slots that their subtasks run in.
func Job(g *jobgraph.Graph) *diagram.Plan {
	p, tasks := &diagram.Plan{Stage: diagram.Job}, taskNumbers(g)
	for id, task := range g.Tasks {
		head := task.Head()
		node := diagram.Node{ID: id, Name: fmt.Sprint("Task ", id+1), Task: id + 1}
		node.Properties = []diagram.Property{parallelism(head.Parallelism), {Name: "group", Text: "group " + task.Group}}
		for i, edge := range head.Inputs {
			node.Inputs = append(node.Inputs, diagram.Edge{From: tasks[edge.From] - 1, Ship: edge.String(), Role: roleOf(head, i)})
		}
		for i, step := range task.Steps {
			node.Remarks = append(node.Remarks, diagram.Property{Name: "step", Text: strings.TrimSpace(fmt.Sprintf("%d. %s %s", i+1, step.Name(), step.Detail()))})
		}
		p.Nodes = append(p.Nodes, node)
	}
	for _, slot := range g.Placements() {
		numbers := make([]string, len(slot.Tasks))
		for i, task := range slot.Tasks {
			numbers[i] = fmt.Sprint(task + 1)
		}
		text := fmt.Sprintf("slot %d of group %s runs a subtask of task %s", slot.Index+1, slot.Group, strings.Join(numbers, ", "))
		p.Notes = append(p.Notes, diagram.Property{Name: "slot", Text: text})
	}
	return p
}

// Rules lists those that fired.
func Rules(optimizer *opt.Optimizer) (notes []diagram.Property) {
	for _, rule := range optimizer.Fired() {
		notes = append(notes, diagram.Property{Name: "rule", Text: "rule " + rule.Name + " " + rule.Doc})
	}
	if notes == nil {
		return []diagram.Property{{Name: "rule", Text: "no rule has changed the plan"}}
	}
	return notes
}
