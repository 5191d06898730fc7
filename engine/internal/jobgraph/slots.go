package jobgraph

import (
	"cmp"
	"maps"
	"slices"

	"github.com/runnel/runnel/engine/internal/physical"
)

// defaultGroup is the slot sharing group of steps for which none was chosen.
const defaultGroup = "default"

// groupOf follows Flink: a step is in its inputs' group if they have just one.
func groupOf(step *physical.Step, inputs []*Task) string {
	inherited := defaultGroup
	if len(inputs) > 0 && !slices.ContainsFunc(inputs, func(t *Task) bool { return t.Group != inputs[0].Group }) {
		inherited = inputs[0].Group
	}
	return cmp.Or(step.Tuning.Group, inherited)
}

// Slots returns how many slots each sharing group needs. A slot holds one
// subtask of each of its group's tasks.
func (g *Graph) Slots() map[string]int {
	slots := map[string]int{}
	for _, task := range g.Tasks {
		slots[task.Group] = max(slots[task.Group], task.Head().Parallelism)
	}
	return slots
}

// Placement is a slot, and the indexes of the tasks that have a subtask in it.
type Placement struct {
	Group string
	Index int
	Tasks []int
}

// Placements lists the slots of all groups.
func (g *Graph) Placements() (placements []Placement) {
	slots := g.Slots()
	for _, group := range slices.Sorted(maps.Keys(slots)) {
		for index := range slots[group] {
			slot := Placement{Group: group, Index: index}
			for i, task := range g.Tasks {
				if task.Group == group && index < task.Head().Parallelism {
					slot.Tasks = append(slot.Tasks, i)
				}
			}
			placements = append(placements, slot)
		}
	}
	return placements
}
