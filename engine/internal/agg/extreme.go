package agg

import (
	"cmp"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

var minimum = Function{
	Name:    "MIN",
	Usage:   "MIN(value)",
	Doc:     "Gives the smallest value that is not NULL.",
	Example: example("MIN(n)", "1"),
	Bind:    func(args Args) (Binding, bool) { return bindExtreme(args.types(), 1) },
}

var maximum = Function{
	Name:    "MAX",
	Usage:   "MAX(value)",
	Doc:     "Gives the largest value that is not NULL.",
	Example: example("MAX(n)", "4"),
	Bind:    func(args Args) (Binding, bool) { return bindExtreme(args.types(), -1) },
}

// bindExtreme finds the first value in ascending (1) or descending (-1) order.
func bindExtreme(args []types.Type, direction int) (Binding, bool) {
	if len(args) != 1 {
		return Binding{}, false
	}
	switch t := args[0].Optional(); t.Storage() {
	case types.StoreInt:
		return extreme(t, direction, cmp.Compare[int64], same, stepInts(direction), insertExtremeInts(direction)), true
	case types.StoreFloat:
		return extreme(t, direction, batch.CompareFloats, same, nil, nil), true
	case types.StoreDecimal:
		return extreme(t, direction, decimal.Value.Compare, same, nil, nil), true
	case types.StoreString:
		return extreme(t, direction, strings.Compare, strings.Clone, nil, nil), true
	case types.StoreBool:
		return extreme(t, direction, batch.CompareBools, same, nil, nil), true
	default:
		return Binding{}, false
	}
}

func same[T any](value T) T { return value }

// stepInts spares the commonest case two calls a row.
func stepInts(direction int) func(*tally[int64], int64, int64) {
	return func(t *tally[int64], value, _ int64) {
		switch {
		case t.rows == 0:
			t.value = value
		case direction > 0:
			t.value = min(t.value, value)
		default:
			t.value = max(t.value, value)
		}
	}
}

func insertExtremeInts(direction int) func([]tally[int64], []int64, []int32, []int32) {
	// With all bits flipped, the greatest is the least.
	flipped := int64(min(direction, 0))
	return func(tallies []tally[int64], values []int64, rows, groups []int32) {
		for _, i := range rows {
			t, best := &tallies[groups[i]], values[i]
			if t.rows != 0 {
				best = min(t.value^flipped, best^flipped) ^ flipped
			}
			t.value, t.rows = best, t.rows+1
		}
	}
}

// extreme keeps only the best value so far, unless rows may be retracted. Keep
// detaches a value from its batch. Step and insert may be nil.
func extreme[T batch.Scalar](
	t types.Type, direction int, compare func(a, b T) int, keep func(T) T,
	step func(*tally[T], T, int64), insert func([]tally[T], []T, []int32, []int32),
) Binding {
	order := func(a, b T) int { return direction * compare(a, b) }
	if step == nil {
		step = func(best *tally[T], value T, _ int64) {
			if best.rows == 0 || order(value, best.value) < 0 {
				best.value = keep(value)
			}
		}
	}
	return Binding{Result: t, IgnoresRepeats: true, tallies: true, new: func(retracts bool) accumulator {
		if retracts {
			return &ranked[T]{valueType: t, values: state.NewSorted(order), keep: keep}
		}
		return &fixed[T]{valueType: t, step: step, insert: insert, finish: finisher[T]()}
	}}
}

func finisher[T batch.Scalar]() func(*tally[T], *batch.Vector, int) {
	forInts := func(best *tally[int64], out *batch.Vector, i int) { out.Ints[i] = best.value }
	if direct, ok := any(forInts).(func(*tally[T], *batch.Vector, int)); ok {
		return direct
	}
	return func(best *tally[T], out *batch.Vector, i int) { batch.Values[T](out)[i] = best.value }
}

// ranked keeps every value of a group, because the next must step up when the
// best is retracted.
type ranked[T batch.Scalar] struct {
	valueType types.Type
	values    *state.Sorted[T]
	keep      func(T) T
}

func (r *ranked[T]) grow(int) {}

func (r *ranked[T]) add(in *input) []int32 {
	values := batch.Values[T](in.args[0])
	for _, i := range in.rows {
		r.values.Add(in.groups[i], r.keep(values[i]), in.sign(i))
		if in.running != nil {
			r.result(in.groups[i], in.running, int(i))
		}
	}
	return in.rows
}

func (r *ranked[T]) result(group int32, out *batch.Vector, i int) {
	if r.values.Len(group) == 0 {
		out.SetNull(i)
	} else {
		batch.Values[T](out)[i] = r.values.At(group, 0)
	}
}

func (r *ranked[T]) clear(group int32) { r.values.Clear(group) }

func (r *ranked[T]) savedType() types.Type { return types.Map(r.valueType, types.BigInt) }

func (r *ranked[T]) save(group int32, out *batch.Vector, i int) {
	values, counts := out.Children[0], out.Children[1]
	first := values.Len()
	r.values.Each(group, func(value T, copies int64) {
		at := values.Grow(1)
		counts.Grow(1)
		batch.Values[T](values)[at], counts.Ints[at] = value, copies
	})
	out.Lists[i] = batch.Range{Start: int32(first), End: int32(values.Len())}
}

func (r *ranked[T]) merge(group int32, saved *batch.Vector, i int) {
	values := batch.Values[T](saved.Children[0])
	for _, at := range saved.Lists[i].Rows() {
		r.values.Add(group, r.keep(values[at]), saved.Children[1].Ints[at])
	}
}

func (r *ranked[T]) bytes() int64 { return r.values.Bytes() }
