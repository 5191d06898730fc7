package bind

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// aggregateCall is a call whose Args and Filter are indexes of operands.
type aggregateCall struct {
	agg.Call
	operands []*expr.Expr
}

// builtInAggregate returns a call over columns of n, if the function takes them.
func builtInAggregate(name string, n *plan.Node, columns ...int) (agg.Call, bool) {
	var args agg.Args
	for _, c := range columns {
		args.Values = append(args.Values, n.Ref(c))
	}
	function, _ := agg.Lookup(name)
	binding, fits := function.Bind(args)
	return agg.Call{Name: name, Binding: binding, Args: columns, Filter: agg.NoFilter}, fits
}

// aggregate binds a call whose result is that of a group.
func (b exprBinder) aggregate(e *syntax.Call, function *agg.Function) (*expr.Expr, error) {
	groups := b.aggregates
	if groups == nil {
		return nil, b.misplaced(e, e.Name)
	}
	b.clause, b.aggregates, b.windows, b.aliasesFirst = "another aggregate", nil, nil, false
	return b.aggregateCalls(e, function, groups.add)
}

func (b exprBinder) misplaced(e syntax.Node, what string) error {
	err := diag.Errorf(e.Span(), diag.Invalid, "%s cannot stand in %s", what, b.clause)
	switch {
	case what == "OVER" && (b.clause == "WHERE" || b.clause == "HAVING"):
		return err.Hintf("%s comes before OVER; to pick rows by its result, use QUALIFY", b.clause)
	case b.clause == "WHERE":
		return err.Hintf("WHERE picks rows before they are grouped; to pick groups, use HAVING")
	default:
		return err.Hintf("compute it in a subquery first")
	}
}

// aggregateCalls binds an aggregate function, which may be a formula over
// several calls. ResultOf stands for the result of each.
func (b exprBinder) aggregateCalls(e *syntax.Call, function *agg.Function, resultOf func(aggregateCall) *expr.Expr) (*expr.Expr, error) {
	args, err := b.aggregateArgs(e, function)
	if err != nil {
		return nil, err
	}
	var filter *expr.Expr
	if e.Filter != nil {
		b.clause = "FILTER"
		if filter, err = b.condition(e.Filter); err != nil {
			return nil, err
		}
	}
	binding, fits := function.Bind(args)
	if !fits || len(args.Values) == 0 && !e.Star {
		return nil, wrongAggregateArgs(e, function, args.Values)
	}
	bindCall := func(function *agg.Function, args agg.Args) (*expr.Expr, error) {
		call, err := b.aggregateCall(e, function, args, filter)
		if err != nil {
			return nil, err
		}
		return resultOf(call), nil
	}
	if function.Formula == nil {
		return bindCall(function, args)
	}
	formula := &agg.Formula{Build: b.build, Span: e.Span(), Result: binding.Result, Aggregate: bindCall}
	value := function.Formula(formula, args.Values[0])
	return value, formula.Err
}

func (b exprBinder) aggregateCall(e *syntax.Call, function *agg.Function, args agg.Args, filter *expr.Expr) (aggregateCall, error) {
	binding, fits := function.Bind(args)
	if !fits {
		return aggregateCall{}, wrongAggregateArgs(e, function, args.Values)
	}
	call := aggregateCall{operands: slices.Clone(args.Values), Call: agg.Call{
		Name: function.Name, Variant: args.Variant(), Span: e.Span(), Binding: binding, Args: plan.Leading(len(args.Values)),
		Distinct: binding.AlwaysDistinct || e.Distinct && !binding.IgnoresRepeats, Filter: agg.NoFilter,
	}}
	for i, param := range binding.Params {
		var err error
		if call.operands[i], err = b.build.Cast(call.operands[i], param); err != nil {
			return call, err
		}
	}
	if filter != nil {
		call.Filter, call.operands = len(call.operands), append(call.operands, filter)
	}
	return call, nil
}

func (b exprBinder) aggregateArgs(e *syntax.Call, function *agg.Function) (args agg.Args, err error) {
	switch {
	case e.WithinGroup != nil:
		return args, unsupported(e, "an order within "+e.Name).Hintf("it takes rows as they arrive; remove the ORDER BY")
	case e.ArgNames != nil || e.Returning != nil:
		return args, unsupported(e, "this form of "+e.Name).Hintf("write %s", function.Usage)
	case e.Nulls != "" && !function.TakesNullRule:
		return args, unsupported(e, e.Nulls+" NULLS in "+e.Name).Hintf("write %s", function.Usage)
	case e.Nulls != "":
		args.Nulls = agg.NullRule(e.Nulls + " NULLS")
	}
	values := e.Args
	if len(values) > 1 && isSymbol(values[0]) { // a JSON function's ON NULL
		if args.Nulls = agg.KeepNulls; values[0].(*syntax.Symbol).Name == "ABSENT" {
			args.Nulls = agg.SkipNulls
		}
		last, isCall := values[len(values)-1].(*syntax.Call)
		values, args.IsJSON = values[1:], isCall && fn.GivesJSON(last.Name)
	}
	args.Values, err = b.exprs(values...)
	return args, err
}

func wrongAggregateArgs(e *syntax.Call, function *agg.Function, args []*expr.Expr) error {
	err := wrongArgs(e, args)
	switch isCondition := len(args) == 1 && args[0].Type.Kind == types.KindBoolean; {
	case isCondition && e.Name == "SUM":
		return err.Hintf("write COUNT(*) FILTER (WHERE %s)", e.Args[0].Span().Text())
	case isCondition && e.Name == "AVG":
		return err.Hintf("write AVG(CAST(%s AS DOUBLE))", e.Args[0].Span().Text())
	case len(args) == 1 && args[0].Type.IsText():
		return err.Hintf("write %s; if the text holds numbers, CAST it to DOUBLE", function.Usage)
	default:
		return err.Hintf("write %s", function.Usage)
	}
}

func wrongArgs(e *syntax.Call, args []*expr.Expr) *diag.Error {
	given := make([]string, len(args))
	for i, arg := range args {
		given[i] = arg.Type.String()
	}
	if e.Star {
		given = []string{"*"}
	}
	return diag.Errorf(e.Span(), diag.Type, "%s cannot take (%s)", e.Name, strings.Join(given, ", "))
}
