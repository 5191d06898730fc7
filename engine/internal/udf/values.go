package udf

import (
	"encoding/binary"
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// A value is a byte that is 0 for NULL, and else what the Java class Values writes:
// numbers in eight bytes, text after its length, a decimal as text, a timestamp as
// milliseconds and nanoseconds, and parts one after another.

func appendNumber(buf []byte, n int64) []byte { return binary.BigEndian.AppendUint64(buf, uint64(n)) }
func appendText(buf []byte, s string) []byte  { return append(appendNumber(buf, int64(len(s))), s...) }

func appendValue(buf []byte, v *batch.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(buf, 0)
	}
	buf = append(buf, 1)
	switch t := v.Type; t.Storage() {
	case types.StoreBool:
		if v.Bools[i] {
			return append(buf, 1)
		}
		return append(buf, 0)
	case types.StoreFloat:
		return appendNumber(buf, int64(math.Float64bits(v.Floats[i])))
	case types.StoreDecimal:
		return appendText(buf, string(v.Decimals[i].Append(nil, t.Scale)))
	case types.StoreString:
		return appendText(buf, v.Strings[i])
	case types.StoreList:
		buf = appendNumber(buf, int64(v.Lists[i].Len()))
		for _, element := range v.Lists[i].Rows() {
			buf = appendParts(buf, v, int(element))
		}
		return buf
	case types.StoreRow:
		return appendParts(buf, v, i)
	default:
		if !t.IsTimestamp() {
			return appendNumber(buf, v.Ints[i])
		}
		perMilli := t.TicksPerSecond() / 1e3
		return appendNumber(appendNumber(buf, datetime.FloorDiv(v.Ints[i], perMilli)), datetime.FloorMod(v.Ints[i], perMilli)*(1e6/perMilli))
	}
}

func appendParts(buf []byte, v *batch.Vector, i int) []byte {
	for _, child := range v.Children {
		buf = appendValue(buf, child, i)
	}
	return buf
}

// request is the rest of a frame.
type request []byte

func (r *request) take(n int64) (taken []byte) {
	taken, *r = (*r)[:n], (*r)[n:]
	return taken
}

func (r *request) number() int64 { return int64(binary.BigEndian.Uint64(r.take(8))) }
func (r *request) text() string  { return string(r.take(r.number())) }

func (r *request) readValue(v *batch.Vector, i int) {
	if r.take(1)[0] == 0 {
		v.SetNull(i)
		return
	}
	switch t := v.Type; t.Storage() {
	case types.StoreBool:
		v.Bools[i] = r.take(1)[0] != 0
	case types.StoreFloat:
		v.Floats[i] = math.Float64frombits(uint64(r.number()))
	case types.StoreDecimal:
		v.Decimals[i], _ = decimal.Parse(r.text(), t.Precision, t.Scale) // Flink has cast it to this type
	case types.StoreString:
		v.Strings[i] = r.text()
	case types.StoreList:
		n := int(r.number())
		for first, k := v.NewList(i, n), 0; k < n; k++ {
			r.readParts(v, first+k)
		}
	case types.StoreRow:
		r.readParts(v, i)
	default:
		if v.Ints[i] = r.number(); t.IsTimestamp() {
			perMilli := t.TicksPerSecond() / 1e3
			v.Ints[i] = v.Ints[i]*perMilli + r.number()/(1e6/perMilli)
		}
	}
}

func (r *request) readParts(v *batch.Vector, i int) {
	for _, child := range v.Children {
		r.readValue(child, i)
	}
}
