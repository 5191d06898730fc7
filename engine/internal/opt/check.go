package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

const (
	useBatch     = "SET 'execution.runtime-mode' = 'batch'"
	useStreaming = "SET 'execution.runtime-mode' = 'streaming'"
)

func checkBatch(n *plan.Node) error {
	scan, ok := n.Op.(*plan.Scan)
	_, isBuilt := n.Op.(*plan.Build)
	_, isInterpreted := n.Op.(*plan.Interpret)
	switch {
	case isBuilt && n.Unbounded || isInterpreted && n.Updating:
		return diag.Errorf(n.Span, diag.Invalid, "this stream is endless or carries changes, so batch mode cannot read it").Hintf(useStreaming)
	case ok && n.Unbounded:
		return diag.Errorf(n.Span, diag.Invalid, "%s never ends, so batch mode cannot read it", scan.Table).Hintf(useStreaming)
	case ok && n.Updating:
		return diag.Errorf(n.Span, diag.Invalid, "%s carries changes, so batch mode cannot read it", scan.Table).Hintf(useStreaming)
	default:
		return nil
	}
}

func checkStreaming(n *plan.Node) error {
	switch op := n.Op.(type) {
	case *plan.AssignWindows:
		return checkWindowTime(op, n.Inputs[0])
	case *plan.Sort:
		return checkStreamSort(n, op)
	case *plan.Sink:
		if n.Updating && !op.Sink.Traits().TakesUpdates {
			return updatesIntoAppendOnly(n, op)
		}
	case *plan.Over:
		return checkStreamOver(n, op)
	case *plan.Aggregate:
		return checkRetraction(n)
	case *plan.Rank:
		return checkStreamRank(n, op)
	}
	return nil
}

func checkJoins(n *plan.Node) error {
	switch op := n.Op.(type) {
	case *plan.Join:
		return checkJoinTime(n, op.Condition)
	case *plan.Filter:
		return checkJoinsBelow(n.Inputs[0], op.Condition)
	}
	return nil
}

func checkWindowTime(op *plan.AssignWindows, input *plan.Node) error {
	column := input.Columns[op.Time]
	if column.IsEventTime() {
		return nil
	}
	err := diag.Errorf(op.TimeSpan, diag.Invalid, "a window on a stream needs an event time, but %q is a plain %s", column.Name, column.Type)
	if readsProcessingTime(input) {
		return diag.Errorf(op.TimeSpan, diag.Unsupported, "windows in processing time are not supported").
			Hintf("declare a WATERMARK on a timestamp column, and use that")
	}
	if at := slices.IndexFunc(input.Columns, plan.Column.IsEventTime); at >= 0 {
		return err.Hintf("the event time here is %q", input.Columns[at].Name)
	}
	if lost := whereTimeIsLost(input); lost != nil {
		return err.Hintf("the event time was lost in the %s at %s; pass that column on unchanged, and window before joining or grouping",
			lost.Op.Name(), lost.Span)
	}
	return err.Hintf("add WATERMARK FOR %[1]s AS %[1]s - INTERVAL '5' SECOND to the table, or %s", column.Name, useBatch)
}

func readsProcessingTime(root *plan.Node) (found bool) {
	plan.Walk(func(n *plan.Node) {
		found = found || slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool { return e.Name == "PROCTIME" })
	}, root)
	return found
}

// whereTimeIsLost returns the last step that is given an event time, on the way
// to a step that has none.
func whereTimeIsLost(n *plan.Node) *plan.Node {
	for _, input := range n.Inputs {
		if slices.ContainsFunc(input.Columns, plan.Column.IsEventTime) {
			return n
		}
		if lost := whereTimeIsLost(input); lost != nil {
			return lost
		}
	}
	return nil
}

