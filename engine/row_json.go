package engine

import (
	"encoding/base64"
	"fmt"
	"math"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// MarshalJSON writes the row as an object, with its columns in order. Numbers
// keep all their digits, bytes are in base64, and times, NaN and the infinities
// are strings. The change kind is left out.
func (r Row) MarshalJSON() ([]byte, error) {
	b, at := flow.Row(r).Place()
	return appendObject(nil, r.schema().Fields, b.Columns, at, r.schema().Zone), nil
}

func appendObject(buf []byte, fields []types.Field, columns []*batch.Vector, i int, zone *time.Location) []byte {
	buf = append(buf, '{')
	for c := range fields {
		if c > 0 {
			buf = append(buf, ',')
		}
		buf = append(appendQuoted(buf, fields[c].Name), ':')
		buf = appendJSON(buf, &fields[c].Type, columns[c], i, zone)
	}
	return append(buf, '}')
}

func appendJSON(buf []byte, t *types.Type, v *batch.Vector, i int, zone *time.Location) []byte {
	style := text.Style{Zone: zone}
	switch {
	case v.IsNull(i):
		return append(buf, "null"...)
	case t.Kind == types.KindBoolean:
		return fmt.Append(buf, v.Bools[i])
	case t.IsNumeric() && (!t.IsApproximate() || !math.IsNaN(v.Floats[i]) && !math.IsInf(v.Floats[i], 0)):
		return style.Append(buf, t, v, i)
	case t.IsText():
		return appendQuoted(buf, v.Strings[i])
	case t.IsBinary():
		return appendQuoted(buf, base64.StdEncoding.EncodeToString([]byte(v.Strings[i])))
	case t.Kind == types.KindRow:
		return appendObject(buf, t.Fields, v.Children, i, zone)
	case t.Storage() == types.StoreList:
		return appendList(buf, t, v, i, zone)
	default:
		return appendQuoted(buf, string(style.Append(nil, t, v, i)))
	}
}

func appendList(buf []byte, t *types.Type, v *batch.Vector, i int, zone *time.Location) []byte {
	brackets, last := "{}", len(t.Fields)-1
	if t.Kind == types.KindArray {
		brackets = "[]"
	}
	buf = append(buf, brackets[0])
	for k, at := range v.Lists[i].Rows() {
		if k > 0 {
			buf = append(buf, ',')
		}
		if t.Kind != types.KindArray {
			buf = append(appendQuoted(buf, string(text.Append(nil, v.Children[0], int(at), zone))), ':')
		}
		buf = appendJSON(buf, &t.Fields[last].Type, v.Children[last], int(at), zone)
	}
	return append(buf, brackets[1])
}

// appendQuoted also escapes DEL and the C1 controls, which JSON allows raw but
// a terminal would obey.
func appendQuoted(buf []byte, s string) []byte {
	buf = append(buf, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		case r == '\n':
			buf = append(buf, `\n`...)
		case r < ' ' || 0x7f <= r && r <= 0x9f:
			buf = fmt.Appendf(buf, `\u%04x`, r)
		default:
			buf = append(buf, string(r)...)
		}
	}
	return append(buf, '"')
}
