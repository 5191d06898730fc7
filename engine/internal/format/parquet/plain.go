package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

const millisPerDay = 24 * 60 * 60 * 1000

// plainDecoder stores n values of the PLAIN encoding from position at of v, and
// returns the rest of data. The caller has checked that values of a fixed width
// are all there. Strings may be views of data.
type plainDecoder func(v *batch.Vector, at, n int, data []byte) (rest []byte, err error)

var le, be = binary.LittleEndian, binary.BigEndian

func plainInt32(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	out := v.Ints[at : at+n]
	for i := range out {
		out[i] = int64(int32(le.Uint32(data[4*i : 4*i+4])))
	}
	return data[4*n:], nil
}

func plainUint32(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	for i := range n {
		v.Ints[at+i] = int64(le.Uint32(data[4*i:]))
	}
	return data[4*n:], nil
}

func plainInt64(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	out := v.Ints[at : at+n]
	for i := range out {
		out[i] = int64(le.Uint64(data[8*i : 8*i+8]))
	}
	return data[8*n:], nil
}

func plainUint64(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	for i := range n {
		v.Decimals[at+i] = decimal.Value{Lo: le.Uint64(data[8*i:])}
	}
	return data[8*n:], nil
}

func plainFloat(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	out := v.Floats[at : at+n]
	for i := range out {
		out[i] = float64(math.Float32frombits(le.Uint32(data[4*i : 4*i+4])))
	}
	return data[4*n:], nil
}

func plainDouble(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	out := v.Floats[at : at+n]
	for i := range out {
		out[i] = math.Float64frombits(le.Uint64(data[8*i : 8*i+8]))
	}
	return data[8*n:], nil
}

func plainDecimal32(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	out := v.Decimals[at : at+n]
	for i := range out {
		out[i] = decimal.FromInt64(int64(int32(le.Uint32(data[4*i : 4*i+4]))))
	}
	return data[4*n:], nil
}

func plainDecimal64(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
	out := v.Decimals[at : at+n]
	for i := range out {
		out[i] = decimal.FromInt64(int64(le.Uint64(data[8*i : 8*i+8])))
	}
	return data[8*n:], nil
}

func plainIntegerDecimal(width int) plainDecoder {
	if width == 4 {
		return plainDecimal32
	}
	return plainDecimal64
}

func dividedBy(plain plainDecoder, divisor int64) plainDecoder {
	return func(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
		rest, err := plain(v, at, n, data)
		for i := range n {
			v.Ints[at+i] /= divisor
		}
		return rest, err
	}
}

func inRange(plain plainDecoder, least, most int64) plainDecoder {
	return func(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
		rest, err := plain(v, at, n, data)
		for _, value := range v.Ints[at : at+n] {
			if value < least || value > most {
				return nil, fmt.Errorf("the stored number %d is out of range for %s", value, v.Type)
			}
		}
		return rest, err
	}
}

// errNanos is a value with more digits than the type that was guessed for it.
var errNanos = errors.New("a timestamp has nanoseconds, which TIMESTAMP(6) would drop")

// plainInt96 reads the timestamps of Impala, Hive and Flink: nanoseconds, and a Julian day.
func plainInt96(t types.Type, exact bool) plainDecoder {
	const julianEpoch = 2440588
	nanosPerTick, ticksPerDay := 1e9/t.TicksPerSecond(), millisPerDay/1000*t.TicksPerSecond()
	unit := int64(math.Pow10(9 - t.Precision))
	return eachValue(12, func(v *batch.Vector, i int, value []byte) error {
		nanos, days := int64(le.Uint64(value)), int64(int32(le.Uint32(value[8:])))-julianEpoch
		switch {
		case exact && nanos%unit != 0:
			return errNanos
		case max(days, -days) >= math.MaxInt64/ticksPerDay-1 || max(nanos, -nanos) > millisPerDay*1e6:
			return fmt.Errorf("a timestamp is out of range for %s", t)
		}
		v.Ints[i] = days*ticksPerDay + datetime.FloorDiv(nanos, unit)*unit/nanosPerTick
		return nil
	})
}

// A copy of its loop within a caller would not have its own calls inlined.
//
//go:noinline
func plainBytes(width int) plainDecoder {
	return func(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
		out := v.Strings[at : at+n]
		for i := range out {
			value, rest, ok := cutValue(data, width)
			if !ok {
				return nil, errDamaged
			}
			out[i], data = unsafe.String(unsafe.SliceData(value), len(value)), rest
		}
		return data, nil
	}
}

func cutValue(data []byte, width int) (value, rest []byte, ok bool) {
	if width == 0 {
		if len(data) < 4 {
			return nil, nil, false
		}
		width, data = int(le.Uint32(data)), data[4:]
	}
	if uint(width) > uint(len(data)) {
		return nil, nil, false
	}
	return data[:width], data[width:], true
}

func eachValue(width int, store func(v *batch.Vector, i int, value []byte) error) plainDecoder {
	return func(v *batch.Vector, at, n int, data []byte) ([]byte, error) {
		for i := range n {
			value, rest, ok := cutValue(data, width)
			if !ok {
				return nil, errDamaged
			}
			if err := store(v, at+i, value); err != nil {
				return nil, err
			}
			data = rest
		}
		return data, nil
	}
}

// bytesDecimal reads two's complement, the highest byte first.
func bytesDecimal(v *batch.Vector, i int, value []byte) error {
	var d decimal.Value
	if len(value) > 0 {
		d = decimal.FromInt64(int64(int8(value[0])) >> 7)
	}
	for _, b := range value {
		if d.Hi<<8>>8 != d.Hi {
			return errors.New("a decimal has more than 38 digits")
		}
		d = decimal.Value{Hi: d.Hi<<8 | int64(d.Lo>>56), Lo: d.Lo<<8 | uint64(b)}
	}
	v.Decimals[i] = d
	return nil
}

func wideDecimal(scale int) func(*batch.Vector, int, []byte) error {
	return func(v *batch.Vector, i int, value []byte) error {
		if len(value) > maxDecimalDigits {
			return errDamaged
		}
		n, sign := new(big.Int).SetBytes(value), ""
		if len(value) > 0 && value[0] >= 0x80 {
			n, sign = n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))), n), "-"
		}
		digits := n.String()
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		v.Strings[i] = strings.TrimSuffix(sign+digits[:len(digits)-scale]+"."+digits[len(digits)-scale:], ".")
		return nil
	}
}

func uuid(v *batch.Vector, i int, value []byte) error {
	v.Strings[i] = fmt.Sprintf("%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:])
	return nil
}

func halfFloat(v *batch.Vector, i int, value []byte) error {
	bits := le.Uint16(value)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	v.Floats[i] = math.Copysign(f, float64(int16(bits)))
	return nil
}
