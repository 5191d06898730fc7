package state

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// A row is encoded as its values in turn, each a tag and, unless it is NULL,
// the value: a byte for a bool; 8 bytes for an int or a float; 16 for a
// decimal; a varint length and the bytes of a string; a varint count and the
// elements of a list; the fields of a row. Equal rows have equal bytes.
const (
	tagNull  = 0
	tagValue = 1
	intBytes = 1 + 8
)

// Encoder turns rows into bytes, a column at a time.
type Encoder struct {
	data []byte
	// ends holds where each row ends in data; while encoding, where it goes on.
	ends    []int
	scratch []byte
}

// Encode encodes the given rows, and forgets the ones before.
func (e *Encoder) Encode(columns []*batch.Vector, rows []int32) {
	e.ends = batch.Resize(e.ends, len(rows))
	clear(e.ends)
	common, total := 0, 0
	for _, column := range columns {
		if isPlainInts(column) {
			common += intBytes
		} else {
			e.measure(column, rows)
		}
	}
	for k, size := range e.ends {
		e.ends[k] = total
		total += common + size
	}
	e.data = batch.Resize(e.data, total)
	for _, column := range columns {
		e.write(column, rows)
	}
}

// Row returns the bytes of the k-th row. They are valid until the next Encode.
func (e *Encoder) Row(k int) []byte {
	if k == 0 {
		return e.data[:e.ends[0]]
	}
	return e.data[e.ends[k-1]:e.ends[k]]
}

func (e *Encoder) measure(v *batch.Vector, rows []int32) {
	storage := v.Type.Storage()
	for k, i := range rows {
		switch {
		case v.IsNull(int(i)):
			e.ends[k]++
		case storage == types.StoreInt:
			e.ends[k] += intBytes
		case storage == types.StoreString:
			n := len(v.Strings[i])
			e.ends[k] += 1 + (bits.Len(uint(n)|1)+6)/7 + n
		default:
			e.scratch = appendValue(e.scratch[:0], v, int(i))
			e.ends[k] += len(e.scratch)
		}
	}
}

func isPlainInts(v *batch.Vector) bool {
	return v.Type.Storage() == types.StoreInt && !v.MayHaveNulls()
}

// write appends in place: measure has left exactly enough room.
func (e *Encoder) write(v *batch.Vector, rows []int32) {
	data, ends := e.data, e.ends[:len(rows)]
	if isPlainInts(v) {
		values := v.Ints
		for k, i := range rows {
			at := (*[intBytes]byte)(data[ends[k] : ends[k]+intBytes])
			at[0] = tagValue
			binary.LittleEndian.PutUint64(at[1:], uint64(values[i]))
			ends[k] += intBytes
		}
		return
	}
	isText := v.Type.Storage() == types.StoreString && !v.MayHaveNulls()
	for k, i := range rows {
		if at := ends[k]; isText && len(v.Strings[i]) < 0x80 { // its length takes one byte
			data[at], data[at+1] = tagValue, byte(len(v.Strings[i]))
			ends[k] += 2 + copy(data[at+2:], v.Strings[i])
		} else {
			ends[k] = len(appendValue(data[:at], v, int(i)))
		}
	}
}

func appendValue(buf []byte, v *batch.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(buf, tagNull)
	}
	buf = append(buf, tagValue)
	switch v.Type.Storage() {
	case types.StoreBool:
		if v.Bools[i] {
			return append(buf, 1)
		}
		return append(buf, 0)
	case types.StoreInt:
		return binary.LittleEndian.AppendUint64(buf, uint64(v.Ints[i]))
	case types.StoreFloat:
		return binary.LittleEndian.AppendUint64(buf, floatBits(v.Floats[i]))
	case types.StoreDecimal:
		buf = binary.LittleEndian.AppendUint64(buf, v.Decimals[i].Lo)
		return binary.LittleEndian.AppendUint64(buf, uint64(v.Decimals[i].Hi))
	case types.StoreString:
		return append(binary.AppendUvarint(buf, uint64(len(v.Strings[i]))), v.Strings[i]...)
	case types.StoreRow:
		return appendChildren(buf, v, i)
	case types.StoreList:
		buf = binary.AppendUvarint(buf, uint64(v.Lists[i].Len()))
		for _, element := range v.Lists[i].Rows() {
			buf = appendChildren(buf, v, int(element))
		}
		return buf
	default:
		panic("state: Go records cannot be encoded")
	}
}

func appendChildren(buf []byte, v *batch.Vector, i int) []byte {
	for _, child := range v.Children {
		buf = appendValue(buf, child, i)
	}
	return buf
}

// floatBits makes one key of the many NaNs.
func floatBits(value float64) uint64 {
	if math.IsNaN(value) {
		value = math.NaN()
	}
	return math.Float64bits(value)
}
