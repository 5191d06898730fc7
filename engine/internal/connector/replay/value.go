package replay

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// encode returns the value at position i as JSON holds it, without loss.
func encode(v *batch.Vector, i int) any {
	if v.IsNull(i) {
		return nil
	}
	parts := []any{}
	switch v.Type.Storage() {
	case types.StoreBool:
		return v.Bools[i]
	case types.StoreInt:
		return v.Ints[i]
	case types.StoreFloat:
		if math.IsNaN(v.Floats[i]) || math.IsInf(v.Floats[i], 0) {
			return fmt.Sprint(v.Floats[i])
		}
		return v.Floats[i]
	case types.StoreDecimal:
		return json.Number(v.Decimals[i].Append(nil, v.Type.Scale))
	case types.StoreString:
		if v.Type.IsBinary() {
			return base64.StdEncoding.EncodeToString([]byte(v.Strings[i]))
		}
		return v.Strings[i]
	case types.StoreRow:
		return encodeRow(parts, v.Children, i)
	default:
		for _, k := range v.Lists[i].Rows() {
			parts = encodeRow(parts, v.Children, int(k))
		}
		return parts
	}
}

func encodeRow(values []any, columns []*batch.Vector, i int) []any {
	for _, v := range columns {
		values = append(values, encode(v, i))
	}
	return values
}

// decode stores a value at position i, and reports whether it is of v's type.
func decode(value any, v *batch.Vector, i int) (ok bool) {
	if value == nil {
		v.SetNull(i)
		return true
	}
	number, _ := value.(json.Number)
	text, isText := value.(string)
	parts, isList := value.([]any)
	var err error
	switch t := &v.Type; t.Storage() {
	case types.StoreBool:
		v.Bools[i], ok = value.(bool)
	case types.StoreInt:
		v.Ints[i], err = number.Int64()
		ok = !t.IsInteger() || t.Wrap(v.Ints[i]) == v.Ints[i]
	case types.StoreFloat:
		v.Floats[i], err = strconv.ParseFloat(string(number)+text, 64)
		ok = true
	case types.StoreDecimal:
		v.Decimals[i], ok = decimal.Parse(string(number), t.Precision, t.Scale)
	case types.StoreString:
		if v.Strings[i], ok = text, isText; t.IsBinary() {
			var data []byte
			data, err = base64.StdEncoding.DecodeString(text)
			v.Strings[i] = string(data)
		}
	case types.StoreRow:
		ok = isList && decodeRow(parts, v.Children, i)
	case types.StoreList:
		width := len(v.Children)
		first := v.NewList(i, len(parts)/width)
		for ok = isList && len(parts)%width == 0; ok && len(parts) > 0; first, parts = first+1, parts[width:] {
			ok = decodeRow(parts[:width], v.Children, first)
		}
	}
	return ok && err == nil
}

func decodeRow(values []any, columns []*batch.Vector, i int) bool {
	ok := len(values) == len(columns)
	for c := 0; ok && c < len(columns); c++ {
		ok = decode(values[c], columns[c], i)
	}
	return ok
}
