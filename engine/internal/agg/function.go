// Package agg holds the aggregate functions, and the table of groups in which
// operators accumulate them.
package agg

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Function is a built-in aggregate function.
type Function struct {
	Name    string
	Usage   string
	Doc     string
	Example fn.Example
	// TakesNullRule is set if a call may say what becomes of NULLs.
	TakesNullRule bool
	// Bind checks the arguments; COUNT(*) has none. It reports false if they do
	// not fit Usage.
	Bind func(args Args) (Binding, bool)
	// Formula, if set, computes the function of one argument from others. Of
	// the Binding only the Result then counts.
	Formula func(f *Formula, arg *expr.Expr) *expr.Expr
}

// Args is what a call gives a function.
type Args struct {
	Values []*expr.Expr
	Nulls  NullRule
	// IsJSON is set if the last value is the result of a function that writes JSON.
	IsJSON bool
}

// NullRule is what a call says of NULLs.
type NullRule string

// The rules. A call that names none has "".
const (
	SkipNulls NullRule = "IGNORE NULLS"
	KeepNulls NullRule = "RESPECT NULLS"
)

// Variant tells calls apart that differ in more than their values.
func (a Args) Variant() string { return fmt.Sprint(a.Nulls, a.IsJSON) }

func (a Args) types() []types.Type {
	list := make([]types.Type, len(a.Values))
	for i, value := range a.Values {
		list[i] = value.Type
	}
	return list
}

// constant returns an argument that is a constant other than NULL, or nil.
func (a Args) constant(i int) *batch.Vector {
	if value := a.Values[i]; value.Op == expr.OpLiteral && !value.Value.IsNull(0) {
		return value.Value
	}
	return nil
}

// Binding says how to compute an aggregate.
type Binding struct {
	Result types.Type
	// Params holds the type to which each argument is cast first, or is nil.
	Params []types.Type
	// IgnoresRepeats is set if DISTINCT makes no difference, and AlwaysDistinct
	// if it is implied.
	IgnoresRepeats, AlwaysDistinct bool
	// SeesNulls is false for the usual function, which skips a row that has a
	// NULL argument.
	SeesNulls bool
	// Ordered is set if the result depends on the order of the rows.
	Ordered bool
	// A user's function may be unable to retract or to merge. It is Serial if it
	// changes a variable outside itself, so that only one subtask may run it.
	NoRetract, NoMerge, Serial bool
	// Go is what the user registered, or nil for a built-in function.
	Go any

	// new returns an accumulator, which must take retractions if told so.
	new func(retracts bool) accumulator
	// tallies is set if, without retractions, a group's state has a fixed size
	// and does not depend on order.
	tallies bool
	// counts is set for a count of rows.
	counts bool
}

// OfNoRows returns the result over no rows.
func (b Binding) OfNoRows() *expr.Expr {
	empty, value := b.new(false), batch.NewVector(b.Result)
	empty.grow(1)
	empty.result(0, value, value.Grow(1))
	return expr.Literal(value)
}

// example applies a function to a few numbers.
func example(call, want string) fn.Example {
	return fn.Example{SQL: call + " FROM (VALUES (1), (2), (4)) AS t(n)", Want: want}
}

var functions = []*Function{
	&count, &approxCountDistinct, &sum, &sum0, &avg, &minimum, &maximum,
	&varPop, &varSamp, &variance, &stddevPop, &stddevSamp, &stddev, &percentile,
	&first, &last, &single, &listAgg, &arrayAgg, &collect, &jsonArrayAgg, &jsonObjectAgg,
}

// All returns the aggregate functions.
func All() []*Function { return functions }

// Lookup finds a function by its name in upper case.
func Lookup(name string) (*Function, bool) {
	if name == "$SUM0" { // its name in Flink's plans
		return &sum0, true
	}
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
	Name string
	// Variant is that of the Args that were bound.
	Variant  string
	Span     diag.Span
	Binding  Binding
	Args     []int
	Distinct bool
	// Filter is a BOOLEAN column that says which rows count, or NoFilter.
	Filter int
}

// Same reports whether two calls over one input have the same result.
func (c Call) Same(other Call) bool {
	return c.Name == other.Name && c.Variant == other.Variant && c.Distinct == other.Distinct &&
		c.Filter == other.Filter && slices.Equal(c.Args, other.Args)
}

// Columns returns the columns that the call reads.
func (c Call) Columns() []int {
	if c.Filter == NoFilter {
		return c.Args
	}
	return append(slices.Clip(c.Args), c.Filter)
}

// Renumber returns c with each column moved to the index that to gives.
func (c Call) Renumber(to func(column int) int) Call {
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		c.Args[i] = to(arg)
	}
	if c.Filter != NoFilter {
		c.Filter = to(c.Filter)
	}
	return c
}

// counted returns those of rows that count for the call, whose arguments are given.
func (c *Call) counted(b *batch.Batch, rows []int32, args []*batch.Vector, scratch *[]int32) []int32 {
	if c.Filter != NoFilter {
		rows = expr.TrueRows(b.Columns[c.Filter], rows, scratch)
	}
	if !c.Binding.SeesNulls {
		for _, arg := range args {
			rows = arg.WithoutNulls(rows, scratch)
		}
	}
	return rows
}

// fault returns the error of a result that the call's accumulator could not give.
func (c *Call) fault(a accumulator) error {
	if d, ok := a.(*distinct); ok {
		a = d.accumulator
	}
	if fallible, ok := a.(interface{ fault() error }); ok {
		return diag.At(c.Span, diag.Data, fallible.fault())
	}
	return nil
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

// bulkAccumulator can save and merge a whole column with one call.
type bulkAccumulator interface {
	// saveAll writes the state of groups from position first of out on.
	saveAll(groups []int32, out *batch.Vector, first int)
	// mergeAll takes the group of each of rows by position.
	mergeAll(groups []int32, saved *batch.Vector, rows []int32)
}

// input is rows for an accumulator. None of them has a NULL argument, unless the
// function sees NULLs.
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
