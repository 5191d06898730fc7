package flinksql

import (
	"fmt"
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// mostRows stands for no limit where Flink needs one.
const mostRows = math.MaxInt32

func (q *query) sort(n *plan.Node, op *plan.Sort) *block {
	b := q.block(n.Inputs[0])
	switch {
	case op.Optional && q.streaming:
		return b
	case op.Final:
		return q.finalSort(b, n.Inputs[0], op)
	case op.Offset > 0 && q.streaming && n.Inputs[0].Updating && len(op.Keys) > 0:
		return q.limitByRank(b, op, true)
	case op.Offset > 0 && op.Limit == plan.NoLimit && len(op.Keys) > 0: // Flink would make room for mostRows
		if b = q.limitByRank(b, op, false); !q.streaming {
			b.order = b.orderKeys(op.Keys)
		}
		return b
	}
	if b.parts != nil || b.limit != "" || slices.ContainsFunc(op.Keys, func(key plan.SortKey) bool { return b.columns[key.Column].Volatile() }) {
		b = q.wrapInOrder(b)
	}
	if len(op.Keys) > 0 {
		b.order = b.orderKeys(op.Keys)
	}
	if op.Limit != plan.NoLimit || op.Offset > 0 {
		b.limit = fmt.Sprint("LIMIT ", min(op.Limit, max(mostRows-op.Offset, 0)))
	}
	if op.Offset > 0 {
		b.limit += fmt.Sprint(" OFFSET ", op.Offset)
	}
	return b
}

// orderKeys leaves out constants, which order nothing and would be read as positions.
func (b *block) orderKeys(keys []plan.SortKey) (order []orderKey) {
	for _, key := range keys {
		if value := b.columns[key.Column]; !isLiteral(value) {
			order = append(order, orderKey{value, key})
		}
	}
	return order
}

// finalSort sorts the finished table of a stream that ends. Flink's LIMIT would
// give that table as changes in no order, so a rank picks the rows first.
func (q *query) finalSort(b *block, input *plan.Node, op *plan.Sort) *block {
	q.Settings[finalSortKey] = "true"
	b = q.wrapUnless(b.parts == nil && b.limit == "", b)
	changes := input
	if _, isFolded := input.Op.(*plan.Fold); isFolded {
		changes = input.Inputs[0]
	}
	// Ordered by a time of the stream, even in a CAST, Flink would drop the rows that come late.
	if first := op.Keys[0]; !first.Descending && isTimeOrCast(changes, first.Column) {
		at := timeless(b.columns[first.Column])
		b.columns[first.Column] = q.apply("GREATEST", at, at)
	}
	if op.Limit != plan.NoLimit || op.Offset > 0 {
		b = q.limitByRank(b, op, changes.Updating)
	}
	b.order = b.orderKeys(op.Keys)
	return b
}

func (q *query) limitByRank(b *block, op *plan.Sort, ofUpdates bool) *block {
	width := len(b.columns)
	b = q.rank(b, &plan.Rank{Partitioning: plan.Partitioning{Order: op.Keys}, First: op.Offset + 1, Last: min(op.End(), mostRows)}, ofUpdates)
	b.columns, b.names = b.columns[:width], b.names[:width]
	return b
}

func isTimeOrCast(n *plan.Node, column int) bool {
	switch op := n.Op.(type) {
	case *plan.Filter:
		return isTimeOrCast(n.Inputs[0], column)
	case *plan.Project:
		e := op.Exprs[column]
		for e.Op == expr.OpRetype || e.Name == "CAST" {
			e = e.Args[0]
		}
		return n.Columns[column].IsTime() || e.Op == expr.OpColumn && isTimeOrCast(n.Inputs[0], e.Index)
	default:
		return n.Columns[column].IsTime()
	}
}

// timeless returns the value of a time as a plain timestamp.
func timeless(e *expr.Expr) *expr.Expr { return castTo(e, e.Type) }

// castTo writes a CAST even where the plan needs none.
func castTo(e *expr.Expr, t types.Type) *expr.Expr {
	return &expr.Expr{Op: expr.OpCall, Name: "CAST", Type: t, Span: e.Span, Args: []*expr.Expr{e}, Binding: &fn.Binding{Result: t}}
}
