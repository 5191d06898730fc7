// Package agg holds the aggregate functions, and the table of groups in which
// operators accumulate them.
package agg

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/types"
)

// Function is a built-in aggregate function.
type Function struct {
	Name    string
	Usage   string
	Doc     string
	Example fn.Example
	// Bind checks the types of the arguments; COUNT(*) has none. It reports
	// false if they do not fit Usage.
	Bind func(args []types.Type) (Binding, bool)
}

// Binding says how to compute an aggregate.
type Binding struct {
	Result types.Type
	// IgnoresRepeats is set if DISTINCT makes no difference.
	IgnoresRepeats bool
	// new returns an accumulator, which must take retractions if told so.
	new func(retracts bool) accumulator
}

// example applies a function to a few numbers.
func example(call, want string) fn.Example {
	return fn.Example{SQL: call + " FROM (VALUES (1), (2), (4)) AS t(n)", Want: want}
}

var functions = []*Function{&count, &sum, &avg, &minimum, &maximum}

// All returns the aggregate functions.
func All() []*Function { return functions }

// Lookup finds a function by its name in upper case.
func Lookup(name string) (*Function, bool) {
	at := slices.IndexFunc(functions, func(f *Function) bool { return f.Name == name })
	if at < 0 {
		return nil, false
	}
	return functions[at], true
}

// NoFilter is the Filter of a call that has none.
const NoFilter = -1

// Call is an aggregate over columns of an input.
type Call struct {
	Name     string
	Binding  Binding
	Args     []int
	Distinct bool
	// Filter is a BOOLEAN column that says which rows count, or NoFilter.
	Filter int
}

// accumulator holds one aggregate's state for every group.
//
// Its state can be saved as a column and merged back. That one mechanism
// serves pre-aggregation before a shuffle, snapshots and rescaling.
type accumulator interface {
	// grow makes room for the groups below limit.
	grow(limit int)
	// add takes in rows, and returns those that had an effect. At each of those
	// it writes the group's result so far into in.running, if that is set.
	add(in *input) []int32
	// result writes a group's result at position i of out, which is not NULL.
	result(group int32, out *batch.Vector, i int)
	clear(group int32)

	savedType() types.Type
	// save writes a group's state at position i of out.
	save(group int32, out *batch.Vector, i int)
	// merge adds the state at position i of saved to a group.
	merge(group int32, saved *batch.Vector, i int)
	bytes() int64
}

// input is rows for an accumulator. None of them has a NULL argument.
type input struct {
	args    []*batch.Vector
	rows    []int32
	groups  []int32      // by position
	kinds   []batch.Kind // by position; empty if all are inserts
	running *batch.Vector
}

func (in *input) sign(i int32) int64 {
	if len(in.kinds) == 0 {
		return 1
	}
	return in.kinds[i].Sign()
}
