package bind

import (
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func literal(e *syntax.Literal) (*expr.Expr, error) {
	switch e.Kind {
	case syntax.NullLiteral:
		return expr.Null(types.Null), nil
	case syntax.BoolLiteral:
		if e.Text == "UNKNOWN" {
			return expr.Null(types.Boolean), nil
		}
		return expr.Bool(e.Text == "TRUE"), nil
	case syntax.StringLiteral:
		return textLiteral(e.Text), nil
	case syntax.BinaryLiteral:
		bytes, err := hex.DecodeString(e.Text)
		return constant(batch.Of(types.Binary(len(bytes)).Required(), string(bytes)), err)
	case syntax.DateLiteral:
		return constant(fn.TemporalLiteral(types.KindDate, e.Text))
	case syntax.TimeLiteral:
		return constant(fn.TemporalLiteral(types.KindTime, e.Text))
	case syntax.TimestampLiteral:
		return constant(fn.TemporalLiteral(types.KindTimestamp, e.Text))
	case syntax.TimestampLTZLiteral:
		return constant(fn.TemporalLiteral(types.KindTimestampLTZ, e.Text))
	default:
		return constant(fn.NumberLiteral(e.Text))
	}
}

func constant(value *batch.Vector, err error) (*expr.Expr, error) {
	if err != nil {
		return nil, err
	}
	return expr.Literal(value), nil
}

func textLiteral(text string) *expr.Expr {
	return expr.Literal(batch.Of(types.Char(utf8.RuneCountInString(text)).Required(), text))
}

func (b Binder) interval(e *syntax.Interval) (*expr.Expr, error) {
	to := e.Range.To
	if to == e.Range.From {
		to = ""
	}
	value, err := constant(fn.IntervalLiteral(e.Text, e.Range.From, to))
	if err != nil || !e.Negative {
		return value, err
	}
	return b.build.Apply(e.Span(), "NEGATE", value)
}

// niladic binds PI, the one function that needs no parentheses and yet is not
// a keyword.
func (b Binder) niladic(name syntax.Ident) (*expr.Expr, bool) {
	if name.Quoted || !strings.EqualFold(name.Name, "PI") {
		return nil, false
	}
	value, err := b.build.Apply(name.Span(), "PI")
	return value, err == nil
}

func (b Binder) lookUpParam(e *syntax.Param) (any, error) {
	value, ok := b.param(e.Name)
	if !ok {
		return nil, diag.Errorf(e.Span(), diag.UnknownName, "no Go variable or job parameter %q", e.Name).
			Hintf("define the variable first, or run with --param %s=VALUE", e.Name)
	}
	return value, nil
}

func (b Binder) paramValue(e *syntax.Param) (*expr.Expr, error) {
	value, err := b.lookUpParam(e)
	if err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case JobParam:
		return textLiteral(string(value)), nil
	case *plan.Node:
		return nil, diag.Errorf(e.Span(), diag.Type, "%s is a table, not a value", e.Name).Hintf("use it in FROM")
	case int:
		// As wide as it needs to be, like a literal, so that it fits where INT is wanted.
		if int(int32(value)) == value {
			return expr.Literal(batch.Of(types.Int.Required(), int64(value))), nil
		}
	}
	return constant(gofn.Constant(value))
}

// numericParam binds a job parameter that spells a number as that number.
func (b Binder) numericParam(e syntax.Expr) (*expr.Expr, bool) {
	param, ok := e.(*syntax.Param)
	if !ok {
		return nil, false
	}
	value, _ := b.param(param.Name)
	text, ok := value.(JobParam)
	if !ok {
		return nil, false
	}
	parsed, _ := syntax.ParseExpr((&diag.Source{Text: string(text)}).Whole())
	number, ok := parsed.(*syntax.Literal)
	if !ok || number.Kind < syntax.IntegerLiteral || number.Kind > syntax.DoubleLiteral || number.Text != string(text) {
		return nil, false
	}
	bound, err := literal(number)
	if err != nil {
		return nil, false
	}
	return bound.At(e.Span()), true
}

// operands binds values that are compared or combined with each other. Among
// numbers, a job parameter is a number.
func (b exprBinder) operands(list ...syntax.Expr) ([]*expr.Expr, error) {
	values, err := b.exprs(list...)
	if mistake, ok := errors.AsType[*diag.Error](err); ok && strings.HasPrefix(mistake.Hint, columnsAre) && mistake.Span.Start > list[0].Span().End {
		if first, _ := b.expr(list[0]); first != nil && first.Type.IsText() {
			mistake.Hint += "; text goes in single quotes: " + syntax.QuoteString(strings.Trim(mistake.Span.Text(), "`"))
		}
	}
	if err != nil || !slices.ContainsFunc(values, func(e *expr.Expr) bool { return e.Type.IsNumeric() || e.Type.IsInterval() }) {
		return values, err
	}
	for i, e := range list {
		if number, ok := b.numericParam(e); ok {
			values[i] = number
		}
	}
	return values, nil
}
