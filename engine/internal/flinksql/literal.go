package flinksql

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func textLiteral(text string) *expr.Expr {
	return expr.Literal(batch.Of(types.Char(utf8.RuneCountInString(text)).Required(), text))
}

func intLiteral(n int64) *expr.Expr { return expr.Literal(batch.Of(integerType(n).Required(), n)) }

func integerType(n int64) types.Type {
	if int64(int32(n)) == n {
		return types.Int
	}
	return types.BigInt
}

// bindingOf returns the precedence of a literal.
func bindingOf(literal string) precedence {
	if strings.HasPrefix(literal, "-") {
		return signed
	}
	return atom
}

func (*generator) null(t types.Type) string { return "CAST(NULL AS " + typeName(t) + ")" }

// literal writes the value at position i of v, as one of type t.
func (g *generator) literal(at diag.Span, v *batch.Vector, i int, t types.Type) string {
	text, own := g.bareLiteral(at, v, i, t)
	switch {
	case t.Kind == types.KindNull || own.Same(t):
		return text
	case own.Kind == types.KindNull:
		return g.null(t)
	case t.Storage() == types.StoreString && (own.Precision > t.Precision || t.Kind == own.Kind):
		return text // a function's result may not fit its type, and a CAST would cut or pad it
	default:
		return "CAST(" + text + " AS " + typeName(t) + ")"
	}
}

// bareLiteral is like literal, but writes no CAST that it can spare. It returns the
// type that Flink will give the text.
func (g *generator) bareLiteral(at diag.Span, v *batch.Vector, i int, t types.Type) (string, types.Type) {
	switch {
	case v.IsNull(i) || t.Kind == types.KindNull:
		return "NULL", types.Null
	case t.Kind == types.KindBoolean:
		return strings.ToUpper(strconv.FormatBool(v.Bools[i])), t
	case t.IsInteger():
		return strconv.FormatInt(v.Ints[i], 10), integerType(v.Ints[i])
	case t.Kind == types.KindDecimal:
		return decimalLiteral(string(v.Decimals[i].Append(nil, t.Scale)), t)
	case t.IsApproximate():
		return floatLiteral(v.Floats[i], t)
	case t.IsText():
		if !utf8.ValidString(v.Strings[i]) {
			g.refuse(at, "this text is not valid UTF-8, so SQL cannot hold it", "pass it as bytes")
		}
		return stringLiteral(v.Strings[i]), types.Char(utf8.RuneCountInString(v.Strings[i]))
	case t.IsBinary():
		return fmt.Sprintf("x'%X'", v.Strings[i]), types.Binary(len(v.Strings[i]))
	case t.Kind == types.KindVariant:
		return "PARSE_JSON(" + stringLiteral(v.Strings[i]) + ")", t
	case t.Storage() == types.StoreInt:
		return g.timeLiteral(at, v.Ints[i], t)
	default:
		return g.compositeLiteral(at, v, i, t)
	}
}

func decimalLiteral(text string, t types.Type) (string, types.Type) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return text, integerType(n)
	}
	whole, _, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if digits := len(whole) + t.Scale; digits < types.MaxDecimalPrecision && (t.Scale > 0 || len(whole) > 19) {
		return text, types.Decimal(digits, t.Scale)
	}
	return "CAST('" + text + "' AS " + t.String() + ")", t
}

func floatLiteral(f float64, t types.Type) (string, types.Type) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return "CAST('" + string(text.AppendFloat(nil, f, 64)) + "' AS " + t.String() + ")", t
	}
	spelled := strings.ToUpper(string(text.AppendFloat(nil, f, 64)))
	if !strings.Contains(spelled, "E") {
		spelled += "E0"
	}
	return spelled, types.Double
}

