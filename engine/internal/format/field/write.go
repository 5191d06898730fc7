package field

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// Writer spells scalar values as Flink's formats do, without quotes or escapes.
type Writer struct {
	Rules Rules
	// PlainDecimals writes 100.00 rather than 1E+2.
	PlainDecimals bool
}

// Append writes position i of v, which is not NULL.
func (w Writer) Append(buf []byte, v *batch.Vector, i int) []byte {
	switch v.Type.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(buf, v.Bools[i])
	case types.KindDecimal:
		if w.PlainDecimals {
			return v.Decimals[i].Append(buf, v.Type.Scale)
		}
		return AppendShortDecimal(buf, v.Decimals[i], v.Type.Scale)
	case types.KindBinary, types.KindVarbinary:
		return base64.StdEncoding.AppendEncode(buf, []byte(v.Strings[i]))
	case types.KindTime:
		return trimFraction(datetime.AppendTime(buf, v.Ints[i], 3))
	case types.KindTimestamp, types.KindTimestampLTZ:
		return w.appendTimestamp(buf, v.Type, v.Ints[i])
	case types.KindIntervalMonths, types.KindIntervalMillis:
		return strconv.AppendInt(buf, v.Ints[i], 10)
	}
	return text.Append(buf, v, i, time.UTC)
}

func (w Writer) appendTimestamp(buf []byte, t types.Type, ticks int64) []byte {
	start := len(buf)
	if buf = datetime.AppendTimestamp(buf, t, ticks, time.UTC); t.Precision > 0 {
		buf = trimFraction(buf)
	}
	buf[start+bytes.IndexByte(buf[start:], ' ')] = w.Rules.dateTimeSeparator()
	if t.Kind == types.KindTimestampLTZ {
		buf = append(buf, 'Z')
	}
	return buf
}

func trimFraction(buf []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimRight(buf, "0"), []byte("."))
}

// AppendShortDecimal writes a decimal as Java's BigDecimal does once it is
// stripped of trailing zeros.
func AppendShortDecimal(buf []byte, unscaled decimal.Value, scale int) []byte {
	if unscaled.Sign() == 0 {
		return append(buf, '0')
	}
	start := len(buf)
	buf = unscaled.Append(buf, 0)
	stripped := bytes.TrimRight(buf, "0")
	return placePoint(stripped, start, scale-(len(buf)-len(stripped)))
}

// AppendJavaDecimal writes a decimal as Java's BigDecimal does.
func AppendJavaDecimal(buf []byte, unscaled decimal.Value, scale int) []byte {
	return placePoint(unscaled.Append(buf, 0), len(buf), scale)
}

// placePoint turns the integer at buf[start:] into that integer / 10^scale.
func placePoint(buf []byte, start, scale int) []byte {
	if buf[start] == '-' {
		start++
	}
	digits := len(buf) - start
	switch exponent := digits - 1 - scale; {
	case scale == 0:
		return buf
	case scale > 0 && exponent >= 0:
		return slices.Insert(buf, len(buf)-scale, '.')
	case scale > 0 && exponent >= -6:
		return slices.Insert(buf, start, []byte("0.00000")[:1-exponent]...)
	default:
		if digits > 1 {
			buf = slices.Insert(buf, start+1, '.')
		}
		if buf = append(buf, 'E'); exponent > 0 {
			buf = append(buf, '+')
		}
		return strconv.AppendInt(buf, int64(exponent), 10)
	}
}
