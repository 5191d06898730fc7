package agg

import (
	"cmp"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

var (
	varPop     = spread{}.function("VAR_POP", "Gives the variance of a whole population.", "1.56")
	varSamp    = spread{sample: true}.function("VAR_SAMP", "Gives the variance of a sample, or NULL for one number.", "2.33")
	variance   = spread{sample: true}.function("VARIANCE", "Is VAR_SAMP.", "2.33")
	stddevPop  = spread{root: true}.function("STDDEV_POP", "Gives the standard deviation of a whole population.", "1.25")
	stddevSamp = spread{sample: true, root: true}.function("STDDEV_SAMP", "Gives the standard deviation of a sample.", "1.53")
	stddev     = spread{sample: true, root: true}.function("STDDEV", "Is STDDEV_SAMP.", "1.53")
)

// SumOfSquares is the name of the call that a variance is computed from.
const SumOfSquares = "SUM_OF_SQUARES"

// squares adds up its first argument. The second is the number itself, by
// which DISTINCT tells 2 from -2.
var squares = Function{Name: SumOfSquares, Bind: func(args Args) (Binding, bool) {
	return sum.Bind(Args{Values: args.Values[:1]})
}}

// spread is a variance or its root. As in Flink it is a formula over sums,
// computed in the type of the numbers.
type spread struct{ sample, root bool }

func (s spread) function(name, doc, want string) Function {
	return Function{
		Name: name, Usage: name + "(number)", Doc: doc + " Of integers it is computed in integers.",
		Example: example("ROUND("+name+"(CAST(n AS DOUBLE)), 2)", want),
		Bind:    avg.Bind, // for the type of the result
		Formula: s.formula,
	}
}

func (s spread) formula(f *Formula, x *expr.Expr) *expr.Expr {
	total, rows := f.cast(f.aggregate(&sum, x), f.Result), f.aggregate(&count, x)
	x = f.cast(x, f.Result)
	deviations := f.apply("-", f.aggregate(&squares, f.apply("*", x, x), x), f.apply("/", f.apply("*", total, total), rows))
	if f.Result.IsApproximate() { // rounding must not make it negative
		deviations = f.apply("GREATEST", deviations, f.cast(expr.BigInt(0), deviations.Type))
	}
	if s.sample {
		rows = f.apply("-", rows, expr.BigInt(1))
	}
	value := f.apply("/", deviations, rows)
	if s.root {
		value = f.apply("SQRT", f.cast(value, types.Double))
	}
	return f.when(f.apply(">", rows, expr.BigInt(0)), f.cast(value, f.Result))
}

// Formula builds an aggregate out of others. After its first error it builds
// nothing of use.
type Formula struct {
	Build  expr.Builder
	Span   diag.Span
	Result types.Type
	// Aggregate returns the result of another function over the same rows.
	Aggregate func(f *Function, args Args) (*expr.Expr, error)
	Err       error
}

func (f *Formula) check(e *expr.Expr, err error) *expr.Expr {
	if f.Err = cmp.Or(f.Err, err); err != nil {
		return expr.Null(f.Result)
	}
	return e
}

func (f *Formula) aggregate(function *Function, args ...*expr.Expr) *expr.Expr {
	return f.check(f.Aggregate(function, Args{Values: args}))
}

func (f *Formula) apply(name string, args ...*expr.Expr) *expr.Expr {
	return f.check(f.Build.Apply(f.Span, name, args...))
}

func (f *Formula) cast(e *expr.Expr, to types.Type) *expr.Expr { return f.check(f.Build.Cast(e, to)) }

func (f *Formula) when(condition, value *expr.Expr) *expr.Expr {
	return f.check(f.Build.Case(f.Span, []*expr.Expr{condition}, []*expr.Expr{value, expr.Null(value.Type)}))
}
