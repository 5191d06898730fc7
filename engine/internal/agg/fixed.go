package agg

import (
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// tally is the state of most aggregates: a value, and how many rows made it.
type tally[T batch.Scalar] struct {
	value T
	rows  int64
}

// fixed is an accumulator whose state is one tally a group.
type fixed[T batch.Scalar] struct {
	valueType types.Type
	// step takes a value into a tally, or out of it if sign is negative. The
	// tally's rows do not count the value yet.
	step func(t *tally[T], value T, sign int64)
	// insert, if set, takes in many values that are all inserts, without a call for each.
	insert func(tallies []tally[T], values []T, rows, groups []int32)
	// finish writes the result of a tally that has rows.
	finish func(t *tally[T], out *batch.Vector, i int)

	tallies []tally[T]
}

func (f *fixed[T]) grow(limit int) { f.tallies = state.Extend(f.tallies, limit) }

func (f *fixed[T]) add(in *input) []int32 {
	values := batch.Values[T](in.args[0])
	if f.insert != nil && len(in.kinds) == 0 && in.running == nil {
		f.insert(f.tallies, values, in.rows, in.groups)
		return in.rows
	}
	for _, i := range in.rows {
		t, sign := &f.tallies[in.groups[i]], in.sign(i)
		f.step(t, values[i], sign)
		if t.rows += sign; t.rows == 0 {
			*t = tally[T]{} // sheds the rounding errors of rows that have left
		}
		if in.running != nil {
			f.write(t, in.running, int(i))
		}
	}
	return in.rows
}

func (f *fixed[T]) write(t *tally[T], out *batch.Vector, i int) {
	if t.rows == 0 {
		out.SetNull(i)
	} else {
		f.finish(t, out, i)
	}
}

func (f *fixed[T]) result(group int32, out *batch.Vector, i int) { f.write(&f.tallies[group], out, i) }

func (f *fixed[T]) clear(group int32) { f.tallies[group] = tally[T]{} }

func (f *fixed[T]) savedType() types.Type {
	return types.Row(types.Field{Name: "value", Type: f.valueType}, types.Field{Name: "rows", Type: types.BigInt})
}

func (f *fixed[T]) save(group int32, out *batch.Vector, i int) { f.saveAll([]int32{group}, out, i) }

func (f *fixed[T]) saveAll(groups []int32, out *batch.Vector, first int) {
	values, rows := batch.Values[T](out.Children[0])[first:], out.Children[1].Ints[first:]
	for k, group := range groups {
		values[k], rows[k] = f.tallies[group].value, f.tallies[group].rows
	}
}

func (f *fixed[T]) merge(group int32, saved *batch.Vector, i int) {
	f.mergeTally(group, batch.Values[T](saved.Children[0])[i], saved.Children[1].Ints[i])
}

func (f *fixed[T]) mergeAll(groups []int32, saved *batch.Vector, rows []int32) {
	values, counts := batch.Values[T](saved.Children[0]), saved.Children[1].Ints
	for _, i := range rows {
		f.mergeTally(groups[i], values[i], counts[i])
	}
}

func (f *fixed[T]) mergeTally(group int32, value T, rows int64) {
	if rows != 0 {
		t := &f.tallies[group]
		f.step(t, value, 1)
		t.rows += rows
	}
}

func (f *fixed[T]) bytes() int64 { return int64(cap(f.tallies)) * int64(unsafe.Sizeof(tally[T]{})) }
