package agg

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

var first = Function{
	Name:    "FIRST_VALUE",
	Usage:   "FIRST_VALUE(value)",
	Doc:     "Gives the first value to arrive that is not NULL.",
	Example: example("FIRST_VALUE(n)", "1"),
	Bind:    func(args Args) (Binding, bool) { return bindPick(args.types(), firstValue) },
}

var last = Function{
	Name:    "LAST_VALUE",
	Usage:   "LAST_VALUE(value)",
	Doc:     "Gives the last value to arrive that is not NULL.",
	Example: example("LAST_VALUE(n)", "4"),
	Bind:    func(args Args) (Binding, bool) { return bindPick(args.types(), lastValue) },
}

var single = Function{
	Name:    "SINGLE_VALUE",
	Usage:   "SINGLE_VALUE(value)",
	Doc:     "Gives the value of the only row, and fails if there are several.",
	Example: example("SINGLE_VALUE(n) FILTER (WHERE n > 2)", "4"),
	Bind: func(args Args) (Binding, bool) {
		if len(args.Values) != 1 {
			return Binding{}, false
		}
		binding := sequenced(args.Values[0].Type.Optional(), args.types(), eachValueOnce, func() finisherOfValues { return pickOnly })
		binding.SeesNulls = true
		return binding, true
	},
}

func bindPick(args []types.Type, keeps keeping) (Binding, bool) {
	if len(args) != 1 {
		return Binding{}, false
	}
	t := args[0].Optional()
	binding := sequenced(t, args, keeps, func() finisherOfValues { return pickOnly })
	general := binding.new
	binding.new = func(retracts bool) accumulator {
		switch storage := t.Storage(); {
		case retracts:
		case storage == types.StoreInt:
			return picker[int64](t, keeps)
		case storage == types.StoreFloat:
			return picker[float64](t, keeps)
		case storage == types.StoreDecimal:
			return picker[decimal.Value](t, keeps)
		}
		return general(retracts)
	}
	return binding, true
}

// picker spares numbers the hashing that a sequence does.
func picker[T batch.Scalar](t types.Type, keeps keeping) accumulator {
	return &fixed[T]{valueType: t, finish: finisher[T](), step: func(picked *tally[T], value T, _ int64) {
		if picked.rows == 0 || keeps == lastValue {
			picked.value = value
		}
	}}
}

func pickOnly(values []*batch.Vector, copies []int64, out *batch.Vector, i int) error {
	switch {
	case len(copies) == 0:
		out.SetNull(i)
	case len(copies) > 1 || copies[0] > 1:
		return diag.Errorf(diag.Span{}, diag.Data, "SINGLE_VALUE was given more than one row").Hintf("pick one with MIN or FIRST_VALUE")
	default:
		out.Set(i, values[0], 0)
	}
	return nil
}
