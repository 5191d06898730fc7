package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// needEventTime explains why a column is not an event time, if it is not.
func needEventTime(what string, at diag.Span, input *plan.Node, c int) error {
	column := input.Columns[c]
	if column.IsEventTime() {
		return nil
	}
	err := diag.Errorf(at, diag.Invalid, "%s needs an event time, but %q is a plain %s", what, column.Name, column.Type)
	if lost := whereTimeIsLost(input, c); lost != nil {
		cause, wayOut := describeLoss(lost)
		return err.Hintf("the event time was lost in the %s at %s; %s", cause, lost.Span, wayOut)
	}
	if other := slices.IndexFunc(input.Columns, plan.Column.IsEventTime); other >= 0 {
		return err.Hintf("the event time here is %q", input.Columns[other].Name)
	}
	return err.Hintf("add WATERMARK FOR %[1]s AS %[1]s - INTERVAL '5' SECOND to the table, or %s", column.Name, useBatch)
}

// whereTimeIsLost returns the step that made a plain column of an event time, or nil.
func whereTimeIsLost(n *plan.Node, column int) *plan.Node {
	for i, input := range n.Inputs {
		for _, origin := range originsOf(n, column, i) {
			if input.Columns[origin].IsEventTime() {
				return n
			}
			if lost := whereTimeIsLost(input, origin); lost != nil {
				return lost
			}
		}
	}
	return nil
}

// originsOf returns the columns of one input that a column is made from.
func originsOf(n *plan.Node, column, input int) []int {
	switch op := n.Op.(type) {
	case *plan.Project:
		return expr.Columns(op.Exprs[column])
	case *plan.Aggregate:
		if column < len(op.Keys) {
			return op.Keys[column : column+1]
		}
		return op.Calls[column-len(op.Keys)].Args
	case *plan.Match:
		return []int{op.Order[0].Column}
	case *plan.Join:
		column -= input * len(n.Inputs[plan.Left].Columns)
	}
	if column < 0 || column >= len(n.Inputs[input].Columns) {
		return nil
	}
	return []int{column}
}

func describeLoss(n *plan.Node) (cause, wayOut string) {
	switch op := n.Op.(type) {
	case *plan.Project:
		return "computed value", "pass that column on unchanged, or declare the WATERMARK on a computed column"
	case *plan.Aggregate:
		return "aggregation", "group by a window, and pass on its window_time"
	case *plan.Join:
		if op.Timing == plan.Regular {
			return "regular join", "bound the join in time with BETWEEN, or window before joining"
		}
		return "join", "take it from a side that is never padded with NULL, and not from the versions of a temporal join"
	case *plan.Match:
		return "MATCH_RECOGNIZE", "add MATCH_ROWTIME() to its MEASURES"
	case *plan.Union:
		return "union", "give each of its inputs an event time in that column"
	default:
		return op.Name(), "use the event time before that step"
	}
}

// checkWatermarkReads refuses CURRENT_WATERMARK of a plain timestamp.
func checkWatermarkReads(n *plan.Node) (err error) {
	for _, value := range n.Exprs() {
		value.Any(func(e *expr.Expr) bool {
			if e.Name != "CURRENT_WATERMARK" || e.Op != expr.OpCall || err != nil {
				return false
			}
			for e = e.Args[0]; e.Op != expr.OpColumn && len(e.Args) == 1; { // a cast to the parameter's type
				e = e.Args[0]
			}
			input, column := n.Inputs[0], e.Index
			if column >= len(input.Columns) {
				input, column = n.Inputs[1], column-len(input.Columns)
			}
			err = needEventTime("CURRENT_WATERMARK", e.Span, input, column)
			return false
		})
	}
	return err
}
