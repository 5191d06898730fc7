package bind

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// overFunction is a function that exists only with OVER.
type overFunction struct {
	Function
	// bind checks the arguments, and returns those of the plan's call and its
	// type. It reports false if they do not fit Usage.
	bind func(b expr.Builder, args []*expr.Expr) ([]*expr.Expr, types.Type, bool)
}

var overFunctions = []overFunction{
	{describeOver(plan.RowNumber, "", "", "Numbers the rows of a partition from 1.", "3"), ofPlace(types.BigInt)},
	{describeOver(plan.SparseRank, "", "", "Gives one more than the number of rows that come before a row and its ties.", "2"), ofPlace(types.BigInt)},
	{describeOver(plan.DenseRank, "", "", "Is like RANK, but leaves no gaps after ties.", "2"), ofPlace(types.BigInt)},
	{describeOver(plan.PercentRank, "", "", "Gives the RANK as a fraction, from 0 for the first row to 1.", "0.5"), ofPlace(types.Double)},
	{describeOver(plan.CumeDist, "", "", "Gives the fraction of the rows that come before a row or tie with it.", "1.0"), ofPlace(types.Double)},
	{describeOver(plan.Ntile, "constant", "2", "Deals the rows into that many numbered buckets; the first take the spare rows.", "2"), ofBuckets},
	{describeOver(plan.Lag, "value[, distance[, default]]", "id", "Gives the value of an earlier row, or the default if there is none.", "2"), ofNeighbour},
	{describeOver(plan.Lead, "value[, distance[, default]]", "id, 1, 0", "Gives the value of a later row, or the default if there is none.", "0"), ofNeighbour},
}

// describeOver has an example that gives the result for the last of three rows.
func describeOver(name plan.OverFunction, params, args, doc, want string) Function {
	const example = "%s(%s) OVER (ORDER BY n) FROM (VALUES (1, 10), (2, 20), (3, 20)) AS t(id, n) ORDER BY id DESC LIMIT 1"
	return Function{
		Name: string(name), Usage: fmt.Sprintf("%s(%s) OVER ([PARTITION BY key, ...] ORDER BY key, ...)", name, params), Doc: doc,
		Example: fn.Example{SQL: fmt.Sprintf(example, name, args), Want: want},
	}
}

func findOverFunction(name string) (overFunction, bool) {
	if at := slices.IndexFunc(overFunctions, func(f overFunction) bool { return f.Name == name }); at >= 0 {
		return overFunctions[at], true
	}
	return overFunction{}, false
}

func ofPlace(result types.Type) func(expr.Builder, []*expr.Expr) ([]*expr.Expr, types.Type, bool) {
	return func(_ expr.Builder, args []*expr.Expr) ([]*expr.Expr, types.Type, bool) {
		return nil, result.Required(), len(args) == 0
	}
}

func ofBuckets(_ expr.Builder, args []*expr.Expr) ([]*expr.Expr, types.Type, bool) {
	fits := len(args) == 1 && isConstant(args[0]) && args[0].Type.IsInteger() && args[0].Value.Ints[0] > 0
	return args, types.BigInt.Required(), fits
}

func ofNeighbour(b expr.Builder, args []*expr.Expr) ([]*expr.Expr, types.Type, bool) {
	if len(args) == 0 || len(args) > 3 {
		return nil, types.Type{}, false
	}
	result := args[0].Type.Optional()
	all := []*expr.Expr{args[0], expr.BigInt(1), expr.Null(result)}
	copy(all, args)
	if _, related := types.Common(all[2].Type, result); !related || !all[1].Type.IsInteger() {
		return nil, result, false
	}
	var err error
	all[2], err = b.Cast(all[2], result)
	return all, result, err == nil
}

func isConstant(e *expr.Expr) bool { return e.Op == expr.OpLiteral && !e.Value.IsNull(0) }

// comparesRows reports whether a function means nothing without an order.
func comparesRows(f plan.OverFunction) bool {
	return f == plan.SparseRank || f == plan.DenseRank || f == plan.PercentRank || f == plan.CumeDist
}

// fillNulls follows Flink, where a default that cannot be NULL makes the result
// of LAG or LEAD NOT NULL, and a NULL that they find comes out as a filler. For
// a type that has none Flink fails, and here the NULL stays.
func (b Binder) fillNulls(call plan.OverCall, operands []*expr.Expr) (_ plan.OverCall, _ []*expr.Expr, err error) {
	value := operands[0]
	filler := fillerOf(value.Type)
	if value.Type.NotNull || !operands[2].Type.NotNull || filler == nil {
		return call, operands, nil
	}
	call.Variant = plan.FillsNulls
	operands[0], err = b.build.Coalesce(value.Span, []*expr.Expr{value, expr.Literal(batch.Of(value.Type.Required(), filler))})
	return call, operands, err
}

func fillerOf(t types.Type) any {
	const lastSecond = (24*60*60 - 1) * 1000
	switch {
	case t.IsInteger() || t.IsInterval() || t.Kind == types.KindDate:
		return int64(-1)
	case t.Kind == types.KindTime:
		return int64(lastSecond)
	case t.IsApproximate():
		return -1.0
	case t.Kind == types.KindBoolean:
		return false
	case t.IsText():
		return ""
	default:
		return nil
	}
}