// stringLiteral escapes what a script or a terminal would not show as it is.
func stringLiteral(text string) string {
	isHidden := func(r rune) bool { return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' }
	if !strings.ContainsFunc(text, isHidden) {
		return syntax.QuoteString(text)
	}
	var escaped strings.Builder
	for _, r := range text {
		if isHidden(r) || r == '\\' {
			fmt.Fprintf(&escaped, `\%04X`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return "U&" + syntax.QuoteString(escaped.String())
}

func (g *generator) timeLiteral(at diag.Span, n int64, t types.Type) (string, types.Type) {
	var spelled []byte
	switch t.Kind {
	case types.KindIntervalMillis:
		return millisInterval(n), t
	case types.KindIntervalMonths:
		return interval(n, []intervalUnit{{"YEAR", 12}, {"MONTH", 1}}), t
	case types.KindTime:
		return "TIME '" + strings.TrimSuffix(string(datetime.AppendTime(nil, n, 3)), ".000") + "'", t
	case types.KindDate:
		spelled = datetime.AppendDate(nil, n)
	default:
		spelled = datetime.AppendTimestamp(nil, t, n, g.zone)
	}
	if bytes.IndexByte(spelled, '-') != len("yyyy") || bytes.HasPrefix(spelled, []byte("0000")) {
		g.refuse(at, "Flink has no literal for "+string(spelled), "keep constants within the years 1 to 9999")
	}
	switch t.Kind {
	case types.KindDate:
		return "DATE '" + string(spelled) + "'", t
	case types.KindTimestamp:
		return "TIMESTAMP '" + string(spelled) + "'", t
	}
	instant := datetime.ToTime(t, n)
	if datetime.InZone(datetime.Wall(instant, g.zone), g.zone).Equal(instant) {
		return "CAST(TIMESTAMP '" + string(spelled) + "' AS " + t.String() + ")", t
	}
	// The clocks have gone back, and show this time for the second time.
	return fmt.Sprintf("TO_TIMESTAMP_LTZ(%d, 3)", instant.UnixMilli()), types.TimestampLTZ(3)
}

type intervalUnit struct {
	name string
	size int64
}

func millisInterval(millis int64) string {
	const day, mostDays = datetime.MillisPerDay, 999
	switch size := max(millis, -millis); {
	case size < 100*1000 && size%1000 != 0:
		return "INTERVAL '" + strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64) + "' SECOND"
	case size%1000 != 0 && size/day > mostDays:
		return fmt.Sprintf("(INTERVAL '0.001' SECOND * %d)", millis)
	}
	text := interval(millis, []intervalUnit{{"DAY", day}, {"HOUR", 3600 * 1000}, {"MINUTE", 60 * 1000}, {"SECOND", 1000}})
	if days := max(millis, -millis) / day; days <= mostDays && (strings.Contains(text, "*") || millis%1000 != 0) {
		spelled := strings.TrimPrefix(string(datetime.AppendMillis(nil, millis)), "+")
		return "INTERVAL '" + spelled + "' DAY(3) TO SECOND(3)"
	}
	return text
}

// interval writes a length in the largest unit that divides it. Flink's literals
// have two digits, or three of the largest unit.
func interval(length int64, units []intervalUnit) string {
	at := slices.IndexFunc(units, func(u intervalUnit) bool { return length%u.size == 0 })
	if at < 0 || length == 0 {
		at = len(units) - 1
	}
	switch count := length / units[at].size; {
	case max(count, -count) < 100:
		return fmt.Sprintf("INTERVAL '%d' %s", count, units[at].name)
	case max(count, -count) < 1000 && at == 0:
		return fmt.Sprintf("INTERVAL '%d' %s(3)", count, units[at].name)
	default:
		return fmt.Sprintf("(INTERVAL '1' %s * %d)", units[at].name, count)
	}
}

func (g *generator) compositeLiteral(at diag.Span, v *batch.Vector, i int, t types.Type) (string, types.Type) {
	var parts []string
	if t.Kind == types.KindRow {
		own := types.Row()
		for f, field := range t.Fields {
			if t.Class != "" {
				parts = append(parts, stringLiteral(field.Name))
			}
			parts = append(parts, g.part(at, v.Children[f], i, field.Type))
			own.Fields = append(own.Fields, types.Field{Name: fmt.Sprint("EXPR$", f), Type: field.Type})
		}
		if t.Class != "" {
			return "OBJECT_OF(" + strings.Join(append([]string{stringLiteral(t.Class)}, parts...), ", ") + ")", t
		}
		return "ROW(" + strings.Join(parts, ", ") + ")", own
	}
	for element := v.Lists[i].Start; element < v.Lists[i].End; element++ {
		for f, field := range t.Fields {
			parts = append(parts, g.part(at, v.Children[f], int(element), field.Type))
		}
	}
	switch {
	case t.Kind == types.KindMultiset:
		g.refuse(at, "Flink has no literal for a MULTISET", "use an ARRAY")
	case parts == nil && t.Kind == types.KindMap:
		return "MAP_FROM_ARRAYS(" + g.emptyArray(t.Fields[0].Type) + ", " + g.emptyArray(t.Fields[1].Type) + ")", t
	case parts == nil:
		return g.emptyArray(t.Fields[0].Type), t
	}
	return t.Kind.String() + "[" + strings.Join(parts, ", ") + "]", t
}

// part writes an element or a field, which needs a type even if it is NULL.
func (g *generator) part(at diag.Span, v *batch.Vector, i int, t types.Type) string {
	return g.literal(at, v, i, declarable(t))
}

func (g *generator) emptyArray(element types.Type) string {
	return "ARRAY_SLICE(ARRAY[" + g.null(element) + "], 2)"
}
