package state

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// decode appends encoded rows to columns. An empty row is all NULLs. Strings are
// not copied, so the bytes must never change. Offsets is zero for each row, and is used up.
func decode(rows [][]byte, offsets []int, columns []*batch.Vector) {
	offsets = offsets[:len(rows)]
	for _, column := range columns {
		first := column.Grow(len(rows))
		isInt := column.Type.Storage() == types.StoreInt
		for k, row := range rows {
			switch at := offsets[k]; {
			case len(row) == 0:
				column.SetNull(first + k)
			case isInt && row[at] == tagValue:
				column.Ints[first+k] = int64(binary.LittleEndian.Uint64(row[at+1 : at+intBytes]))
				offsets[k] = at + intBytes
			default:
				offsets[k] = len(row) - len(decodeValue(row[at:], column, first+k))
			}
		}
	}
}

// decodeValue stores the value that data starts with, and returns the rest.
func decodeValue(data []byte, v *batch.Vector, i int) []byte {
	tag, data := data[0], data[1:]
	if tag == tagNull {
		v.SetNull(i)
		return data
	}
	switch v.Type.Storage() {
	case types.StoreBool:
		v.Bools[i] = data[0] == 1
		return data[1:]
	case types.StoreInt:
		v.Ints[i] = int64(binary.LittleEndian.Uint64(data))
		return data[8:]
	case types.StoreFloat:
		v.Floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(data))
		return data[8:]
	case types.StoreDecimal:
		v.Decimals[i] = decimal.Value{Lo: binary.LittleEndian.Uint64(data), Hi: int64(binary.LittleEndian.Uint64(data[8:]))}
		return data[16:]
	case types.StoreString:
		n, width := binary.Uvarint(data)
		data = data[width:]
		v.Strings[i] = unsafe.String(unsafe.SliceData(data), n)
		return data[n:]
	case types.StoreRow:
		return decodeChildren(data, v, i)
	default:
		n, width := binary.Uvarint(data)
		data = data[width:]
		first := v.NewList(i, int(n))
		for k := range int(n) {
			data = decodeChildren(data, v, first+k)
		}
		return data
	}
}

func decodeChildren(data []byte, v *batch.Vector, i int) []byte {
	for _, child := range v.Children {
		data = decodeValue(data, child, i)
	}
	return data
}
