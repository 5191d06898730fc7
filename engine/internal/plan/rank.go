package plan

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/types"
)

// Rank keeps the rows of each partition whose ROW_NUMBER is from First to Last.
// It has the input's columns, then that number.
type Rank struct {
	Partitioning
	First, Last int64
	// NewestFirst reverses the order of equal rows, which is that of arrival.
	NewestFirst bool
	// Unnumbered is set if nothing reads the number, so that a stream need not
	// update the rows that only move.
	Unnumbered bool
	// Pace is set for a rank that follows the time of a stream.
	Pace Pace
}

// Pace says when a step that orders rows takes each up.
type Pace uint8

// The paces.
const (
	AtOnce      Pace = iota // and corrects itself as others come
	ByArrival               // at once, since the order is that of processing time
	ByWatermark             // when the watermark passes its time, which leads the order
	ByWindow                // when its window closes
)

// Deduplicates reports whether the rank keeps the first or the last row in time.
func (r *Rank) Deduplicates(input *Node) bool {
	return r.Last == 1 && !input.Updating && (len(r.Order) == 0 || len(r.Order) == 1 && input.Columns[r.Order[0].Column].IsEventTime())
}

// Name implements Op.
func (*Rank) Name() string { return "Rank" }

// Detail implements Op.
func (r *Rank) Detail(inputs []*Node) string {
	detail := fmt.Sprintf("rows %d to %d", r.First, r.Last) + r.detail(inputs[0])
	if r.NewestFirst {
		detail += ", newest first"
	}
	return detail
}

func (r *Rank) derive(n *Node) {
	input := n.Inputs[0]
	switch {
	case r.Pace == ByWindow:
		n.Columns = windowColumns(input, input.Columns[input.WindowEnd(r.Partition)].Window)
	case r.Deduplicates(input):
		n.Columns = slices.Clone(input.Columns)
	default:
		n.Columns = plainColumns(input)
	}
	n.Columns = append(n.Columns, Column{Name: string(RowNumber) + "()", Type: types.BigInt.Required()})
	// In the order of arrival, no row can displace another.
	n.Updating = n.Updating || r.Pace == AtOnce && (len(r.Order) > 0 || r.NewestFirst)
}
