package task

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/gotype"
)

// Described is a value in a context's tables that is not a user's own.
type Described interface {
	Describe() string
}

// Describe writes a value of a context's tables for people.
func Describe(value any) string {
	if described, ok := value.(Described); ok {
		return described.Describe()
	}
	return gotype.Sprint(value)
}

// DescribeAll writes a list.
func DescribeAll[T any](items []T, describe func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = describe(item)
	}
	return "[" + strings.Join(texts, " ") + "]"
}

func (e *entry) Describe() string { return Describe(e.value) }

func (l *heldList) Describe() string {
	return DescribeAll(l.entries, func(e entry) string { return e.Describe() })
}

func (m *heldMap) Describe() string {
	var pairs []string
	for key, e := range m.entries {
		pairs = append(pairs, Describe(key)+":"+e.Describe())
	}
	slices.Sort(pairs)
	return "map[" + strings.Join(pairs, " ") + "]"
}

func (v *variable) Describe() string { return DescribeAll(v.records, Describe) }
