package printer

import (
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// Flink prints the Java objects that stand for values, so this file spells
// values as their toString methods do.

func appendRow(buf []byte, kind batch.Kind, columns []*batch.Vector, i int) []byte {
	buf = append(append(buf, kind.String()...), '[')
	for c, v := range columns {
		buf = appendValue(separate(buf, c), v, i)
	}
	return append(buf, ']')
}

func separate(buf []byte, k int) []byte {
	if k > 0 {
		return append(buf, ", "...)
	}
	return buf
}

func appendValue(buf []byte, v *batch.Vector, i int) []byte {
	if v.IsNull(i) || v.Type.Kind == types.KindNull {
		return append(buf, "null"...)
	}
	switch v.Type.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(buf, v.Bools[i])
	case types.KindDecimal:
		return field.AppendJavaDecimal(buf, v.Decimals[i], v.Type.Scale)
	case types.KindBinary, types.KindVarbinary:
		buf = append(buf, '[')
		for k, c := range []byte(v.Strings[i]) {
			buf = strconv.AppendInt(separate(buf, k), int64(int8(c)), 10)
		}
		return append(buf, ']')
	case types.KindTime:
		return time.UnixMilli(v.Ints[i]).UTC().AppendFormat(buf, clockLayout(time.UnixMilli(v.Ints[i]), false))
	case types.KindTimestamp:
		when := datetime.ToTime(v.Type, v.Ints[i])
		return when.AppendFormat(when.AppendFormat(buf, "2006-01-02T"), clockLayout(when, false))
	case types.KindTimestampLTZ:
		when := datetime.ToTime(v.Type, v.Ints[i])
		return append(when.AppendFormat(when.AppendFormat(buf, "2006-01-02T"), clockLayout(when, true)), 'Z')
	case types.KindIntervalMonths:
		return append(strconv.AppendInt(append(buf, 'P'), v.Ints[i], 10), 'M')
	case types.KindIntervalMillis:
		return appendDuration(buf, v.Ints[i])
	case types.KindRow:
		return appendRow(buf, batch.Insert, v.Children, i)
	case types.KindArray:
		return append(appendElements(append(buf, '['), v, i), ']')
	case types.KindMap, types.KindMultiset:
		return append(appendElements(append(buf, '{'), v, i), '}')
	}
	return text.Append(buf, v, i, time.UTC)
}

func appendElements(buf []byte, v *batch.Vector, i int) []byte {
	for k, element := range v.Lists[i].Rows() {
		buf = appendValue(separate(buf, k), v.Children[0], int(element))
		if len(v.Children) == 2 {
			buf = appendValue(append(buf, '='), v.Children[1], int(element))
		}
	}
	return buf
}

// clockLayout returns the shortest layout that shows all of a time.
func clockLayout(when time.Time, withSeconds bool) string {
	switch nanos := when.Nanosecond(); {
	case nanos%1e3 != 0:
		return "15:04:05.000000000"
	case nanos%1e6 != 0:
		return "15:04:05.000000"
	case nanos != 0:
		return "15:04:05.000"
	case withSeconds || when.Unix()%60 != 0:
		return "15:04:05"
	}
	return "15:04"
}

func appendDuration(buf []byte, millis int64) []byte {
	buf = append(buf, "PT"...)
	if hours := millis / datetime.MillisPerHour; hours != 0 {
		buf = append(strconv.AppendInt(buf, hours, 10), 'H')
	}
	if minutes := millis / datetime.MillisPerMinute % 60; minutes != 0 {
		buf = append(strconv.AppendInt(buf, minutes, 10), 'M')
	}
	if rest := millis % datetime.MillisPerMinute; rest != 0 || millis == 0 {
		buf = append(strconv.AppendFloat(buf, float64(rest)/1000, 'f', -1, 64), 'S')
	}
	return buf
}
