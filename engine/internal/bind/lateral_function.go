package bind

import (
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// rowsOfFunction stands in an UNNEST for the call of a registered table
// function, which gives its rows as an ARRAY.
type rowsOfFunction struct{ *syntax.Call }

// functionAsUnnest returns the UNNEST that a table function amounts to, or else e.
func (b Binder) functionAsUnnest(e syntax.TableExpr) syntax.TableExpr {
	if table, ok := e.(*syntax.TableFunc); ok {
		if function, _ := b.catalog.Function(table.Call.Name); function.Table != nil {
			return &syntax.Unnest{Place: table.Place, Args: []syntax.Expr{rowsOfFunction{table.Call}}}
		}
	}
	return e
}

// collection binds the argument of an UNNEST.
func (b exprBinder) collection(e syntax.Expr) (*expr.Expr, error) {
	rows, ok := e.(rowsOfFunction)
	if !ok {
		return b.expr(e)
	}
	function, _ := b.catalog.Function(rows.Name)
	if function.Table == nil { // it was dropped just now
		return nil, b.noFunction(rows.Call)
	}
	if err := checkPlainCall(rows.Call); err != nil {
		return nil, err
	}
	b.clause = "the arguments of " + function.Name
	args, err := b.callArgs(rows.Call)
	if err != nil {
		return nil, err
	}
	return b.build.Call(e.Span(), function.Table, args)
}

// misusedFunction explains a call of a registered function where its kind
// cannot stand, or returns nil.
func (b Binder) misusedFunction(call *syntax.Call) error {
	switch function, ok := b.catalog.Function(call.Name); {
	case !ok:
		return nil
	case function.Table != nil:
		return diag.Errorf(call.NameSpan, diag.Invalid, "%s is a table function, which gives rows and not a value", function.Name).
			Hintf("write FROM ..., LATERAL TABLE(%s)", call.Span().Text())
	default:
		return diag.Errorf(call.NameSpan, diag.Invalid, "%s is not a table function", function.Name).Hintf("call it in SELECT")
	}
}
