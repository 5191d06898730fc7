package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// The shares of rows that tests are taken to keep, where nothing better is known.
const (
	keptByRange = 1.0 / 3
	keptByNull  = 0.1
	keptByOther = 0.25
	// A sample is from the starts of files, so what it lacks may yet be common.
	keptIfUnseen = 0.01
)

// selectivity returns the share of rows that meet a condition. It tries on the
// sample what it can, and guesses the rest.
func selectivity(condition *expr.Expr, in Estimate) float64 {
	share := 1.0
	var testable []*expr.Expr
	for _, part := range condition.Conjuncts() {
		isUnsampled := func(c int) bool { return in.Columns[c].sample == nil }
		if in.sampled > 0 && isHarmless(part) && !slices.ContainsFunc(expr.Columns(part), isUnsampled) {
			testable = append(testable, part)
		} else {
			share *= guessShare(part, in)
		}
	}
	if len(testable) > 0 {
		share *= sampledShare(expr.And(testable...), in)
	}
	return share
}

// isHarmless reports whether e may be evaluated on any row, any number of times.
func isHarmless(e *expr.Expr) bool {
	return !e.Any(func(e *expr.Expr) bool {
		return e.Op == expr.OpCall && (e.Binding.Volatile || e.Binding.MayFail || e.Binding.Serial)
	})
}

func sampledShare(condition *expr.Expr, in Estimate) float64 {
	sample := &batch.Batch{Size: in.sampled}
	for _, column := range in.Columns {
		sample.Columns = append(sample.Columns, column.sample)
	}
	kept, err := expr.NewPredicate(condition, clock.System{}).Select(sample, sample.Rows())
	if err == nil && len(kept) == 0 && len(expr.Columns(condition)) == 0 {
		return 0
	}
	if err != nil || len(kept) == 0 {
		return min(guessShare(condition, in), keptIfUnseen)
	}
	return float64(len(kept)) / float64(in.sampled)
}

func guessShare(e *expr.Expr, in Estimate) float64 {
	switch e.Op {
	case expr.OpAnd:
		share := 1.0
		for _, part := range e.Args {
			share *= guessShare(part, in)
		}
		return share
	case expr.OpOr:
		missed := 1.0
		for _, branch := range e.Args {
			missed *= 1 - guessShare(branch, in)
		}
		return 1 - missed
	}
	switch e.Name {
	case "=", "IS NOT DISTINCT FROM":
		return 1 / max(in.Groups(expr.Columns(e.Args[0])), in.Groups(expr.Columns(e.Args[1])))
	case "<>":
		return 1 - 1/max(in.Groups(expr.Columns(e)), 2)
	case "IN":
		return min(float64(len(e.Args)-1)/in.Groups(expr.Columns(e.Args[0])), 1)
	case "<", "<=", ">", ">=":
		return keptByRange
	case "IS NULL":
		return keptByNull
	case "IS NOT NULL":
		return 1 - keptByNull
	case "NOT":
		return max(1-guessShare(e.Args[0], in), keptByNull)
	default:
		return keptByOther
	}
}

// keySpace gathers the keys of a join, to tell how many values they can take together.
type keySpace struct{ product, largest float64 }

func (k *keySpace) add(left, right float64) {
	k.product, k.largest = max(k.product, 1)*max(left, right), max(k.largest, left, right)
}

// matches returns the number of pairs with equal keys. Several keys are seldom
// independent: together they most often identify a row of the smaller side.
func (k *keySpace) matches(left, right float64) float64 {
	return left * right / max(min(k.product, left, right), k.largest, 1)
}

func joined(op *plan.Join, left, right Estimate) Estimate {
	width := len(left.Columns)
	both := Estimate{Rows: left.Rows * right.Rows, Columns: slices.Concat(left.Columns, right.Columns), Guessed: left.Guessed || right.Guessed}
	var keys keySpace
	share, found := 1.0, 1.0 // found is the share of left rows whose key the right has
	equate := func(l, r float64) {
		keys.add(l, r)
		found = min(found, r/l)
	}
	pairs := slices.Clone(op.Keys)
	for _, part := range op.Condition.Conjuncts() {
		switch values, _ := keyOf(part, width); {
		case values == nil:
			share *= guessShare(part, both)
		case slices.ContainsFunc(values, (*expr.Expr).IsComputed):
			equate(left.Groups(expr.Columns(values[plan.Left])), right.Groups(expr.Columns(values[plan.Right])))
		default:
			pairs = append(pairs, plan.JoinKey{Columns: [2]int{values[plan.Left].Index, values[plan.Right].Index}})
		}
	}
	for _, pair := range pairs {
		l, r := &both.Columns[pair.Columns[plan.Left]], &both.Columns[width+pair.Columns[plan.Right]]
		if equate(l.Distinct, r.Distinct); op.IsInner() {
			l.Distinct = min(l.Distinct, r.Distinct)
			r.Distinct = l.Distinct
		}
	}
	left.Guessed = both.Guessed
	switch op.Kind {
	case plan.Semi:
		return left.keeping(found * share)
	case plan.Anti:
		return left.keeping(max(1-found*share, keptByNull))
	case plan.Mark:
		return left
	}
	both.Rows = keys.matches(left.Rows, right.Rows) * share
	for side, in := range []Estimate{left, right} {
		if op.Outer[side] {
			both.Rows = max(both.Rows, in.Rows)
		}
	}
	return both
}
