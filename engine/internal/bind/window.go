package bind

import (
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// windows binds TUMBLE or HOP, which has the given parameters.
func (b Binder) windows(call *syntax.Call, params ...string) (scope, error) {
	usage := "TUMBLE(TABLE t, DESCRIPTOR(time_column), INTERVAL '10' SECOND)"
	if call.Name == "HOP" {
		usage = "HOP(TABLE t, DESCRIPTOR(time_column), slide, size)"
	}
	args, err := argsByName(call, params, usage)
	if err != nil {
		return scope{}, err
	}
	table, ok := args["DATA"].(*syntax.TableArg)
	if !ok || table.PartitionBy != nil || table.OrderBy != nil {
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
	window, err := b.windowOf(args)
	if err != nil {
		return scope{}, err
	}
	if timeColumn.Type.Kind == types.KindTimestampLTZ {
		window.Zone = b.build.Zone
	}
	op := &plan.AssignWindows{Window: window, Time: timeColumn.Index, TimeSpan: timeColumn.Span}
	return scopeOf(plan.New(call.Span(), op, input), ""), nil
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

func (b Binder) windowOf(args map[string]syntax.Expr) (_ *plan.Window, err error) {
	window := &plan.Window{}
	if window.Size, err = b.millis(args["SIZE"], true); err != nil {
		return nil, err
	}
	if window.Slide = window.Size; args["SLIDE"] != nil {
		if window.Slide, err = b.millis(args["SLIDE"], true); err != nil {
			return nil, err
		}
	}
	if args["OFFSET"] != nil {
		window.Offset, err = b.millis(args["OFFSET"], false)
	}
	return window, err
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
		return 0, diag.Errorf(arg.Span(), diag.Invalid, "a window's size and slide must be longer than zero")
	}
	return value.Value.Ints[0], nil
}
