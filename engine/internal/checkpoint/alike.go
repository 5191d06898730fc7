package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Place tells a step from others that have its name.
type Place struct {
	// Alike is the number of steps with that name.
	Alike int `json:"alike"`
	// Input is a digest of all that leads to the step, and Sinks names those to which it leads.
	Input string   `json:"input"`
	Sinks []string `json:"sinks"`
}

// Fits reports whether state that was saved at p surely belongs to the step that now
// has its ID, if IDs follow just the order of steps.
func (p Place) Fits(now Place) bool {
	return p.Alike <= 1 && now.Alike <= 1 || p.Alike == now.Alike && p.whole() == now.whole()
}

func (p Place) whole() string  { return p.Input + p.output() }
func (p Place) input() string  { return p.Input }
func (p Place) output() string { return fmt.Sprintf("%q", p.Sinks) }

// Numbered returns the ID of the n-th step with a name, from 1.
func Numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprint(name, " #", n)
}

// numberOf returns 0 if id is not one of a step with the name.
func numberOf(id, name string) int {
	if id == name {
		return 1
	}
	digits, ok := strings.CutPrefix(id, name+" #")
	if n, err := strconv.Atoi(digits); ok && err == nil {
		return n
	}
	return 0
}

// Alike returns the steps with a name, in the order of their numbers.
func (m *Manifest) Alike(name string) []*Step {
	steps := slices.DeleteFunc(slices.Clone(m.Steps), func(s *Step) bool { return numberOf(s.ID, name) <= 0 })
	slices.SortFunc(steps, func(a, b *Step) int { return cmp.Compare(numberOf(a.ID, name), numberOf(b.ID, name)) })
	return steps
}

// Match returns for the step at each place the ID of the saved one that it goes on
// from, or "". All have one name. Steps pair off if both their inputs and their sinks
// agree, or else either, unless that leaves a choice of which to leave out.
// It also reports whether only their order has told some changed ones apart.
func Match(saved []*Step, places []Place) (ids []string, isGuess bool) {
	ids = make([]string, len(places))
	if len(saved) == 1 && len(places) == 1 {
		return []string{saved[0].ID}, false
	}
	for round, mark := range []func(Place) string{Place.whole, Place.input, Place.output} {
		old, now := map[string][]string{}, map[string][]int{}
		for _, step := range saved {
			if !slices.Contains(ids, step.ID) {
				old[mark(step.Place)] = append(old[mark(step.Place)], step.ID)
			}
		}
		for k, place := range places {
			if ids[k] == "" {
				now[mark(place)] = append(now[mark(place)], k)
			}
		}
		for key, group := range now {
			for n := 0; n < len(group) && len(group) == len(old[key]); n++ {
				ids[group[n]], isGuess = old[key][n], isGuess || round > 0 && n > 0
			}
		}
	}
	return ids, isGuess
}
