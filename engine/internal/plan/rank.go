package plan

import (
	"fmt"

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
	n.Columns = append(plainColumns(n.Inputs[0]), Column{Name: string(RowNumber) + "()", Type: types.BigInt.Required()})
	// In the order of arrival, no row can displace another.
	n.Updating = n.Updating || len(r.Order) > 0 || r.NewestFirst
}
