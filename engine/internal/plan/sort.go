package plan

import (
	"fmt"
	"math"
	"strings"
)

// NoLimit is the Limit of a Sort that keeps all rows.
const NoLimit = math.MaxInt64

// Sort is ORDER BY, OFFSET and LIMIT, any of which may be missing.
type Sort struct {
	Keys          []SortKey
	Offset, Limit int64
	// Optional marks the ORDER BY of a subquery, which promises nothing.
	Optional bool
	// Final sorts the finished table, even in a streaming job.
	Final bool
	// Pace is set for a sort by the time of a stream.
	Pace Pace
}

// SortKey is one column of an order.
type SortKey struct {
	Column                 int
	Descending, NullsFirst bool
}

// End returns the rank of the first row after those that are kept.
func (s *Sort) End() int64 {
	if s.Limit > NoLimit-s.Offset {
		return NoLimit
	}
	return s.Offset + s.Limit
}

// Name implements Op.
func (s *Sort) Name() string {
	if len(s.Keys) == 0 {
		return "Limit"
	}
	return "Sort"
}

// Detail implements Op.
func (s *Sort) Detail(inputs []*Node) string {
	parts := keyTexts(s.Keys, inputs[0])
	if s.Offset > 0 {
		parts = append(parts, fmt.Sprint("skip ", s.Offset))
	}
	if s.Limit != NoLimit {
		parts = append(parts, fmt.Sprint("keep ", s.Limit))
	}
	return strings.Join(parts, ", ")
}

func (s *Sort) derive(n *Node) {
	n.Columns = n.Inputs[0].Columns
	switch {
	case s.Optional, s.Pace != AtOnce: // a stream keeps its times
	case len(s.Keys) == 0 && !n.Updating:
		n.Unbounded = n.Unbounded && s.Limit == NoLimit
	default:
		n.Columns, n.Updating = plainColumns(n.Inputs[0]), !s.Final
	}
}

func keyTexts(keys []SortKey, input *Node) (texts []string) {
	for _, key := range keys {
		text := input.Columns[key.Column].Name
		if key.Descending {
			text += " DESC"
		}
		texts = append(texts, text)
	}
	return texts
}
