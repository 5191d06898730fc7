package agg

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

var listAgg = Function{
	Name:    "LISTAGG",
	Usage:   "LISTAGG(text[, 'separator'])",
	Doc:     "Joins the texts that are not NULL in their order of arrival. The separator is a comma by default.",
	Example: example("LISTAGG(CAST(n AS STRING), '+')", "1+2+4"),
	Bind: func(args Args) (Binding, bool) {
		separator, list := ",", args.types()
		if len(list) == 0 || len(list) > 2 || !list[0].IsText() {
			return Binding{}, false
		}
		if len(list) == 2 {
			constant := args.constant(1)
			if constant == nil || !list[1].IsText() {
				return Binding{}, false
			}
			separator = constant.Strings[0]
		}
		return sequenced(types.String, list, everyValue, func() finisherOfValues { return joiner(separator) }), true
	},
}

func joiner(separator string) finisherOfValues {
	var joined []byte
	var arena batch.Arena
	return func(values []*batch.Vector, copies []int64, out *batch.Vector, i int) error {
		if len(copies) == 0 {
			out.SetNull(i)
			return nil
		}
		joined = joined[:0]
		for _, value := range values[0].Strings {
			joined = append(append(joined, separator...), value...)
		}
		out.Strings[i] = arena.Copy(joined[len(separator):])
		return nil
	}
}

var arrayAgg = Function{
	Name:          "ARRAY_AGG",
	Usage:         "ARRAY_AGG(value [{RESPECT | IGNORE} NULLS])",
	Doc:           "Gathers the values in an ARRAY, in their order of arrival. By default it keeps NULLs.",
	Example:       example("ARRAY_AGG(n)", "[1, 2, 4]"),
	TakesNullRule: true,
	Bind: func(args Args) (Binding, bool) {
		if len(args.Values) != 1 {
			return Binding{}, false
		}
		binding := sequenced(types.Array(args.Values[0].Type), args.types(), everyValue, func() finisherOfValues { return toArray })
		binding.SeesNulls = args.Nulls != SkipNulls
		return binding, true
	},
}

func toArray(values []*batch.Vector, copies []int64, out *batch.Vector, i int) error {
	if len(copies) == 0 {
		out.SetNull(i)
		return nil
	}
	out.Children[0].Truncate(out.NewList(i, len(copies)))
	out.Children[0].Append(values[0], batch.All(len(copies)))
	return nil
}

var collect = Function{
	Name:    "COLLECT",
	Usage:   "COLLECT(value)",
	Doc:     "Counts each value that is not NULL, in a MULTISET.",
	Example: example("COLLECT(MOD(n, 2))", "{0=2, 1=1}"),
	Bind: func(args Args) (Binding, bool) {
		if len(args.Values) != 1 {
			return Binding{}, false
		}
		return sequenced(types.Multiset(args.Values[0].Type).Required(), args.types(), eachValueOnce, newCollector), true
	},
}

// newCollector sorts the elements, so that equal multisets are alike.
func newCollector() finisherOfValues {
	var order []int32
	return func(values []*batch.Vector, copies []int64, out *batch.Vector, i int) error {
		order = ascending(order, values[0])
		first := out.NewList(i, len(order))
		for k, at := range order {
			out.Children[0].Set(first+k, values[0], int(at))
			out.Children[1].Ints[first+k] = copies[at]
		}
		return nil
	}
}

// ascending returns the positions of v by value, in a list built on scratch.
func ascending(scratch []int32, v *batch.Vector) []int32 {
	order := batch.Resize(scratch, v.Len())
	copy(order, batch.All(v.Len()))
	slices.SortFunc(order, func(a, b int32) int { return batch.Compare(v, int(a), v, int(b)) })
	return order
}
