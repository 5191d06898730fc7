package bind

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// windowLengths names the lengths of time that each kind of window takes.
var windowLengths = map[plan.WindowKind][]string{
	plan.Tumble:   {"SIZE", "OFFSET"},
	plan.Hop:      {"SLIDE", "SIZE", "OFFSET"},
	plan.Cumulate: {"STEP", "SIZE", "OFFSET"},
	plan.Session:  {"GAP"},
}

var windowUsages = map[plan.WindowKind]string{
	plan.Tumble:   "TUMBLE(TABLE t, DESCRIPTOR(time_column), INTERVAL '10' SECOND)",
	plan.Hop:      "HOP(TABLE t, DESCRIPTOR(time_column), slide, size)",
	plan.Cumulate: "CUMULATE(TABLE t, DESCRIPTOR(time_column), step, size)",
	plan.Session:  "SESSION(TABLE t PARTITION BY key, DESCRIPTOR(time_column), gap)",
}

// windows binds a table function that makes windows.
func (b Binder) windows(call *syntax.Call) (scope, error) {
	kind := plan.WindowKind(call.Name)
	usage := windowUsages[kind]
	args, err := argsByName(call, append([]string{"DATA", "TIMECOL"}, windowLengths[kind]...), usage)
	if err != nil {
		return scope{}, err
	}
	table, ok := args["DATA"].(*syntax.TableArg)
	if !ok || table.PartitionBy != nil && kind != plan.Session || table.OrderBy != nil {
		return scope{}, diag.Errorf(args["DATA"].Span(), diag.Invalid, "%s needs a table here", call.Name).Hintf("write %s", usage)
	}
	input, err := b.query(table.Query, false)
	if err != nil {
		return scope{}, err
	}
	timeColumn, err := descriptor(args["TIMECOL"], input, usage)
	if err != nil {
		return scope{}, err
	}
	op := &plan.AssignWindows{Time: timeColumn.Index, TimeSpan: timeColumn.Span}
	if op.Window, err = b.windowOf(kind, args, timeColumn.Type); err != nil {
		return scope{}, err
	}
	if op.Partition, err = b.plainColumns("PARTITION BY", scopeOf(input, ""), table.PartitionBy); err != nil {
		return scope{}, err
	}
	return scopeOf(plan.New(call.Span(), op, input), ""), nil
}

// plainColumns binds a list that may only name columns.
func (b Binder) plainColumns(clause string, s scope, list []syntax.Expr) (columns []int, _ error) {
	values, err := b.in(clause, s).exprs(list...)
	for _, value := range values {
		if value.Op != expr.OpColumn {
			return nil, diag.Errorf(value.Span, diag.Invalid, "this %s takes only columns", clause).Hintf("compute the value in a subquery first")
		}
		columns = append(columns, value.Index)
	}
	return columns, err
}

func descriptor(arg syntax.Expr, input *plan.Node, usage string) (*expr.Expr, error) {
	call, ok := arg.(*syntax.Call)
	if !ok || call.Name != "DESCRIPTOR" || len(call.Args) != 1 {
		return nil, diag.Errorf(arg.Span(), diag.Invalid, "a window needs one time column here").Hintf("write %s", usage)
	}
	column, name, err := scopeOf(input, "").resolve(call.Args[0].(*syntax.Name))
	if err != nil {
		return nil, err
	}
	if column.Op != expr.OpColumn || !column.Type.IsTimestamp() {
		return nil, diag.Errorf(column.Span, diag.Type, "a window needs a timestamp column, but %s is %s", name, column.Type).
			Hintf("make one first, in a subquery or a computed column, with CAST or TO_TIMESTAMP_LTZ")
	}
	return column, nil
}

func (b Binder) windowOf(kind plan.WindowKind, args map[string]syntax.Expr, timeType types.Type) (_ *plan.Window, err error) {
	w := &plan.Window{Kind: kind}
	if timeType.Kind == types.KindTimestampLTZ {
		w.Zone = b.build.Zone
	}
	if w.Size, err = b.millis(cmp.Or(args["SIZE"], args["GAP"]), true); err != nil {
		return nil, err
	}
	if w.Slide, err = b.millis(cmp.Or(args["SLIDE"], args["STEP"], args["SIZE"], args["GAP"]), true); err != nil {
		return nil, err
	}
	if args["OFFSET"] != nil {
		if w.Offset, err = b.millis(args["OFFSET"], false); err != nil {
			return nil, err
		}
	}
	switch {
	case kind == plan.Cumulate && w.Size%w.Slide != 0:
		return nil, diag.Errorf(args["SIZE"].Span(), diag.Invalid, "the size of a CUMULATE must be a multiple of its step").
			Hintf("write the step first, and then the size")
	case kind == plan.Tumble && max(w.Offset, -w.Offset) >= w.Size:
		return nil, diag.Errorf(args["OFFSET"].Span(), diag.Invalid, "the offset of a TUMBLE must be shorter than its size").
			Hintf("for windows that overlap, use HOP")
	}
	return w, nil
}

func (b Binder) millis(arg syntax.Expr, mustBePositive bool) (int64, error) {
	value, err := b.in("a window", scope{}).expr(arg)
	if err != nil {
		return 0, err
	}
	if value.Op != expr.OpLiteral || value.Type.Kind != types.KindIntervalMillis || value.Value.IsNull(0) {
		return 0, diag.Errorf(arg.Span(), diag.Type, "a window needs a fixed length of time here, not %s", value.Type).
			Hintf("write one in days or less, such as INTERVAL '10' SECOND")
	}
	if mustBePositive && value.Value.Ints[0] <= 0 {
		return 0, diag.Errorf(arg.Span(), diag.Invalid, "this length of time must be more than zero")
	}
	return value.Value.Ints[0], nil
}

// filterBeforeSessions follows Flink: when rows are grouped by their sessions, the
// WHERE of that query picks the rows from which the sessions are made.
func filterBeforeSessions(n *plan.Node, keys []*expr.Expr) *plan.Node {
	filter, ok := n.Op.(*plan.Filter)
	if !ok || n.WindowEnd(slices.DeleteFunc(expr.Columns(keys...), func(c int) bool { return c >= len(n.Columns) })) < 0 {
		return n
	}
	return cmp.Or(belowSessions(n.Inputs[0], filter.Condition), n)
}

// belowSessions returns n with a condition on the input of its sessions, or nil.
func belowSessions(n *plan.Node, condition *expr.Expr) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Project:
		if input := belowSessions(n.Inputs[0], condition.Substitute(func(c *expr.Expr) *expr.Expr { return op.Exprs[c.Index] })); input != nil {
			return n.With(input)
		}
	case *plan.AssignWindows:
		readsWindow := func(c int) bool { return c >= len(n.Inputs[0].Columns) }
		if op.Window.Kind == plan.Session && !slices.ContainsFunc(expr.Columns(condition), readsWindow) {
			return n.With(n.Inputs[0].Where(condition))
		}
	}
	return nil
}
