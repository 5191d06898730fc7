package opt

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// settleTime turns the steps of a stream that follow its time into their own
// kinds. That is meaning, not speed, so it is done with the optimizer off too.
func settleTime(root *plan.Node) (*plan.Node, error) {
	if !dependsOnFilters(root) {
		return inTime(root)
	}
	prune := func(n *plan.Node) *plan.Node { return pruner{keepWatermarks: true}.exact(n, allColumns(n)) }
	root = findJoinKeys(pushFilters(root, nil))
	timed, err := inTime(root)
	if err == nil {
		return prune(timed), nil
	}
	// The fault may lie in an OVER whose result nothing reads.
	if timed, again := inTime(prune(root)); again == nil {
		return timed, nil
	}
	return nil, err
}

// dependsOnFilters reports whether what some step means depends on the filters
// above it: an OVER may be a rank, and a join may be bounded in time.
func dependsOnFilters(root *plan.Node) (found bool) {
	hasTime := func(n *plan.Node) bool {
		return slices.ContainsFunc(n.Columns, func(c plan.Column) bool { return c.Role != plan.Plain })
	}
	plan.Walk(func(n *plan.Node) {
		switch op := n.Op.(type) {
		case *plan.Over:
			found = true
		case *plan.Join:
			found = found || op.Timing == plan.Temporal || slices.ContainsFunc(n.Inputs, hasTime)
		}
	}, root)
	return found
}

func inTime(n *plan.Node) (_ *plan.Node, err error) {
	if n.HasRecords() {
		return n, nil
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		if inputs[i], err = inTime(input); err != nil {
			return nil, err
		}
	}
	n = n.With(inputs...)
	if err := checkWatermarkReads(n); err != nil {
		return nil, err
	}
	switch op := n.Op.(type) {
	case *plan.AssignWindows:
		return windowsInTime(n, *op)
	case *plan.Join:
		return joinInTime(n, *op)
	case *plan.Rank:
		return rankInTime(n, *op), nil
	case *plan.Over:
		return overInTime(n, *op)
	case *plan.Sort:
		return sortInTime(n, *op), nil
	case *plan.Match:
		return matchInTime(n, op)
	default:
		return n, nil
	}
}

// clocked returns n such that watermarks speak of a column that is a time.
func clocked(n *plan.Node, column int) *plan.Node {
	if n.Columns[column].Role != plan.ProcessingTime {
		return n
	}
	return plan.New(n.Span, &plan.Clock{Time: column}, n)
}

func windowsInTime(n *plan.Node, op plan.AssignWindows) (*plan.Node, error) {
	input := n.Inputs[0]
	if input.Columns[op.Time].Role != plan.ProcessingTime {
		return n, needEventTime("a window on a stream", op.TimeSpan, input, op.Time)
	}
	if input.Updating {
		return nil, diag.Errorf(op.TimeSpan, diag.Unsupported, "a window in processing time over rows that update is not supported").
			Hintf("a change would fall into another window than its row; use an event time")
	}
	window := *op.Window
	window.ByClock, op.Window = true, &window
	return plan.New(n.Span, &op, clocked(input, op.Time)), nil
}

func sortInTime(n *plan.Node, op plan.Sort) *plan.Node {
	input := n.Inputs[0]
	if len(op.Keys) == 0 || op.Offset > 0 || op.Limit != plan.NoLimit || op.Optional || op.Final || input.Updating ||
		op.Keys[0].Descending || !input.Columns[op.Keys[0].Column].IsTime() {
		return n
	}
	op.Pace = plan.ByWatermark
	return plan.New(n.Span, &op, clocked(input, op.Keys[0].Column))
}

func matchInTime(n *plan.Node, op *plan.Match) (*plan.Node, error) {
	input := clocked(n.Inputs[0], op.Order[0].Column)
	return n.With(input), cmp.Or(needEventTime("MATCH_RECOGNIZE on a stream", n.Span, input, op.Order[0].Column), needInserts("MATCH_RECOGNIZE", input))
}

func overInTime(n *plan.Node, op plan.Over) (*plan.Node, error) {
	input := n.Inputs[0]
	if len(op.Order) == 0 {
		return nil, diag.Errorf(n.Span, diag.Invalid, "on a stream, OVER needs an ORDER BY").Hintf("join with a GROUP BY, or over files, %s", useBatch)
	}
	key := op.Order[0]
	if !input.Columns[key.Column].IsTime() {
		return n, nil
	}
	if key.Descending || len(op.Order) > 1 {
		return nil, diag.Errorf(n.Span, diag.Invalid, "OVER in the time of a stream is ordered by that time alone, ascending").
			Hintf("write ORDER BY %s; or, for a Top-N, filter on ROW_NUMBER()", input.Columns[key.Column].Name)
	}
	op.Pace = plan.ByArrival
	for _, call := range op.Calls {
		if err := checkCallInTime(call); err != nil {
			return nil, err
		}
		if input.Columns[key.Column].IsEventTime() || !call.Frame.Rows && !call.Frame.Start.Unbounded && call.Function == plan.Aggregated {
			op.Pace = plan.ByWatermark
		}
	}
	if op.Pace == plan.ByWatermark {
		input = clocked(input, key.Column)
	}
	return plan.New(n.Span, &op, input), needInserts("OVER in time", input)
}

func checkCallInTime(call plan.OverCall) error {
	switch end := call.Frame.End; {
	case !slices.Contains([]plan.OverFunction{plan.Aggregated, plan.RowNumber, plan.SparseRank, plan.DenseRank, plan.Lag}, call.Function):
		return diag.Errorf(call.Span, diag.Invalid, "%s needs rows that a stream has yet to bring", call.Name).
			Hintf("look back with LAG, or over files, %s", useBatch)
	case end.Unbounded || end.Offset != nil:
		return diag.Errorf(call.Span, diag.Unsupported, "in the time of a stream, a frame that does not end at CURRENT ROW is not supported").
			Hintf("over files, %s", useBatch)
	case call.Function == plan.Lag && call.Distance < 0:
		return diag.Errorf(call.Span, diag.Unsupported, "in the time of a stream, a LAG whose distance is not a constant from 0 up is not supported").
			Hintf("over files, %s", useBatch)
	case call.Function == plan.Aggregated && call.Binding.NoRetract && !call.Frame.Start.Unbounded:
		return diag.Errorf(call.Span, diag.Invalid, "%s cannot take back the rows that leave its frame", call.Name).Hintf("give its Aggregator a Retract")
	default:
		return nil
	}
}
