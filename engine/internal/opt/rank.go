package opt

import (
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// rankOf returns the Rank that an Over amounts to under conditions, and those
// that are left to test; or nil. A Rank holds only the rows that it may emit.
// Number is the column of the Over's result.
func rankOf(op *plan.Over, number int, conditions []*expr.Expr) (rank *plan.Rank, rest []*expr.Expr) {
	if len(op.Calls) != 1 || op.Calls[0].Function != plan.RowNumber {
		return nil, nil
	}
	rank = &plan.Rank{Partitioning: op.Partitioning, First: 1, Last: plan.NoLimit}
	for _, condition := range conditions {
		if low, high, ok := boundsOn(number, condition); ok {
			rank.First, rank.Last = max(rank.First, low), min(rank.Last, high)
		} else {
			rest = append(rest, condition)
		}
	}
	if rank.Last == plan.NoLimit {
		return nil, nil
	}
	rank.First = min(rank.First, rank.Last+1)
	return rank, rest
}

// boundsOn returns the positive values that a comparison with a constant allows a column.
func boundsOn(column int, e *expr.Expr) (low, high int64, ok bool) {
	if e.Op != expr.OpCall || len(e.Args) != 2 {
		return 0, 0, false
	}
	operator, value, constant := e.Name, e.Args[0], e.Args[1]
	if value.Op == expr.OpLiteral {
		operator, value, constant = strings.NewReplacer("<", ">", ">", "<").Replace(operator), constant, value
	}
	if value.Op != expr.OpColumn || value.Index != column ||
		constant.Op != expr.OpLiteral || !constant.Type.IsInteger() || constant.Value.IsNull(0) {
		return 0, 0, false
	}
	switch n := min(max(constant.Value.Ints[0], 0), plan.NoLimit-1); operator {
	case "=":
		return n, n, true
	case "<":
		return 1, max(n-1, 0), true
	case "<=":
		return 1, n, true
	case ">":
		return n + 1, plan.NoLimit, true
	case ">=":
		return n, plan.NoLimit, true
	default:
		return 0, 0, false
	}
}

// rankInTime gives an order by time its meaning on a stream: processing time is
// the order of arrival, and of two rows at one event time the later arrival is
// the last. The first row by event time, and the rows of a window, wait for the
// watermark, and then are final.
func rankInTime(n *plan.Node, rank plan.Rank) *plan.Node {
	input := n.Inputs[0]
	if input.Updating {
		return n
	}
	if end := input.WindowEnd(rank.Partition); end >= 0 {
		rank.Pace = plan.ByWindow
	}
	if len(rank.Order) == 1 {
		switch key := rank.Order[0]; {
		case input.Columns[key.Column].Role == plan.ProcessingTime:
			rank.Order, rank.NewestFirst = nil, key.Descending
		case !rank.Deduplicates(input):
		case key.Descending:
			rank.NewestFirst = true
		case rank.Pace == plan.AtOnce:
			rank.Pace = plan.ByWatermark
		}
	}
	return plan.New(n.Span, &rank, input)
}
