package fn

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/fn/jsonpath"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Embedded is a keyword for the binder to put before each argument of a function
// that EmbedsJSON, if that argument is itself a call that GivesJSON. Its text is
// then written as JSON, and not as a JSON string.
const Embedded = "JSON"

// EmbedsJSON reports whether a function's arguments may be marked as Embedded.
func EmbedsJSON(name string) bool {
	return name == "JSON_OBJECT" || name == "JSON_ARRAY" || name == "JSON_STRING"
}

// GivesJSON reports whether a function's result counts as JSON in one that EmbedsJSON.
func GivesJSON(name string) bool {
	return name == "JSON_OBJECT" || name == "JSON_ARRAY" || name == "JSON"
}

func jsonWriters() []*Scalar {
	building := takes(optional(repeated(aJSONValue))).gives(types.String).seeingNulls()
	return []*Scalar{
		function("JSON_OBJECT(key VALUE value, ... [{NULL | ABSENT} ON NULL])", "Writes a JSON object, ordered by key.",
			Example{"JSON_OBJECT('b' VALUE 1, 'a' VALUE 'x')", `{"a":"x","b":1}`}, building.with(bindJSONObject)),
		function("JSON_ARRAY(value, ... [{ABSENT | NULL} ON NULL])", "Writes a JSON array. By default it leaves out NULLs.",
			Example{"JSON_ARRAY(1, 'x', TRUE)", `[1,"x",true]`}, building.with(bindJSONArray)),
		function("JSON_STRING(value)", "Writes a value as JSON.", Example{"JSON_STRING(MAP['a', ARRAY[1, 2]])", `{"a":[1,2]}`},
			takes(aJSONValue).gives(types.String).with(func(c *Call, b *Binding) error {
				write := jsonArguments(c, b)
				b.NewKernel = eachRow(func(r *row) { r.build(write(r.buf, r, 0)) })
				return nil
			})),
		function("JSON(text)", "Marks text as JSON, so that JSON_OBJECT and JSON_ARRAY embed it and do not quote it.",
			Example{"JSON('[1, 2]')", "[1,2]"}, takes(aText).givesOrNull(types.String).failing().byKernel(eachRowWith(newJSONNormalizer))),
		function("JSON_QUOTE(text)", "Writes text as a JSON string, in ASCII.", Example{`JSON_QUOTE('a"b')`, `"a\"b"`},
			takes(aText).gives(types.String).by(func(r *row) { r.build(jsonpath.AppendASCIIString(r.buf, r.text(0))) })),
	}
}

var aJSONValue = param{what: "a value that JSON can hold", accepts: HasJSONForm, as: types.String}

// HasJSONForm reports whether AppendJSON can write values of a type.
func HasJSONForm(t types.Type) bool {
	if t.Kind == types.KindRecord || (isMap(t) || t.Kind == types.KindMultiset) && !elementOf(t).IsText() {
		return false
	}
	return !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !HasJSONForm(f.Type) })
}

func newJSONNormalizer() func(*row) {
	var reader jsonpath.Reader
	return func(r *row) {
		switch v, ok := reader.Read(r.text(0)); {
		case ok:
			r.build(v.Append(r.buf))
		case trimBlanks(r.text(0)) == "":
			r.setNull()
		default:
			r.err = failure("%s is not JSON", quote(r.text(0))).Hintf("test it first with IS JSON")
		}
	}
}

// jsonArguments returns a function that writes value k of the call as JSON.
func jsonArguments(c *Call, b *Binding) func(buf []byte, r *row, k int) []byte {
	var embedded []bool
	for k, arg := range c.Args {
		if arg.Symbol == "" {
			embedded = append(embedded, k > 0 && c.Args[k-1].Symbol == Embedded)
		}
	}
	params := b.Params
	return func(buf []byte, r *row, k int) []byte {
		if embedded[k] && !r.isNull(k) {
			return append(buf, r.text(k)...)
		}
		return AppendJSON(buf, &params[k], r.Args[k], r.i)
	}
}

func bindJSONArray(c *Call, b *Binding) error {
	write, keepsNulls := jsonArguments(c, b), c.symbol(0) == "NULL"
	b.NewKernel = eachRow(func(r *row) {
		buf := r.startWith("[")
		for k := range r.Args {
			if keepsNulls || !r.isNull(k) {
				buf = append(write(buf, r, k), ',')
			}
		}
		r.build(jsonpath.Close(buf, ']'))
	})
	return nil
}

