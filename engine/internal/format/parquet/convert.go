package parquet

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// conversion stores position i of in at the same position of out, and reports
// whether the value fits. It keeps the order of values.
type conversion func(out, in *batch.Vector, i int) bool

// convertible returns how to read a leaf's values as another type: nil if they
// are stored alike. With exact set, it allows only what loses nothing.
func convertible(from, to types.Type, exact bool) (convert conversion, ok bool) {
	isString := func(t types.Type) bool { return t.IsText() || t.IsBinary() }
	if from.IsTimestamp() && to.IsTimestamp() && !exact {
		from.Kind = to.Kind // the wall clock of UTC
	}
	switch {
	case fn.CastIsFree(from, to), !exact && isString(from) && isString(to):
		return nil, true
	case exact && !holds(to, from):
		return nil, false
	case from.IsTimestamp() && to.IsTimestamp():
		return convertTicks(from, to), true
	case from.Kind == types.KindDate && to.IsTimestamp():
		return func(out, in *batch.Vector, i int) (ok bool) {
			out.Ints[i], ok = datetime.FromTime(to, time.UnixMilli(in.Ints[i]*millisPerDay))
			return ok
		}, true
	case from.Kind == types.KindTime && to.Kind == types.KindTime:
		unit := int64(math.Pow10(max(0, 3-to.Precision)))
		return func(out, in *batch.Vector, i int) bool { out.Ints[i] = in.Ints[i] / unit * unit; return true }, true
	case !from.IsNumeric() || !to.IsNumeric() || from.IsApproximate() && !to.IsApproximate():
		return nil, false
	case from.IsApproximate():
		return func(out, in *batch.Vector, i int) bool { out.Floats[i] = float64(float32(in.Floats[i])); return true }, true
	}
	return convertExact(from, to), true
}

func convertTicks(from, to types.Type) conversion {
	unit := int64(math.Pow10(9-to.Precision)) / (1e9 / to.TicksPerSecond())
	return func(out, in *batch.Vector, i int) bool {
		ticks, ok := datetime.FromTime(to, datetime.ToTime(from, in.Ints[i]))
		out.Ints[i] = datetime.FloorDiv(ticks, unit) * unit
		return ok
	}
}

func convertExact(from, to types.Type) conversion {
	return func(out, in *batch.Vector, i int) (ok bool) {
		var value decimal.Value
		if from.IsInteger() {
			value = decimal.FromInt64(in.Ints[i])
		} else {
			value = in.Decimals[i]
		}
		switch to.Kind {
		case types.KindFloat:
			out.Floats[i] = float64(float32(value.Float64(from.Scale)))
			return true
		case types.KindDouble:
			out.Floats[i] = value.Float64(from.Scale)
			return true
		}
		if value, ok = decimal.Rescale(value, from.Scale, to.Scale); !to.IsInteger() {
			out.Decimals[i] = value
			return ok && value.Fits(to.Precision)
		}
		out.Ints[i], ok = value.Int64()
		return ok && to.Wrap(out.Ints[i]) == out.Ints[i]
	}
}

func (convert conversion) all(out, in *batch.Vector) error {
	out.Reset(in.Len())
	out.AddNulls(in)
	for i := range in.Len() {
		if !in.IsNull(i) && !convert(out, in, i) {
			return fmt.Errorf("%s does not fit %s", text.Append(nil, in, i, time.UTC), out.Type)
		}
	}
	return nil
}

// holds reports whether a type has every value of another.
func holds(wide, narrow types.Type) bool {
	merged, ok := Merge(wide, narrow)
	return ok && merged.Same(wide)
}

// Merge returns the type that holds all values of a column whose type differs
// between files, if there is one. The fields of ROWs are matched by name.
func Merge(a, b types.Type) (types.Type, bool) {
	isExact := func(t types.Type) bool { return t.IsNumeric() && !t.IsApproximate() }
	switch {
	case a.Same(b) || b.Kind == types.KindNull:
		return a, true
	case a.Kind == types.KindNull:
		return b, true
	case a.IsInteger() && b.IsInteger(), a.IsApproximate() && b.IsApproximate():
		return types.Type{Kind: max(a.Kind, b.Kind)}, true
	case isExact(a) && isExact(b):
		a, b = a.AsDecimal(), b.AsDecimal()
		scale := max(a.Scale, b.Scale)
		precision := max(a.Precision-a.Scale, b.Precision-b.Scale) + scale
		return types.Decimal(precision, scale), precision <= types.MaxDecimalPrecision
	case a.Kind != b.Kind:
		return a, false
	}
	a.Precision, a.Fields = max(a.Precision, b.Precision), slices.Clone(a.Fields)
	for _, f := range b.Fields {
		var ok bool
		at := slices.IndexFunc(a.Fields, func(known types.Field) bool { return known.Name == f.Name })
		if at < 0 {
			a.Fields = append(a.Fields, f)
		} else if a.Fields[at].Type, ok = Merge(a.Fields[at].Type, f.Type); !ok {
			return a, false
		}
	}
	return a, true
}
