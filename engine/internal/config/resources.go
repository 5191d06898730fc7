package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// Resources are what each slot of a sharing group gets. Zero sets no limit.
type Resources struct {
	CPUCores  float64
	HeapBytes int64
}

// SetGroup adds a slot sharing group to those of groupsKey, or replaces it.
func (c *Config) SetGroup(name string, r Resources) error {
	if name != strings.TrimSpace(name) || name == "" || strings.ContainsAny(name, ":;") || r.CPUCores < 0 || r.HeapBytes < 0 {
		return diag.Errorf(diag.Span{}, diag.Invalid, "the slot sharing group %q cannot be registered", name).
			Hintf("give it a name without : and ;, and resources that are not negative")
	}
	groups := c.Settings().Groups
	groups[name] = r
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		var amounts []string
		if cores := groups[name].CPUCores; cores > 0 {
			amounts = append(amounts, fmt.Sprint(cores, " cores"))
		}
		if heap := groups[name].HeapBytes; heap > 0 {
			amounts = append(amounts, FormatBytes(heap))
		}
		entries = append(entries, name+": "+strings.Join(amounts, ", "))
	}
	return c.Set(groupsKey, strings.Join(entries, "; "))
}

func parseGroups(value string) (map[string]Resources, bool) {
	groups := map[string]Resources{}
	for entry := range strings.FieldsFuncSeq(strings.TrimSpace(value), func(r rune) bool { return r == ';' }) {
		var r Resources
		name, amounts, ok := strings.Cut(entry, ":")
		for amount := range strings.FieldsFuncSeq(strings.TrimSpace(amounts), func(r rune) bool { return r == ',' }) {
			valid := false
			if cores, _, isCores := strings.Cut(amount, "core"); isCores {
				r.CPUCores, valid = parseCores(cores)
			} else {
				r.HeapBytes, valid = parseBytes(amount)
			}
			ok = ok && valid
		}
		if groups[strings.TrimSpace(name)] = r; !ok {
			return nil, false
		}
	}
	return groups, true
}

func parseCores(value string) (float64, bool) {
	cores, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	return cores, err == nil && cores > 0
}
