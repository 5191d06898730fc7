// Package text writes values as Flink's SQL client prints them.
package text

import (
	"encoding/hex"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

// Append writes position i of v. A TIMESTAMP_LTZ is shown in zone.
func Append(buf []byte, v *batch.Vector, i int, zone *time.Location) []byte {
	return Style{Zone: zone}.Append(buf, &v.Type, v, i)
}

// Style holds the choices in writing a value.
type Style struct {
	Zone *time.Location
	// RawBytes writes bytes as they are, as CAST does, and not as x'00ff'.
	RawBytes bool
}

// Append writes position i of v as a value of type t, which must have v's storage.
func (s Style) Append(buf []byte, t *types.Type, v *batch.Vector, i int) []byte {
	if v.IsNull(i) || t.Kind == types.KindNull {
		return append(buf, "NULL"...)
	}
	switch t.Kind {
	case types.KindBoolean:
		if v.Bools[i] {
			return append(buf, "TRUE"...)
		}
		return append(buf, "FALSE"...)
	case types.KindDecimal:
		return v.Decimals[i].Append(buf, t.Scale)
	case types.KindFloat:
		return AppendFloat(buf, v.Floats[i], 32)
	case types.KindDouble:
		return AppendFloat(buf, v.Floats[i], 64)
	case types.KindChar, types.KindVarchar, types.KindVariant:
		return append(buf, v.Strings[i]...)
	case types.KindBinary, types.KindVarbinary:
		if s.RawBytes {
			return append(buf, v.Strings[i]...)
		}
		return append(hex.AppendEncode(append(buf, "x'"...), []byte(v.Strings[i])), '\'')
	case types.KindDate:
		return datetime.AppendDate(buf, v.Ints[i])
	case types.KindTime:
		return datetime.AppendTime(buf, v.Ints[i], t.Precision)
	case types.KindTimestamp, types.KindTimestampLTZ:
		return datetime.AppendTimestamp(buf, *t, v.Ints[i], s.Zone)
	case types.KindIntervalMonths:
		return datetime.AppendMonths(buf, v.Ints[i])
	case types.KindIntervalMillis:
		return datetime.AppendMillis(buf, v.Ints[i])
	case types.KindArray:
		return append(s.appendElements(append(buf, '['), t, v, i), ']')
	case types.KindMap, types.KindMultiset:
		return append(s.appendElements(append(buf, '{'), t, v, i), '}')
	case types.KindRow:
		return append(s.appendParts(append(buf, '('), t, v, i, ", "), ')')
	case types.KindRecord:
		return append(buf, gotype.Sprint(v.Records[i])...)
	default:
		return strconv.AppendInt(buf, v.Ints[i], 10)
	}
}

func (s Style) appendElements(buf []byte, t *types.Type, v *batch.Vector, i int) []byte {
	for k, element := range v.Lists[i].Rows() {
		if k > 0 {
			buf = append(buf, ", "...)
		}
		buf = s.appendParts(buf, t, v, int(element), "=")
	}
	return buf
}

// appendParts writes position i of each child of v.
func (s Style) appendParts(buf []byte, t *types.Type, v *batch.Vector, i int, separator string) []byte {
	for c, child := range v.Children {
		if c > 0 {
			buf = append(buf, separator...)
		}
		if t.Class != "" {
			buf = append(append(buf, t.Fields[c].Name...), '=')
		}
		buf = s.Append(buf, &t.Fields[c].Type, child, i)
	}
	return buf
}
