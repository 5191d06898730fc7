package bind

import (
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// form is a function that does not evaluate all its arguments for every row,
// and so has no kernel.
type form struct {
	Function
	least, most int // arguments
	build       func(b expr.Builder, span diag.Span, args []*expr.Expr) (*expr.Expr, error)
}

func forms() []form {
	return []form{
		{Function{Name: "AND"}, 2, math.MaxInt, connective("AND", expr.And)},
		{Function{Name: "OR"}, 2, math.MaxInt, connective("OR", expr.Or)},
		{Function{
			Name: "COALESCE", Usage: "COALESCE(value, ...)", Doc: "Gives the first value that is not NULL.",
			Example: fn.Example{SQL: "COALESCE(NULL, 2, 3)", Want: "2"},
		}, 1, math.MaxInt, expr.Builder.Coalesce},
		{Function{
			Name: "IFNULL", Usage: "IFNULL(value, otherwise)", Doc: "Gives the value, or otherwise if it is NULL.",
			Example: fn.Example{SQL: "IFNULL(CAST(NULL AS INT), 0)", Want: "0"},
		}, 2, 2, expr.Builder.Coalesce},
		{Function{
			Name: "IF", Usage: "IF(condition, then, otherwise)", Doc: "Chooses a value by a condition.",
			Example: fn.Example{SQL: "IF(1 < 2, 'yes', 'no')", Want: "yes"},
		}, 3, 3, choose},
		{Function{
			Name: "NULLIF", Usage: "NULLIF(value, unwanted)", Doc: "Gives the value, or NULL if it equals the unwanted one.",
			Example: fn.Example{SQL: "10 / NULLIF(0, 0)", Want: "NULL"},
		}, 2, 2, nullIf},
	}
}

func findForm(name string) (form, bool) {
	all := forms()
	if at := slices.IndexFunc(all, func(f form) bool { return f.Name == name }); at >= 0 {
		return all[at], true
	}
	return form{}, false
}

func (b exprBinder) lazyForm(call *syntax.Call, f form) (*expr.Expr, error) {
	if len(call.Args) < f.least || len(call.Args) > f.most {
		return nil, diag.Errorf(call.Span(), diag.Type, "%s cannot take %d arguments", f.Name, len(call.Args)).Hintf("write %s", f.Usage)
	}
	args, err := b.exprs(call.Args...)
	if err != nil {
		return nil, err
	}
	return f.build(b.build, call.Span(), args)
}

func connective(name string, join func(...*expr.Expr) *expr.Expr) func(expr.Builder, diag.Span, []*expr.Expr) (*expr.Expr, error) {
	return func(b expr.Builder, _ diag.Span, args []*expr.Expr) (_ *expr.Expr, err error) {
		for i, arg := range args {
			if args[i], err = b.Condition(name, arg); err != nil {
				return nil, err
			}
		}
		return join(args...), nil
	}
}

func choose(b expr.Builder, span diag.Span, args []*expr.Expr) (*expr.Expr, error) {
	return b.Case(span, args[:1], args[1:])
}

func nullIf(b expr.Builder, span diag.Span, args []*expr.Expr) (*expr.Expr, error) {
	equal, err := b.Apply(span, "=", args...)
	if err != nil {
		return nil, err
	}
	return b.Case(span, []*expr.Expr{equal}, []*expr.Expr{expr.Null(args[0].Type), args[0]})
}
