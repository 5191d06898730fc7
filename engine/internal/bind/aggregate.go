package bind

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// aggregation collects the keys and aggregate calls of one SELECT.
//
// Expressions are first bound over the input, with the result of each call as a
// further column. Once all are known, apply restates them over the groups.
type aggregation struct {
	input scope
	keys  []*expr.Expr
	// The calls' arguments and filters are indexes of operands.
	calls    []agg.Call
	operands []*expr.Expr
}

func (a *aggregation) width() int { return len(a.input.node.Columns) }

func (a *aggregation) isAggregated(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Index >= a.width() })
}

// intern returns the index of e in list, adding it if need be.
func intern(list *[]*expr.Expr, e *expr.Expr) int {
	if at := slices.IndexFunc(*list, e.Equal); at >= 0 {
		return at
	}
	*list = append(*list, e)
	return len(*list) - 1
}

func (b exprBinder) aggregate(e *syntax.Call, function *agg.Function) (*expr.Expr, error) {
	groups := b.aggregates
	if err := b.checkAggregateCall(e); err != nil {
		return nil, err
	}
	b.clause, b.aggregates, b.aliasesFirst = "another aggregate", nil, false
	args, err := b.exprs(e.Args...)
	if err != nil {
		return nil, err
	}
	call := agg.Call{Name: function.Name, Filter: agg.NoFilter}
	argTypes := make([]types.Type, len(args))
	for i, arg := range args {
		argTypes[i], call.Args = arg.Type, append(call.Args, intern(&groups.operands, arg))
	}
	var fits bool
	if call.Binding, fits = function.Bind(argTypes); !fits || len(args) == 0 && !e.Star {
		return nil, wrongAggregateArgs(e, function, argTypes)
	}
	call.Distinct = e.Distinct && !call.Binding.IgnoresRepeats
	if e.Filter != nil {
		b.clause = "FILTER"
		condition, err := b.condition(e.Filter)
		if err != nil {
			return nil, err
		}
		call.Filter = intern(&groups.operands, condition)
	}
	return expr.Column(groups.width()+groups.add(call), call.Binding.Result), nil
}

func (b exprBinder) checkAggregateCall(e *syntax.Call) error {
	switch {
	case b.aggregates == nil:
		err := diag.Errorf(e.Span(), diag.Invalid, "%s cannot stand in %s", e.Name, b.clause)
		if b.clause == "WHERE" {
			return err.Hintf("WHERE picks rows before they are grouped; to pick groups, use HAVING")
		}
		return err.Hintf("compute it in a subquery first")
	case e.WithinGroup != nil || e.Nulls != "" || e.ArgNames != nil:
		return unsupported(e, "this form of "+e.Name)
	default:
		return nil
	}
}

func wrongAggregateArgs(e *syntax.Call, function *agg.Function, args []types.Type) error {
	given := make([]string, len(args))
	for i, t := range args {
		given[i] = t.String()
	}
	if e.Star {
		given = []string{"*"}
	}
	err := diag.Errorf(e.Span(), diag.Type, "%s cannot take (%s)", e.Name, strings.Join(given, ", "))
	if len(args) == 1 && args[0].IsText() {
		return err.Hintf("write %s; if the text holds numbers, CAST it to DOUBLE", function.Usage)
	}
	return err.Hintf("write %s", function.Usage)
}

func (a *aggregation) add(call agg.Call) int {
	at := slices.IndexFunc(a.calls, func(c agg.Call) bool {
		return c.Name == call.Name && c.Distinct == call.Distinct && c.Filter == call.Filter && slices.Equal(c.Args, call.Args)
	})
	if at >= 0 {
		return at
	}
	a.calls = append(a.calls, call)
	return len(a.calls) - 1
}