func bindJSONObject(c *Call, b *Binding) error {
	args := c.values()
	for k := 0; k < len(args); k += 2 {
		if !b.Params[k].IsText() || k+1 == len(args) {
			return diag.Errorf(args[k].Span, diag.Type, "JSON_OBJECT needs a text for each key, and a value after it")
		}
		b.MayFail = b.MayFail || !args[k].Type.NotNull
	}
	write, keepsNulls := jsonArguments(c, b), c.symbol(0) != "ABSENT"
	b.NewKernel = eachRowWith(func() func(*row) {
		var keys []int // the last first, so that of equal keys the last is kept
		return func(r *row) {
			keys = keys[:0]
			for k := len(r.Args) - 2; k >= 0; k -= 2 {
				if r.isNull(k) {
					r.err = failure("a key of JSON_OBJECT is NULL").Hintf("give it a default with COALESCE")
					return
				}
				if keepsNulls || !r.isNull(k+1) {
					keys = append(keys, k)
				}
			}
			slices.SortStableFunc(keys, func(j, k int) int { return strings.Compare(r.text(j), r.text(k)) })
			buf := r.startWith("{")
			for _, k := range slices.CompactFunc(keys, func(j, k int) bool { return r.text(j) == r.text(k) }) {
				buf = append(write(append(jsonpath.AppendString(buf, r.text(k)), ':'), r, k+1), ',')
			}
			r.build(jsonpath.Close(buf, '}'))
		}
	})
	return nil
}

// AppendJSON writes position i of v, a value of type t, as JSON_STRING does.
func AppendJSON(buf []byte, t *types.Type, v *batch.Vector, i int) []byte {
	var scratch [48]byte
	switch {
	case v.IsNull(i):
		return append(buf, "null"...)
	case t.IsText():
		return jsonpath.AppendString(buf, v.Strings[i])
	case t.Kind == types.KindVariant:
		return append(buf, v.Strings[i]...)
	case t.IsInteger():
		return strconv.AppendInt(buf, v.Ints[i], 10)
	case isBoolean(*t):
		return strconv.AppendBool(buf, v.Bools[i])
	case t.Kind == types.KindDecimal:
		return jsonpath.AppendNumber(buf, string(v.Decimals[i].Append(scratch[:0], t.Scale)))
	case t.IsApproximate() && isFinite(v.Floats[i]):
		return jsonpath.AppendNumber(buf, string(text.AppendFloat(scratch[:0], v.Floats[i], 64)))
	case isArray(*t):
		buf = append(buf, '[')
		for _, at := range v.Lists[i].Rows() {
			buf = append(AppendJSON(buf, &t.Fields[0].Type, v.Children[0], int(at)), ',')
		}
		return jsonpath.Close(buf, ']')
	case len(t.Fields) > 0:
		return appendJSONMembers(buf, t, v, i)
	}
	buf = append(buf, '"')
	switch {
	case t.IsBinary():
		buf = base64.StdEncoding.AppendEncode(buf, []byte(v.Strings[i]))
	case t.Kind == types.KindTimestamp:
		buf = datetime.ToTime(*t, v.Ints[i]).AppendFormat(buf, "2006-01-02T15:04:05.999999999")
	case t.Kind == types.KindTimestampLTZ:
		buf = datetime.ToTime(*t, v.Ints[i]).AppendFormat(buf, time.RFC3339Nano)
	default:
		buf = text.Style{}.Append(buf, t, v, i)
	}
	return append(buf, '"')
}

// appendJSONMembers writes a ROW, MAP or MULTISET as an object, ordered by key.
func appendJSONMembers(buf []byte, t *types.Type, v *batch.Vector, i int) []byte {
	type member struct {
		key       string
		child, at int
	}
	members := make([]member, 0, 16)
	if t.Kind == types.KindRow {
		for k, f := range t.Fields {
			members = append(members, member{f.Name, k, i})
		}
	} else {
		for _, at := range v.Lists[i].Rows() {
			key := "null"
			if !v.Children[0].IsNull(int(at)) {
				key = v.Children[0].Strings[at]
			}
			members = append(members, member{key, 1, int(at)})
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	buf = append(buf, '{')
	for _, m := range members {
		buf = append(jsonpath.AppendString(buf, m.key), ':')
		buf = append(AppendJSON(buf, &t.Fields[m.child].Type, v.Children[m.child], m.at), ',')
	}
	return jsonpath.Close(buf, '}')
}
