package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// flinkOnly lists functions that Flink has and runnel lacks, so that they are
// not reported as misspellings.
const flinkOnly = "SOURCE_WATERMARK"

func (b exprBinder) call(call *syntax.Call) (*expr.Expr, error) {
	if call.Func != nil && len(call.Func.Parts) > 1 {
		if _, err := b.catalog.Locate(call.Func); err != nil {
			return nil, err
		}
	}
	if b.match != nil && b.match.claims(b, call) {
		return b.match.call(b, call)
	}
	if call.Over != nil {
		return b.over(call)
	}
	if function, ok := b.aggregateFunction(call); ok {
		return b.aggregate(call, function)
	}
	function, isScalar := b.scalarFunction(call)
	form, isForm := findForm(call.Name)
	if !isScalar && !isForm {
		return b.otherCall(call)
	}
	if err := checkPlainCall(call); err != nil {
		return nil, err
	}
	if !isScalar {
		return b.lazyForm(call, form)
	}
	args, err := b.callArgs(call)
	if err != nil {
		return nil, err
	}
	if args, err = jsonArgs(call, args); err != nil {
		return nil, err
	}
	if call.Name == "CURRENT_WATERMARK" && len(args) == 1 && !b.isColumn(args[0].Value) {
		return nil, diag.Errorf(args[0].Span, diag.Type, "CURRENT_WATERMARK needs an event time").
			Hintf("pass the column of the table's WATERMARK, unchanged")
	}
	value, err := b.build.Call(call.Span(), function, args)
	return value, withHint(err, diag.Type, func() string { return argumentsHint(call.Name, args) })
}

// scalarFunction prefers what the user registered to what is built in.
func (b Binder) scalarFunction(call *syntax.Call) (*fn.Scalar, bool) {
	if function, ok := b.catalog.Function(call.Name); ok && call.Func != nil {
		return function.Scalar, function.Scalar != nil
	}
	if call.Name == fn.CurrentDatabaseName {
		return fn.CurrentDatabase(b.catalog.Current().Database), true
	}
	return fn.Lookup(call.Name)
}

func (b Binder) aggregateFunction(call *syntax.Call) (*agg.Function, bool) {
	if registered, ok := b.catalog.Function(call.Name); ok {
		return registered.Aggregate, registered.Aggregate != nil
	}
	return agg.Lookup(call.Name)
}

// isColumn reports whether e is a column of the table. Whether that is still an
// event time is known once the steps before it are.
func (b exprBinder) isColumn(e *expr.Expr) bool {
	return e != nil && e.Op == expr.OpColumn && e.Index < len(b.scope.node.Columns) && b.match == nil
}

