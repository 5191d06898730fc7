package flinksql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// precedence is how tightly a piece of SQL holds together.
type precedence int

const (
	disjunction precedence = iota
	conjunction
	negation
	predicate
	sum
	product
	signed
	atom
)

// sql writes e such that Flink gives it the type that it has in the plan.
func (g *generator) sql(e *expr.Expr) string { return g.operand(e, disjunction) }

func (g *generator) list(values []*expr.Expr) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = g.sql(value)
	}
	return list
}

// operand is like sql, and adds parentheses if e holds together less than it must.
func (g *generator) operand(e *expr.Expr, least precedence) string {
	text, binding := g.expression(e)
	return within(text, binding, least)
}

func within(text string, binding, least precedence) string {
	if binding < least {
		return "(" + text + ")"
	}
	return text
}

// bare is like operand, for a place where only the value matters and not its exact type.
func (g *generator) bare(e *expr.Expr, least precedence) string {
	if e = withoutWidening(e); isLiteral(e) && !e.Value.IsNull(0) {
		text, _ := g.bareLiteral(e.Span, e.Value, 0, e.Type)
		return within(text, bindingOf(text), least)
	}
	return g.operand(e, least)
}

// withoutWidening takes off the casts that keep each value of text, a timestamp or an
// exact number as it is.
func withoutWidening(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpRetype && e.Name != "CAST" {
		return e
	}
	from, to := e.Args[0].Type.AsDecimal(), e.Type.AsDecimal()
	holdsAll := from.Kind == types.KindDecimal && to.Kind == types.KindDecimal && to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	if holdsAll && (e.Op == expr.OpRetype || e.Type.Kind == types.KindDecimal) || e.Op == expr.OpRetype && (to.IsText() || to.IsTimestamp()) {
		return withoutWidening(e.Args[0])
	}
	return e
}

func (g *generator) expression(e *expr.Expr) (string, precedence) {
	switch e.Op {
	case expr.OpPending:
		t := e.Owner.(*term)
		return t.write(), t.binding
	case expr.OpLiteral:
		text := g.literal(e.Span, e.Value, 0, e.Type)
		return text, bindingOf(text)
	case expr.OpRetype:
		return g.cast("CAST", e.Args[0], e.Type), atom
	case expr.OpField:
		return g.field(e), atom
	case expr.OpAnd:
		return g.joined(e.Args, " AND ", negation), conjunction
	case expr.OpOr:
		return g.joined(e.Args, " OR ", negation), disjunction
	case expr.OpCase:
		return g.caseWhen(e), atom
	case expr.OpCoalesce:
		return "COALESCE(" + strings.Join(g.list(plainlyOf(e.Type, e.Args)), ", ") + ")", atom
	default:
		return g.call(e)
	}
}

func (g *generator) joined(args []*expr.Expr, separator string, least precedence) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = g.operand(arg, least)
	}
	return strings.Join(parts, separator)
}

func (g *generator) cast(name string, value *expr.Expr, to types.Type) string {
	if value.Op == expr.OpRetype && value.Type.IsText() && to.IsText() {
		value = value.Args[0]
	}
	return name + "(" + g.sql(value) + " AS " + typeName(to) + ")"
}

// typeName spells a type that a CAST or a column can have. None is of no length.
func typeName(t types.Type) string { return declarable(t).String() }

func declarable(t types.Type) types.Type {
	switch {
	case t.Kind == types.KindNull:
		return types.Boolean
	case t.IsText() && t.Precision == 0:
		return types.String
	case t.IsBinary() && t.Precision == 0:
		return types.Bytes
	}
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i].Type = declarable(f.Type).WithNullable(!f.Type.NotNull)
	}
	return t
}

func (g *generator) field(e *expr.Expr) string {
	row := e.Args[0]
	if row.Name == "ROW" {
		return g.operand(row.Args[e.Index], atom)
	}
	text := g.operand(row, atom)
	if !isColumn(row) && row.Op != expr.OpField && row.Name != "ITEM" {
		text = "(" + text + ")"
	}
	return text + "." + quoted(row.Type.Fields[e.Index].Name)
}

func (g *generator) caseWhen(e *expr.Expr) string {
	var results []*expr.Expr
	for pair := range slices.Chunk(e.Args, 2) {
		results = append(results, pair[len(pair)-1])
	}
	if len(results) == 2 && results[0].Name == "FAIL" {
		return g.unless(e.Args[0], results[0], results[1])
	}
	results = plainlyOf(e.Type, results)
	if test := e.Args[0]; len(results) == 2 && isNull(results[0]) && test.Name == "=" && test.Args[0].Equal(results[1]) && isLiteral(test.Args[1]) && e.Type.IsText() {
		return "NULLIF(" + g.sql(results[1]) + ", " + g.bare(test.Args[1], disjunction) + ")"
	}
	text, otherwise := "CASE", results[len(results)-1]
	for i, result := range results[:len(results)-1] {
		text += " WHEN " + g.sql(e.Args[2*i]) + " THEN " + g.sql(result)
	}
	if !isNull(otherwise) {
		text += " ELSE " + g.sql(otherwise)
	}
	return text + " END"
}

// unless writes a value that fails the job if a condition holds. Flink has no
// function for that, but quotes a text that it cannot cast.
func (g *generator) unless(condition, failure, value *expr.Expr) string {
	message := "this value cannot be computed"
	if known, ok := errors.AsType[*diag.Error](failure.Binding.NewKernel()(nil, nil)); ok {
		message = known.Message
	}
	return fmt.Sprintf("CASE WHEN CAST(IF(%s, %s, 'true') AS BOOLEAN) THEN %s END", g.sql(condition), stringLiteral(message), g.sql(value))
}

// plain returns e as it is most simply written: text and integers in their own types.
func plain(e *expr.Expr) *expr.Expr {
	switch isSimple := e.Type.IsText() || e.Type.IsInteger(); {
	case isSimple && e.Op == expr.OpRetype:
		return plain(e.Args[0])
	case !isSimple || !isLiteral(e) || e.Value.IsNull(0):
		return e
	case e.Type.IsText():
		return textLiteral(e.Value.Strings[0]).At(e.Span)
	default:
		return intLiteral(e.Value.Ints[0]).At(e.Span)
	}
}

// plainlyOf returns values that were cast to their common type without those casts,
// if Flink will find that type by itself.
func plainlyOf(t types.Type, values []*expr.Expr) []*expr.Expr {
	plainly, common := make([]*expr.Expr, len(values)), types.Null
	for i, value := range values {
		if plainly[i] = plain(value); !isNull(value) {
			common, _ = types.Common(common, plainly[i].Type)
		}
	}
	if common.Same(t) {
		return plainly
	}
	return values
}
