package opt

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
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

func hasOver(root *plan.Node) (found bool) {
	plan.Walk(func(n *plan.Node) {
		_, isOver := n.Op.(*plan.Over)
		found = found || isOver
	}, root)
	return found
}

// ranksInTime gives an order by time alone its meaning on a stream: processing
// time is the order of arrival, and of two rows at one event time the later
// arrival is the last.
func ranksInTime(n *plan.Node) *plan.Node {
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = ranksInTime(input)
	}
	op, ok := n.Op.(*plan.Rank)
	if !ok || len(op.Order) != 1 || inputs[0].Updating {
		return n.With(inputs...)
	}
	rank, key := *op, op.Order[0]
	switch {
	case isProcessingTime(inputs[0], key.Column):
		rank.Order, rank.NewestFirst = nil, key.Descending
	case inputs[0].Columns[key.Column].IsEventTime() && rank.Last == 1:
		rank.NewestFirst = key.Descending
	}
	return plan.New(n.Span, &rank, inputs...)
}

func isProcessingTime(n *plan.Node, column int) bool {
	switch op := n.Op.(type) {
	case *plan.Filter:
		return isProcessingTime(n.Inputs[0], column)
	case *plan.Project:
		e := op.Exprs[column]
		return e.Name == "PROCTIME" || e.Op == expr.OpColumn && isProcessingTime(n.Inputs[0], e.Index)
	case *plan.Union:
		return !slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool { return !isProcessingTime(input, column) })
	default:
		return false
	}
}

// checkStreamRank refuses what Flink computes by the watermark. That drops late
// rows and emits only inserts, so an ordinary Rank would be another query.
func checkStreamRank(n *plan.Node, op *plan.Rank) error {
	input := n.Inputs[0]
	switch {
	case (&plan.Aggregate{Keys: op.Partition}).WindowOf(input) != nil:
		return diag.Errorf(n.Span, diag.Unsupported, "ranking within the windows of a stream is not supported").Hintf("over files, %s", useBatch)
	case len(op.Order) == 1 && op.Last == 1 && !op.Order[0].Descending && !input.Updating && input.Columns[op.Order[0].Column].IsEventTime():
		return diag.Errorf(n.Span, diag.Unsupported, "keeping the first row of a stream by event time is not supported").
			Hintf("order by CAST(%s AS TIMESTAMP(6)) for a result that updates, or over files, %s", input.Columns[op.Order[0].Column].Name, useBatch)
	default:
		return nil
	}
}

// checkStreamOver refuses an order by time, for the same reason. Without any
// order, each row would update all others.
func checkStreamOver(n *plan.Node, op *plan.Over) error {
	input := n.Inputs[0]
	isTime := func(key plan.SortKey) bool {
		return input.Columns[key.Column].IsEventTime() || isProcessingTime(input, key.Column)
	}
	if slices.ContainsFunc(op.Order, isTime) || (&plan.Aggregate{Keys: op.Partition}).WindowOf(input) != nil {
		return diag.Errorf(n.Span, diag.Unsupported, "OVER in the time of a stream is not supported").Hintf("over files, %s", useBatch)
	}
	if len(op.Order) == 0 {
		return diag.Errorf(n.Span, diag.Invalid, "on a stream, OVER needs an ORDER BY").Hintf("join with a GROUP BY, or over files, %s", useBatch)
	}
	return nil
}
