package fn

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// longestScan is the most constants among which a scan beats a hash lookup.
const longestScan = 8

func bindIn(c *Call, b *Binding) error {
	args := c.values()
	common, err := c.unify(args, Comparable)
	if err != nil {
		return err
	}
	b.Params = slices.Repeat([]types.Type{common}, len(args))
	b.Result = types.Boolean.WithNullable(c.anyNullable() || common.Kind == types.KindRow || common.Precision == types.MaxDecimalPrecision)
	b.NewKernel = eachRow(inValues(isTuple(args[0].Type, args[1].Type)))
	constants := batch.NewVector(common)
	for _, arg := range args[1:] {
		if arg.Constant == nil {
			return nil
		}
		value, err := c.constantAs(arg, common)
		if err != nil {
			return err
		}
		constants.Append(value, batch.All(1))
	}
	switch common.Storage() {
	case types.StoreInt:
		b.NewKernel = inConstants[int64](constants)
	case types.StoreFloat:
		b.NewKernel = inConstants[float64](constants)
	case types.StoreDecimal:
		b.NewKernel = inConstants[decimal.Value](constants)
	case types.StoreString:
		b.NewKernel = inConstants[string](constants)
	}
	return nil
}

func inValues(tuples bool) func(*row) {
	return func(r *row) {
		value, unknown := r.Args[0], false
		for _, candidate := range r.Args[1:] {
			var found, known bool
			switch {
			case value.IsNull(r.i) || candidate.IsNull(r.i):
			case tuples:
				var order int
				order, known = tupleOrder(value, candidate, r.i, false)
				found = known && order == 0
			default:
				found, known = same(value, r.i, candidate, r.i), true
			}
			if found {
				r.setBool(true)
				return
			}
			unknown = unknown || !known
		}
		if r.setBool(false); unknown {
			r.setNull()
		}
	}
}

func inConstants[T batch.Scalar](constants *batch.Vector) func() Kernel {
	var list []T
	set := map[T]bool{}
	for k, value := range batch.Values[T](constants) {
		if !constants.IsNull(k) {
			list, set[value] = append(list, value), true
		}
	}
	hasNull := len(list) < constants.Len()
	return loop(func(in *Input, out *batch.Vector) {
		x, z := batch.Values[T](in.Args[0]), out.Bools
		if len(list) <= longestScan {
			for _, i := range in.Rows {
				z[i] = slices.Contains(list, x[i])
			}
		} else {
			for _, i := range in.Rows {
				z[i] = set[x[i]]
			}
		}
		if !hasNull && !in.Args[0].MayHaveNulls() {
			return
		}
		for _, i := range in.Rows {
			if hasNull && !z[i] || in.Args[0].IsNull(int(i)) {
				out.SetNull(int(i))
			}
		}
	})
}
