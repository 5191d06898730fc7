package agg

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

var count = Function{
	Name:    "COUNT",
	Usage:   "COUNT(*) or COUNT(value, ...)",
	Doc:     "Counts rows, or the rows in which no value is NULL.",
	Example: example("COUNT(*)", "3"),
	Bind:    func(Args) (Binding, bool) { return counting(), true },
}

var approxCountDistinct = Function{
	Name:    "APPROX_COUNT_DISTINCT",
	Usage:   "APPROX_COUNT_DISTINCT(value)",
	Doc:     "Counts the distinct values that are not NULL. Flink estimates the count; here it is exact.",
	Example: example("APPROX_COUNT_DISTINCT(MOD(n, 2))", "2"),
	Bind: func(args Args) (Binding, bool) {
		binding := counting()
		binding.AlwaysDistinct = true
		return binding, len(args.Values) == 1
	},
}

func counting() Binding {
	return Binding{Result: types.BigInt.Required(), counts: true, new: func(bool) accumulator { return &counter{} }}
}

type counter struct{ rows []int64 }

func (c *counter) grow(limit int) { c.rows = state.Extend(c.rows, limit) }

func (c *counter) add(in *input) []int32 {
	if in.running == nil {
		countRows(c.rows, in)
		return in.rows
	}
	for _, i := range in.rows {
		rows := &c.rows[in.groups[i]]
		*rows += in.sign(i)
		in.running.Ints[i] = *rows
	}
	return in.rows
}

// countRows adds the rows of in to the counts of their groups.
func countRows(counts []int64, in *input) {
	switch groups := in.groups; {
	case len(in.kinds) > 0:
		for _, i := range in.rows {
			counts[groups[i]] += in.kinds[i].Sign()
		}
	case len(counts) == 1:
		counts[0] += int64(len(in.rows))
	default:
		for _, i := range in.rows {
			counts[groups[i]]++
		}
	}
}

func (c *counter) result(group int32, out *batch.Vector, i int)  { out.Ints[i] = c.rows[group] }
func (c *counter) clear(group int32)                             { c.rows[group] = 0 }
func (c *counter) savedType() types.Type                         { return types.BigInt }
func (c *counter) save(group int32, out *batch.Vector, i int)    { c.result(group, out, i) }
func (c *counter) merge(group int32, saved *batch.Vector, i int) { c.rows[group] += saved.Ints[i] }
func (c *counter) bytes() int64                                  { return int64(8 * cap(c.rows)) }
