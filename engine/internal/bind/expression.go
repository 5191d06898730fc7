package bind

import (
	"fmt"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// exprBinder binds the expressions of one clause.
type exprBinder struct {
	Binder
	scope scope
	// clause names the place for errors, such as "WHERE".
	clause string
	// aggregates collects aggregate calls. It is nil where they are illegal.
	aggregates *aggregation
	// windows is the WINDOW clause. It is nil where OVER is illegal.
	windows map[string]*syntax.Window
	// takesSubqueries is set if the caller will place those that it is given.
	takesSubqueries bool
	// selected holds the select list. In ORDER BY its aliases come before the
	// columns; elsewhere they only explain an error.
	selected     []selectItem
	aliasesFirst bool
	// match is set within MEASURES and DEFINE.
	match *matchBinder
}

func (b Binder) in(clause string, s scope) exprBinder {
	return exprBinder{Binder: b, scope: s, clause: clause}
}

// inQuery is like in, for a clause that may hold subqueries.
func (b Binder) inQuery(clause string, s scope) exprBinder {
	return exprBinder{Binder: b, scope: s, clause: clause, takesSubqueries: true}
}

func (b exprBinder) condition(e syntax.Expr) (*expr.Expr, error) {
	value, err := b.expr(e)
	if err != nil {
		return nil, err
	}
	return b.build.Condition(b.clause, value)
}

func (b exprBinder) exprs(list ...syntax.Expr) ([]*expr.Expr, error) {
	values := make([]*expr.Expr, len(list))
	for i, e := range list {
		var err error
		if values[i], err = b.expr(e); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (b exprBinder) expr(e syntax.Expr) (*expr.Expr, error) {
	value, err := b.unplaced(e)
	if err != nil {
		return nil, diag.At(e.Span(), diag.Invalid, err)
	}
	return value.At(e.Span()), nil
}

func (b exprBinder) unplaced(e syntax.Expr) (*expr.Expr, error) {
	switch e := e.(type) {
	case *syntax.Name:
		return b.name(e)
	case *syntax.Literal:
		return literal(e)
	case *syntax.Interval:
		return b.interval(e)
	case *syntax.Param:
		return b.paramValue(e)
	case *syntax.Call:
		return b.call(e)
	case *syntax.Case:
		return b.caseWhen(e)
	case *syntax.Cast:
		return b.cast(e)
	case *syntax.Between:
		return b.between(e)
	case *syntax.InList:
		values, err := b.operands(append([]syntax.Expr{e.Expr}, e.List...)...)
		if err != nil {
			return nil, err
		}
		return b.build.Apply(e.Span(), "IN", values...)
	case *syntax.Field:
		row, err := b.expr(e.Expr)
		if err != nil {
			return nil, err
		}
		value, _, err := fieldOf(row, e.Name)
		return value, err
	case *syntax.Subquery:
		return b.scalarSubquery(e)
	case *syntax.Exists:
		return b.quantified(e, nil, "", e.Query)
	case *syntax.InQuery:
		return b.quantified(e, e.Expr, "=", e.Query)
	case *syntax.Quantified:
		return b.anyOrAll(e)
	default:
		return nil, diag.Errorf(e.Span(), diag.Invalid, "%s is not a value", e.Span().Text())
	}
}

func (b exprBinder) name(name *syntax.Name) (*expr.Expr, error) {
	bare := name.Parts[0]
	if b.aliasesFirst && len(name.Parts) == 1 {
		if item, err := findAlias(b.selected, bare, b.scope.has(bare.Name)); item != nil || err != nil {
			return item.valueOrNil(), err
		}
	}
	value, err := b.column(name)
	if err == nil || len(name.Parts) > 1 || b.scope.has(bare.Name) {
		return value, err
	}
	if constant, ok := b.niladic(bare); ok {
		return constant, nil
	}
	item, _ := findAlias(b.selected, bare, false)
	if item == nil {
		return nil, withHint(err, diag.UnknownName, func() string { return unknownColumnHint(bare) })
	}
	unseen := diag.Errorf(name.Span(), diag.UnknownName, "%s cannot see %q, which SELECT names only afterwards", b.clause, bare.Name)
	if b.clause == "SELECT" {
		unseen.Message = fmt.Sprintf("an item of SELECT cannot see %q, which is the name of another", bare.Name)
	}
	return nil, unseen.Hintf("write %s here", item.source.Span().Text())
}

func (b exprBinder) cast(e *syntax.Cast) (*expr.Expr, error) {
	value, err := b.expr(e.Expr)
	if err != nil {
		return nil, err
	}
	to, err := Type(e.Type)
	if err != nil {
		return nil, err
	}
	if e.Try {
		return b.build.TryCast(value.At(e.Span()), to)
	}
	return b.build.Cast(value.At(e.Span()), to)
}

func (b exprBinder) caseWhen(e *syntax.Case) (*expr.Expr, error) {
	var conditions, results []*expr.Expr
	for _, when := range e.Whens {
		condition, err := b.caseCondition(e.Operand, when.Cond)
		if err != nil {
			return nil, err
		}
		result, err := b.expr(when.Result)
		if err != nil {
			return nil, err
		}
		conditions, results = append(conditions, condition), append(results, result)
	}
	otherwise := e.Else
	if otherwise == nil {
		otherwise = &syntax.Literal{Place: e.Place, Kind: syntax.NullLiteral}
	}
	result, err := b.expr(otherwise)
	if err != nil {
		return nil, err
	}
	return b.build.Case(e.Span(), conditions, append(results, result))
}

func (b exprBinder) caseCondition(operand, when syntax.Expr) (*expr.Expr, error) {
	if operand == nil {
		return b.expr(when)
	}
	values, err := b.operands(operand, when)
	if err != nil {
		return nil, err
	}
	return b.build.Apply(when.Span(), "=", values...)
}

func (b exprBinder) between(e *syntax.Between) (*expr.Expr, error) {
	values, err := b.operands(e.Expr, e.Low, e.High)
	if err != nil {
		return nil, err
	}
	within := func(low, high *expr.Expr) (*expr.Expr, error) {
		above, err := b.build.Apply(e.Span(), ">=", values[0], low)
		if err != nil {
			return nil, err
		}
		below, err := b.build.Apply(e.Span(), "<=", values[0], high)
		if err != nil {
			return nil, err
		}
		return expr.And(above, below), nil
	}
	inOrder, err := within(values[1], values[2])
	if err != nil || !e.Symmetric {
		return inOrder, err
	}
	reversed, err := within(values[2], values[1])
	if err != nil {
		return nil, err
	}
	return expr.Or(inOrder, reversed), nil
}
