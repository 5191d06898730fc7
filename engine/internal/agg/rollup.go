package agg

import (
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
)

// Rollup returns a call that makes c's result of its results over parts of a
// group, which are in a column. It reports false if there is none.
func (c Call) Rollup(column int, partial *expr.Expr) (Call, bool) {
	rollup := Call{Name: c.Name, Span: c.Span, Args: []int{column}, Filter: NoFilter}
	switch {
	case c.Distinct || c.Binding.AlwaysDistinct:
		return rollup, false
	case c.Binding.counts:
		rollup.Name, rollup.Binding = sum0.Name, Binding{Result: c.Binding.Result, new: func(bool) accumulator { return &countAdder{} }}
		return rollup, true
	// A part's sum of decimals is NULL if it overflows, and would be skipped.
	case !c.Binding.tallies, c.Name == sum.Name && c.Binding.Result.Kind == types.KindDecimal:
		return rollup, false
	}
	for _, f := range []*Function{&sum, &minimum, &maximum} {
		if f.Name == c.Name {
			binding, ok := f.Bind(Args{Values: []*expr.Expr{partial}})
			binding.Result, rollup.Variant = c.Binding.Result, c.Variant
			rollup.Binding = binding
			return rollup, ok
		}
	}
	return rollup, false
}

// countAdder adds counts up, and gives 0 where there are none.
type countAdder struct{ counter }

func (c *countAdder) add(in *input) []int32 {
	for _, i := range in.rows {
		rows := &c.rows[in.groups[i]]
		*rows += in.sign(i) * in.args[0].Ints[i]
		if in.running != nil {
			in.running.Ints[i] = *rows
		}
	}
	return in.rows
}