func (b exprBinder) callArgs(call *syntax.Call) ([]expr.Arg, error) {
	args := make([]expr.Arg, len(call.Args))
	if call.Func == nil && len(call.Args) == 2 && !isSymbol(call.Args[0]) && !isSymbol(call.Args[1]) { // an operator
		values, err := b.operands(call.Args...)
		for i, value := range values {
			args[i] = expr.Arg{Value: value, Span: value.Span}
		}
		return args, err
	}
	for i, arg := range call.Args {
		args[i].Span = arg.Span()
		if symbol, ok := arg.(*syntax.Symbol); ok {
			args[i].Symbol = symbol.Name
			continue
		}
		var err error
		if args[i].Value, err = b.expr(arg); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// jsonArgs adds the keywords by which JSON functions learn of nested JSON and of RETURNING.
func jsonArgs(call *syntax.Call, args []expr.Arg) ([]expr.Arg, error) {
	for i, arg := range slices.Backward(call.Args) {
		if inner, ok := arg.(*syntax.Call); ok && fn.EmbedsJSON(call.Name) && fn.GivesJSON(inner.Name) {
			args = slices.Insert(args, i, expr.Arg{Symbol: fn.Embedded})
		}
	}
	if call.Returning == nil {
		return args, nil
	}
	t, err := Type(call.Returning)
	return append(args, expr.Arg{Symbol: fn.Returning}, expr.Arg{Value: expr.Null(t), Span: call.Returning.Span()}), err
}

func isSymbol(e syntax.Expr) bool {
	_, ok := e.(*syntax.Symbol)
	return ok
}

// checkPlainCall refuses the clauses that a scalar function has no use for.
func checkPlainCall(call *syntax.Call) error {
	switch {
	case call.Distinct || call.Star || call.Filter != nil || call.WithinGroup != nil || call.Nulls != "":
		return diag.Errorf(call.Span(), diag.Invalid, "%s is not an aggregate function", call.Name).Hintf("give it plain arguments")
	case call.ArgNames != nil:
		return unsupported(call, "naming the arguments of "+call.Name).Hintf("give them in order")
	case call.Returning != nil && call.Name != "JSON_VALUE" && call.Name != "JSON_QUERY" && call.Name != fn.DatetimeMinus:
		return unsupported(call.Returning, "RETURNING").Hintf("CAST the result")
	default:
		return nil
	}
}

// otherCall binds a call of what is neither a scalar nor an aggregate function.
func (b exprBinder) otherCall(call *syntax.Call) (*expr.Expr, error) {
	if function, ok := findOverFunction(call.Name); ok {
		return nil, diag.Errorf(call.Span(), diag.Invalid, "%s needs OVER", call.Name).Hintf("write %s", function.Usage)
	}
	if kind, suffix, ok := groupWindowKind(call.Name); ok {
		return b.groupWindowCall(call, kind, suffix)
	}
	switch call.Name {
	case "GROUPING", "GROUPING_ID", "GROUP_ID":
		return b.grouping(call)
	case "ROLLUP", "CUBE":
		return nil, diag.Errorf(call.Span(), diag.Invalid, "%s is not a value", call.Name).Hintf("make it an item of GROUP BY")
	default:
		return nil, b.noFunction(call)
	}
}

func (b Binder) noFunction(call *syntax.Call) error {
	if err := b.misusedFunction(call); err != nil {
		return err
	}
	if call.Func == nil || slices.Contains(strings.Fields(flinkOnly), call.Name) {
		return diag.Errorf(call.NameSpan, diag.Unsupported, "%s is not supported", call.Name)
	}
	var names []string
	for _, function := range b.Functions() {
		names = append(names, function.Name)
	}
	err := diag.Errorf(call.NameSpan, diag.UnknownName, "no function %s", call.Func).
		Hintf("SHOW FUNCTIONS lists the functions").Suggest(call.Name, names)
	err.Hint = cmp.Or(foreignCallHint(call), err.Hint)
	return err
}

// Function describes a function that a query can call.
type Function struct {
	Name, Usage, Doc string
	Example          fn.Example
}

// Functions lists the functions that have a name, and not a symbol.
func (b Binder) Functions() []Function {
	var all []Function
	for _, f := range b.catalog.Functions() {
		all = append(all, Function{Name: f.Name, Usage: f.Usage, Doc: f.Doc})
	}
	for _, f := range fn.All() {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if !strings.ContainsAny(name, " +-*/%|<=>") {
				all = append(all, Function{Name: name, Usage: f.Usage, Doc: f.Doc, Example: f.Example})
			}
		}
	}
	for _, f := range agg.All() {
		all = append(all, Function{Name: f.Name, Usage: f.Usage, Doc: f.Doc, Example: f.Example})
	}
	for _, f := range overFunctions {
		all = append(all, f.Function)
	}
	all = append(all, groupingFunctions...)
	for _, f := range forms() {
		if f.Usage != "" {
			all = append(all, f.Function)
		}
	}
	slices.SortStableFunc(all, func(a, b Function) int { return strings.Compare(a.Name, b.Name) })
	return all
}
