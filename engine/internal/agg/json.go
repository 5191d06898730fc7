package agg

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/fn/jsonpath"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

var jsonArrayAgg = Function{
	Name:          "JSON_ARRAYAGG",
	Usage:         "JSON_ARRAYAGG(value [{ABSENT | NULL} ON NULL])",
	Doc:           "Writes the values as a JSON array, in their order of arrival. By default it leaves out NULLs.",
	Example:       example("JSON_ARRAYAGG(n)", "[1,2,4]"),
	TakesNullRule: true,
	Bind: func(args Args) (Binding, bool) {
		if len(args.Values) != 1 || !fn.HasJSONForm(args.Values[0].Type) {
			return Binding{}, false
		}
		binding := sequenced(types.String.Required(), args.types(), everyValue, func() finisherOfValues { return newJSONWriter(args).array })
		binding.SeesNulls = args.Nulls == KeepNulls
		return binding, true
	},
}

var jsonObjectAgg = Function{
	Name:          "JSON_OBJECTAGG",
	Usage:         "JSON_OBJECTAGG(KEY text VALUE value [{NULL | ABSENT} ON NULL])",
	Doc:           "Writes the pairs as a JSON object, ordered by key. It fails if a key is NULL or comes twice.",
	Example:       example("JSON_OBJECTAGG(KEY CAST(n AS STRING) VALUE n > 1)", `{"1":false,"2":true,"4":true}`),
	TakesNullRule: true,
	Bind: func(args Args) (Binding, bool) {
		if len(args.Values) != 2 || !args.Values[0].Type.IsText() || !fn.HasJSONForm(args.Values[1].Type) {
			return Binding{}, false
		}
		binding := sequenced(types.String.Required(), args.types(), eachValueOnce, func() finisherOfValues { return newJSONWriter(args).object })
		binding.SeesNulls = true
		return binding, true
	},
}

type jsonWriter struct {
	valueType types.Type
	// embedded is set if the values are JSON already.
	embedded, skipsNulls bool

	buf   []byte
	order []int32
	arena batch.Arena
}

func newJSONWriter(args Args) *jsonWriter {
	return &jsonWriter{valueType: args.Values[len(args.Values)-1].Type, embedded: args.IsJSON, skipsNulls: args.Nulls == SkipNulls}
}

func (w *jsonWriter) appendValue(v *batch.Vector, at int) {
	if w.embedded && !v.IsNull(at) {
		w.buf = append(w.buf, v.Strings[at]...)
	} else {
		w.buf = fn.AppendJSON(w.buf, &w.valueType, v, at)
	}
	w.buf = append(w.buf, ',')
}

func (w *jsonWriter) array(values []*batch.Vector, copies []int64, out *batch.Vector, i int) error {
	w.buf = append(w.buf[:0], '[')
	for at := range copies {
		w.appendValue(values[0], at)
	}
	out.Strings[i] = w.arena.Copy(jsonpath.Close(w.buf, ']'))
	return nil
}

func (w *jsonWriter) object(values []*batch.Vector, copies []int64, out *batch.Vector, i int) error {
	keys := values[0]
	w.buf, w.order = append(w.buf[:0], '{'), ascending(w.order, keys)
	for k, at := range w.order {
		switch {
		case keys.IsNull(int(at)):
			return diag.Errorf(diag.Span{}, diag.Data, "a key of JSON_OBJECTAGG is NULL").Hintf("give it a default with COALESCE")
		case copies[at] > 1 || k > 0 && keys.Strings[at] == keys.Strings[w.order[k-1]]:
			return diag.Errorf(diag.Span{}, diag.Data, "JSON_OBJECTAGG was given the key %q twice", keys.Strings[at]).
				Hintf("group by the key first, so that each has one value")
		case !w.skipsNulls || !values[1].IsNull(int(at)):
			w.buf = append(jsonpath.AppendString(w.buf, keys.Strings[at]), ':')
			w.appendValue(values[1], int(at))
		}
	}
	out.Strings[i] = w.arena.Copy(jsonpath.Close(w.buf, '}'))
	return nil
}