func (b exprBinder) groupBy(clause *syntax.GroupBy) error {
	if clause == nil {
		return nil
	}
	groups := b.aggregates
	b.clause, b.aggregates = "GROUP BY", nil
	for _, item := range b.selected {
		if clause.All && !groups.isAggregated(item.value) && item.value.Op != expr.OpLiteral {
			intern(&groups.keys, item.value)
		}
	}
	for _, item := range flattenKeys(clause.Items) {
		key, err := b.groupKey(item, groups)
		if err != nil {
			return err
		}
		intern(&groups.keys, key)
	}
	return nil
}

// flattenKeys opens the parentheses of GROUP BY (a, b).
func flattenKeys(items []syntax.Expr) []syntax.Expr {
	var keys []syntax.Expr
	for _, item := range items {
		if row, ok := item.(*syntax.Call); ok && row.Name == "ROW" && row.Func == nil {
			keys = append(keys, flattenKeys(row.Args)...)
		} else {
			keys = append(keys, item)
		}
	}
	return keys
}

// groupKey accepts aliases and positions only where Flink would refuse the
// query: a column comes before an alias, and a number that is not the position
// of a plain item is a constant.
func (b exprBinder) groupKey(e syntax.Expr, groups *aggregation) (*expr.Expr, error) {
	if at, _ := b.positionOf(e); at >= 0 && !groups.isAggregated(b.selected[at].value) {
		return b.selected[at].value, nil
	}
	name, ok := e.(*syntax.Name)
	if !ok || len(name.Parts) > 1 || b.scope.has(name.Last().Name) {
		return b.expr(e)
	}
	switch item, err := findAlias(b.selected, name.Last(), false); {
	case err != nil:
		return nil, err
	case item == nil:
		return b.expr(e)
	case groups.isAggregated(item.value):
		return nil, diag.Errorf(e.Span(), diag.Invalid, "%s is an aggregate, so rows cannot be grouped by it", item.name).
			Hintf("remove it from GROUP BY")
	default:
		return item.value, nil
	}
}

// apply returns the groups that pass having, and restates items over them.
func (a *aggregation) apply(span diag.Span, items []selectItem, having *expr.Expr) (_ *plan.Node, err error) {
	input := &plan.Project{Exprs: slices.Clone(a.keys)}
	op := &plan.Aggregate{Keys: firstColumns(len(a.keys))}
	for _, call := range a.calls {
		call.Args = slices.Clone(call.Args)
		for i, operand := range call.Args {
			call.Args[i] = intern(&input.Exprs, a.operands[operand])
		}
		if call.Filter != agg.NoFilter {
			call.Filter = intern(&input.Exprs, a.operands[call.Filter])
		}
		op.Calls = append(op.Calls, call)
	}
	for _, e := range input.Exprs {
		input.Names = append(input.Names, e.Format(a.input.node.Names()))
	}
	n := plan.New(span, op, plan.New(span, input, a.input.node))
	for i, item := range items {
		if items[i].value, err = a.restate(item.value); err != nil {
			return nil, err
		}
	}
	if having == nil {
		return n, nil
	}
	condition, err := a.restate(having)
	if err != nil {
		return nil, err
	}
	return plan.New(having.Span, &plan.Filter{Condition: condition}, n), nil
}

func (a *aggregation) restate(e *expr.Expr) (*expr.Expr, error) {
	switch key := slices.IndexFunc(a.keys, e.Equal); {
	case e.Op == expr.OpLiteral:
		return e, nil
	case key >= 0:
		return expr.Column(key, e.Type).At(e.Span), nil
	case e.Op == expr.OpColumn && e.Index >= a.width():
		return expr.Column(len(a.keys)+e.Index-a.width(), e.Type).At(e.Span), nil
	case e.Op == expr.OpColumn:
		name := a.input.node.Columns[e.Index].Name
		return nil, diag.Errorf(e.Span, diag.Invalid, "%q is neither grouped nor aggregated", name).
			Hintf("add it to GROUP BY, or pick one value with MIN(%s)", name)
	}
	args := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		if !arg.Span.Known() {
			arg = arg.At(e.Span)
		}
		var err error
		if args[i], err = a.restate(arg); err != nil {
			return nil, err
		}
	}
	return e.WithArgs(args), nil
}