func checkStreamSort(n *plan.Node, op *plan.Sort) error {
	if len(op.Keys) == 0 || op.Limit != plan.NoLimit || op.Optional || op.Final {
		return nil
	}
	input := n.Inputs[0]
	wayOut := "add a LIMIT"
	if !input.Unbounded {
		wayOut += ", or SET 'execution.runtime-mode' = 'automatic' to sort the finished table"
	}
	if first := op.Keys[0]; input.Columns[first.Column].IsEventTime() && !first.Descending {
		return diag.Errorf(n.Span, diag.Unsupported, "sorting a stream by event time is not supported").Hintf("%s", wayOut)
	}
	return diag.Errorf(n.Span, diag.Invalid, "a stream cannot be sorted: any later row could belong first").Hintf("%s", wayOut)
}

func updatesIntoAppendOnly(n *plan.Node, op *plan.Sink) error {
	cause := n
	for {
		at := slices.IndexFunc(cause.Inputs, func(input *plan.Node) bool { return input.Updating })
		if at < 0 {
			break
		}
		cause = cause.Inputs[at]
	}
	what, wayOut := "source", "write to a sink that takes updates, such as print"
	switch op := cause.Op.(type) {
	case *plan.Aggregate:
		what, wayOut = "aggregation", "group by window_start and window_end of a TUMBLE window"
	case *plan.Join:
		if what = "test for matching rows"; op.Kind == plan.Pairs {
			what, wayOut = "outer join", "use an inner join"
		}
	case *plan.Rank:
		what = "choice of the first rows"
	case *plan.Over:
		what = "OVER"
	case *plan.Sort:
		what = "ORDER BY with LIMIT"
	}
	if !n.Unbounded && len(cause.Inputs) > 0 {
		wayOut += ", or " + useBatch + " to write only the final rows"
	}
	return diag.Errorf(cause.Span, diag.Invalid, "%s takes only inserts, but this %s updates rows that it has sent", op.Table, what).
		Hintf("%s", wayOut)
}

// checkJoinsBelow treats a WHERE as part of the inner joins beneath it.
func checkJoinsBelow(n *plan.Node, condition *expr.Expr) error {
	if join, ok := n.Op.(*plan.Join); !ok || join.Kind != plan.Pairs {
		return nil
	}
	if err := checkJoinTime(n, condition); err != nil {
		return err
	}
	width := len(n.Inputs[plan.Left].Columns)
	onLeft := slices.DeleteFunc(slices.Clone(condition.Conjuncts()), func(e *expr.Expr) bool { return sideOf(e, width) != plan.Left })
	return checkJoinsBelow(n.Inputs[plan.Left], expr.And(onLeft...))
}

// checkJoinTime refuses interval and window joins. Flink drops their late rows
// and emits only inserts, so an ordinary join would be another query.
func checkJoinTime(n *plan.Node, condition *expr.Expr) error {
	columns := slices.Concat(n.Inputs[plan.Left].Columns, n.Inputs[plan.Right].Columns)
	width := len(n.Inputs[plan.Left].Columns)
	var atLeast, atMost, sameStart, sameEnd bool
	for _, e := range condition.Conjuncts() {
		read := expr.Columns(e)
		if len(e.Args) != 2 || len(read) != 2 || sideOf(e, width) != bothSides {
			continue
		}
		left, right := columns[read[0]], columns[read[1]]
		if left.IsEventTime() && right.IsEventTime() {
			isGreater := (e.Name == ">" || e.Name == ">=") == (sideOf(e.Args[0], width) == plan.Left)
			isOrder := slices.Contains([]string{"<", "<=", ">", ">="}, e.Name)
			atLeast = atLeast || e.Name == "=" || isOrder && isGreater
			atMost = atMost || e.Name == "=" || isOrder && !isGreater
		}
		sameStart = sameStart || e.Name == "=" && left.Role == plan.WindowStart && right.Role == plan.WindowStart
		sameEnd = sameEnd || e.Name == "=" && left.Role == plan.WindowEnd && right.Role == plan.WindowEnd
	}
	if atLeast && atMost && n.Op.(*plan.Join).Kind == plan.Pairs || sameStart && sameEnd {
		return diag.Errorf(n.Span, diag.Unsupported, "interval and window joins of streams are not supported").
			Hintf("over files, %s", useBatch)
	}
	return nil
}
