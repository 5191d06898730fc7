package opt

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

const (
	useBatch     = "SET 'execution.runtime-mode' = 'batch'"
	useStreaming = "SET 'execution.runtime-mode' = 'streaming'"
)

func checkBatch(n *plan.Node) error {
	if join, ok := n.Op.(*plan.Join); ok && join.Timing == plan.Temporal {
		return diag.Errorf(n.Span, diag.Unsupported, "a temporal join in batch mode is not supported").Hintf("give both tables a WATERMARK, and %s", useStreaming)
	}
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
	case readsWatermark(n):
		return diag.Errorf(n.Span, diag.Invalid, "CURRENT_WATERMARK needs a stream with an event time, and this query runs in batch mode").
			Hintf("give the table a WATERMARK, and %s", useStreaming)
	default:
		return nil
	}
}

func checkStreaming(n *plan.Node) error {
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		return checkRetraction(n)
	case *plan.Sort:
		return checkStreamSort(n, op)
	case *plan.Sink:
		if n.Updating && !op.Sink.Traits().TakesUpdates {
			return updatesIntoAppendOnly(n, op)
		}
	}
	return nil
}

func checkStreamSort(n *plan.Node, op *plan.Sort) error {
	if len(op.Keys) == 0 || op.Limit != plan.NoLimit || op.Optional || op.Final || op.Pace != plan.AtOnce {
		return nil
	}
	input := n.Inputs[0]
	wayOut := "add a LIMIT"
	if !input.Unbounded {
		wayOut += ", or SET 'execution.runtime-mode' = 'automatic' to sort the finished table"
	}
	if at := slices.IndexFunc(input.Columns, plan.Column.IsEventTime); at >= 0 && !input.Updating {
		wayOut = "order by " + input.Columns[at].Name + " first, ascending; or " + wayOut
	}
	return diag.Errorf(n.Span, diag.Invalid, "a stream cannot be sorted: any later row could belong first").Hintf("%s", wayOut)
}

func updatesIntoAppendOnly(n *plan.Node, op *plan.Sink) error {
	cause, what, wayOut := causeOfUpdates(n)
	wayOut = append(wayOut, "write to a sink that takes updates, such as print")
	if !n.Unbounded && len(cause.Inputs) > 0 {
		wayOut = append(wayOut, useBatch+" to write only the final rows")
	}
	return diag.Errorf(cause.Span, diag.Invalid, "%s takes only inserts, but this %s updates rows that it has sent", op.Table, what).
		Hintf("%s", strings.Join(wayOut, ", or "))
}

// needInserts refuses an input that updates.
func needInserts(step string, input *plan.Node) error {
	if !input.Updating {
		return nil
	}
	cause, what, wayOut := causeOfUpdates(input)
	if len(wayOut) == 0 {
		wayOut = []string{"read a table that only grows"}
	}
	return diag.Errorf(cause.Span, diag.Invalid, "%s takes only inserts, but this %s updates rows that it has sent", step, what).Hintf("%s", wayOut[0])
}

// causeOfUpdates finds the first step that makes n update.
func causeOfUpdates(n *plan.Node) (cause *plan.Node, what string, wayOut []string) {
	if at := slices.IndexFunc(n.Inputs, func(input *plan.Node) bool { return input.Updating }); at >= 0 {
		return causeOfUpdates(n.Inputs[at])
	}
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		return n, "aggregation", []string{"group by window_start and window_end of a TUMBLE window"}
	case *plan.Join:
		if op.Kind != plan.Pairs {
			return n, "test for matching rows", []string{"test within a window that both sides share"}
		}
		return n, "outer join", []string{"use an inner join, or bound the two event times with BETWEEN"}
	case *plan.Rank:
		return n, "choice of the first rows", []string{"partition by window_start and window_end, or keep the first row by time"}
	case *plan.Over:
		return n, "OVER", []string{"order it by the event time"}
	case *plan.Sort:
		return n, "ORDER BY with LIMIT", nil
	default:
		return n, "source", nil
	}
}
