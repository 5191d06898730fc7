package flinksql

import (
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/types"
)

var arithmetic = map[string]precedence{"+": sum, "-": sum, "*": product, "/": product, "%": product, "||": product}

// niladic lists the functions that are written without parentheses.
var niladic = []string{"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"}

func (g *generator) call(e *expr.Expr) (string, precedence) {
	if e.Binding.Go != nil {
		name := g.callsGo(Function{Name: e.Name, Go: e.Binding.Go, Params: e.Binding.Params, Result: e.Binding.Result, Span: e.Span})
		return name + "(" + strings.Join(g.list(e.Args), ", ") + ")", atom
	}
	_, compares := mirrored[e.Name]
	switch {
	case compares || e.Name == "IS DISTINCT FROM":
		return g.compared(e.Args[0], e.Args[1]) + " " + e.Name + " " + g.compared(e.Args[1], e.Args[0]), predicate
	case e.Name == "CAST" || e.Name == "TRY_CAST":
		return g.cast(e.Name, e.Args[0], e.Type), atom
	case e.Name == "NOT_NULL": // Flink's sinks check that themselves
		return g.expression(e.Args[0])
	case e.Name == "TYPEOF": // of the plan's type, which Flink's own need not be in every detail
		return g.expression(e.WithArgs([]*expr.Expr{expr.Null(e.Args[0].Type), expr.Bool(false)}[:len(e.Args)]).Folded())
	case slices.Contains(niladic, e.Name):
		return e.Name, atom
	}
	args := g.plainArgs(e)
	if binding, ok := arithmetic[e.Name]; ok {
		least := binding
		if e.Name == "||" {
			least, binding = atom, sum
		}
		if args[0].Name == "||" {
			least = sum
		}
		return g.operand(args[0], least) + " " + e.Name + " " + g.operand(args[1], max(least, binding+1)), binding
	}
	if text, binding := g.operator(e, args); text != "" {
		return text, binding
	}
	return g.function(e, args), atom
}

// compared writes one side of a comparison.
func (g *generator) compared(value, other *expr.Expr) string {
	if value.Type.IsTimestamp() && value.Type.Kind != other.Type.Kind {
		return g.operand(value, sum)
	}
	return g.bare(value, sum)
}

// plainArgs returns the arguments of a call without the casts that Flink implies too.
// In arithmetic that is no mere matter of looks: the result's type follows from theirs.
func (g *generator) plainArgs(e *expr.Expr) []*expr.Expr {
	if _, ok := fn.Lookup(e.Name); !ok {
		g.refuse(e.Span, "Flink has no function "+e.Name, "run this job locally")
	}
	_, computes := arithmetic[e.Name]
	args := slices.Clone(e.Args)
	for i, given := range e.Given {
		arg, isExact := args[i], given.AsDecimal().Kind == types.KindDecimal
		isImplied := given.IsText() && arg.Type.IsText() || given.IsInteger() && arg.Type.IsInteger() && given.Kind < arg.Type.Kind ||
			(computes || e.Name == "MOD") && isExact && arg.Type.IsNumeric() && (arg.Type.Kind == types.KindDecimal || given.IsInteger())
		switch {
		case !isImplied || given.Same(arg.Type):
		case isLiteral(arg) && given.IsText():
			args[i] = plain(arg)
		case isLiteral(arg):
			args[i] = g.must(g.build.Cast(arg, given))
		case len(arg.Args) == 1 && arg.Args[0].Type.Same(given) && (arg.Op == expr.OpRetype || arg.Name == "CAST"):
			args[i] = arg.Args[0]
		}
	}
	return args
}

// operator writes a call that is no name with arguments in parentheses, or nothing.
func (g *generator) operator(e *expr.Expr, args []*expr.Expr) (string, precedence) {
	switch e.Name {
	case "NOT":
		return "NOT " + g.operand(args[0], sum), negation
	case "NEGATE":
		return "-" + g.operand(args[0], atom), signed
	case "IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE", "IS JSON":
		return strings.Join(append([]string{g.operand(args[0], atom), e.Name}, e.Symbols...), " "), predicate
	case "LIKE", "SIMILAR TO":
		text := g.operand(args[0], sum) + " " + e.Name + " " + g.operand(args[1], sum)
		if len(args) > 2 {
			text += " ESCAPE " + g.operand(args[2], atom)
		}
		return text, predicate
	case "IN":
		list := make([]string, len(args)-1)
		for i, arg := range args[1:] {
			list[i] = g.bare(arg, disjunction)
		}
		return g.bare(args[0], sum) + " IN (" + strings.Join(list, ", ") + ")", predicate
	case "OVERLAPS":
		return g.period(args[0]) + " OVERLAPS " + g.period(args[1]), predicate
	case fn.DatetimeMinus:
		unit := map[bool]string{true: "MONTH", false: "SECOND(3)"}[e.Type.Kind == types.KindIntervalMonths]
		return "(" + g.operand(args[0], sum) + " - " + g.operand(args[1], product) + ") " + unit, predicate
	case "ITEM":
		return g.operand(args[0], atom) + "[" + g.sql(args[1]) + "]", atom
	case "ARRAY", "MAP":
		return e.Name + "[" + strings.Join(g.list(args), ", ") + "]", atom
	default:
		return "", atom
	}
}

func (g *generator) period(e *expr.Expr) string {
	if e.Name == "CAST" || e.Op == expr.OpRetype { // to the names that the function gives the ends
		e = e.Args[0]
	}
	return "(" + g.sql(expr.Field(e.Span, e, 0)) + ", " + g.sql(expr.Field(e.Span, e, 1)) + ")"
}

func (g *generator) function(e *expr.Expr, args []*expr.Expr) string {
	var inner string
	switch name := e.Name; {
	case strings.HasPrefix(name, "JSON_") && e.Symbols != nil || name == "JSON_STRING":
		inner = g.jsonArgs(e, args)
	case name == "EXTRACT":
		inner = e.Symbols[0] + " FROM " + g.sql(args[0])
	case name == "TRIM":
		inner = e.Symbols[0] + " " + g.sql(args[0]) + " FROM " + g.sql(args[1])
		if inner, _ = strings.CutPrefix(inner, "BOTH ' ' FROM "); strings.HasPrefix(inner, "(") {
			inner = "BOTH ' ' FROM " + inner
		}
	case name == "POSITION":
		inner = g.between(args, " IN ", " FROM ")
	case name == "OVERLAY":
		inner = g.between(args, " PLACING ", " FROM ", " FOR ")
	case (name == "FLOOR" || name == "CEIL") && e.Symbols != nil:
		if _, change := time.Now().In(g.zone).ZoneBounds(); args[0].Type.Kind == types.KindTimestampLTZ && !change.IsZero() {
			g.note("Flink 2.2 may round a TIMESTAMP_LTZ an hour off after the clocks have changed; CAST it to TIMESTAMP first")
		}
		inner = g.sql(args[0]) + " TO " + e.Symbols[0]
	default:
		inner = strings.Join(slices.Concat(e.Symbols, g.list(args)), ", ")
	}
	return e.Name + "(" + inner + ")"
}

// between writes arguments with a keyword before each but the first.
func (g *generator) between(args []*expr.Expr, keywords ...string) string {
	parts := []string{g.operand(args[0], atom)}
	for i, arg := range args[1:] {
		parts = append(parts, keywords[i], g.operand(arg, sum))
	}
	return strings.Join(parts, "")
}
