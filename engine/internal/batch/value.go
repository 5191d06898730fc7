package batch

import (
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// Of returns a vector of values given in their stored form, for literals and
// tests: nil, bool, int64, float64, decimal.Value, string, or []any for the
// fields of a ROW, the elements of an ARRAY, or a MAP's keys and values in turn.
func Of(t types.Type, values ...any) *Vector {
	v := NewVector(t)
	v.Reset(len(values))
	for i, value := range values {
		v.store(i, value)
	}
	return v
}

func (v *Vector) store(i int, value any) {
	if value == nil {
		v.SetNull(i)
		return
	}
	switch v.Type.Storage() {
	case types.StoreBool:
		v.Bools[i] = value.(bool)
	case types.StoreInt:
		v.Ints[i] = value.(int64)
	case types.StoreFloat:
		v.Floats[i] = value.(float64)
	case types.StoreDecimal:
		v.Decimals[i] = value.(decimal.Value)
	case types.StoreString:
		v.Strings[i] = value.(string)
	case types.StoreRecord:
		v.Records[i] = value
	case types.StoreRow:
		for c, field := range value.([]any) {
			v.Children[c].store(i, field)
		}
	case types.StoreList:
		parts, width := value.([]any), len(v.Children)
		start := v.NewList(i, len(parts)/width)
		for k, part := range parts {
			v.Children[k%width].store(start+k/width, part)
		}
	}
}
