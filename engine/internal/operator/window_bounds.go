package operator

import (
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/plan"
)

// windowBounds are the columns of an output that describe its window.
type windowBounds []boundColumn

type boundColumn struct {
	role   plan.Role
	vector *batch.Vector
}

// splitBounds divides the columns of out, which are those of n, into a window's
// and the others. With keyedByStart, the start is one of the others.
func splitBounds(n *plan.Node, window *plan.Window, out *batch.Batch, keyedByStart bool) (others []*batch.Vector, bounds windowBounds) {
	for c, column := range n.Columns {
		if column.Window == window && (column.Role != plan.WindowStart || !keyedByStart) {
			bounds = append(bounds, boundColumn{column.Role, out.Columns[c]})
		} else {
			others = append(others, out.Columns[c])
		}
	}
	return others, bounds
}

// add appends one window's bounds n times.
func (bounds windowBounds) add(window *plan.Window, start, end int64, n int) {
	for _, bound := range bounds {
		switch bound.role {
		case plan.WindowStart:
			appendRepeated(bound.vector, start, n)
		case plan.WindowEnd:
			appendRepeated(bound.vector, end, n)
		default:
			appendRepeated(bound.vector, window.CloseTime(end), n)
		}
	}
}

func appendRepeated(column *batch.Vector, value int64, n int) {
	first := column.Grow(n)
	for i := range n {
		column.Ints[first+i] = value
	}
}

// markAll gives a watermark to the rows of b that lack one.
func markAll(b *batch.Batch, mark int64) *batch.Batch {
	for len(b.Marks) < b.Size {
		b.Marks = append(b.Marks, mark)
	}
	return b
}

func dropUnfired(env *Env, rows, end int64) {
	env.Ledger.Drop(account.Unfired, int(rows), func(int) string {
		return "the window that ends at " + time.UnixMilli(end).UTC().Format(time.DateTime)
	})
}
