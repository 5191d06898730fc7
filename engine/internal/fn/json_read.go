package fn

import (
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn/jsonpath"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Returning is a keyword for the binder to put after the arguments of JSON_VALUE
// or JSON_QUERY, followed by a NULL of the type that the RETURNING clause names.
const Returning = "RETURNING"

func jsonReaders() []*Scalar {
	return []*Scalar{
		operator("IS JSON", "text IS JSON [VALUE | OBJECT | ARRAY | SCALAR]", "Tells whether text is JSON, or JSON of one kind. It is FALSE for NULL.",
			Example{"'[1]' IS JSON ARRAY", "TRUE"}, takes(aText).gives(types.Boolean).seeingNulls().with(bindIsJSON)),
		function("JSON_EXISTS(json, path [{TRUE | FALSE | UNKNOWN | ERROR} ON ERROR])", "Tells whether a path leads to a value other than null.",
			Example{`JSON_EXISTS('{"a": [1]}', '$.a[0]')`, "TRUE"}, takes(aText, aText).givesOrNull(types.Boolean).with(bindJSONExists)),
		function("JSON_VALUE(json, path [RETURNING type] [{NULL | ERROR | DEFAULT x} ON {EMPTY | ERROR}])",
			"Gives the scalar that a path leads to. A missing one is an error, or empty if the path starts with lax; both give NULL by default.",
			Example{`JSON_VALUE('{"a": {"b": 7}}', '$.a.b')`, "7"},
			takes(aText, aText, anything, anything, optional(anything)).seeingNulls().with(bindJSONValue)),
		function("JSON_QUERY(json, path [RETURNING type] [WITH [CONDITIONAL] ARRAY WRAPPER] [{NULL | ERROR | EMPTY ARRAY | EMPTY OBJECT} ON {EMPTY | ERROR}])",
			"Gives the array or object that a path leads to, as JSON text or as an ARRAY<STRING>.",
			Example{`JSON_QUERY('[{"a": 1}, {"a": 2}]', '$[*].a')`, "[1,2]"},
			takes(aText, aText, optional(anything)).seeingNulls().with(bindJSONQuery)),
		function("JSON_UNQUOTE(text)", "Gives the characters of a JSON string, and any other text as it is.",
			Example{`JSON_UNQUOTE('"a\"b"')`, `a"b`}, takes(aText).gives(types.String).byKernel(eachRowWith(newUnquoter))),
	}
}

func bindIsJSON(c *Call, b *Binding) error {
	lowest, highest := jsonpath.Null, jsonpath.Object
	switch c.symbol(1) {
	case "OBJECT":
		lowest = jsonpath.Object
	case "ARRAY":
		lowest, highest = jsonpath.Array, jsonpath.Array
	case "SCALAR":
		highest = jsonpath.String
	}
	b.NewKernel = eachRowWith(func() func(*row) {
		var reader jsonpath.Reader
		return func(r *row) {
			if r.setBool(false); !r.isNull(0) {
				v, ok := reader.Read(r.text(0))
				r.setBool(ok && lowest <= v.Kind() && v.Kind() <= highest)
			}
		}
	})
	return nil
}

func newUnquoter() func(*row) {
	var reader jsonpath.Reader
	return func(r *row) {
		s := r.text(0)
		if r.setText(s); !strings.HasPrefix(s, `"`) || !strings.HasSuffix(s, `"`) {
			return
		}
		if v, ok := reader.Read(s); ok {
			r.build(v.AppendText(r.buf))
		}
	}
}

func compilePath(source string) (*jsonpath.Path, error) {
	path, err := jsonpath.Compile(source)
	if err != nil {
		return nil, failure("in the JSON path %s, %w", quote(source), err).Hintf("write it like '$.items[0].name'")
	}
	return path, nil
}

// bindPath binds a function of a JSON text and a path. Its computation is given
// what the path finds, which is nil for nothing and for null.
func bindPath(c *Call, b *Binding, newCompute func() func(r *row, found jsonpath.Value, lax bool)) error {
	seed, err := prepare(c, b, 1, compilePath)
	b.NewKernel = eachRowWith(func() func(*row) {
		var reader jsonpath.Reader
		paths, compute := seed, newCompute()
		return func(r *row) {
			if r.isNull(0) || r.isNull(1) {
				r.setNull()
				return
			}
			path, ok := paths.get(r, r.text(1))
			if !ok {
				return
			}
			var found jsonpath.Value
			if root, ok := reader.Read(r.text(0)); ok {
				found = reader.Find(root, path)
			}
			if found != nil && found.Kind() == jsonpath.Null {
				found = nil
			}
			compute(r, found, path.Lax)
		}
	})
	return err
}

func nothingAtPath(r *row, what string) error {
	return failure("the path %s finds no %s in %s", quote(r.text(1)), what, quote(r.text(0))).
		Hintf("without ERROR ON EMPTY and ERROR ON ERROR, this does not fail")
}

func bindJSONExists(c *Call, b *Binding) error {
	onError := c.symbol(2)
	b.MayFail = onError == "ERROR"
	exists := func(r *row, found jsonpath.Value, lax bool) {
		switch {
		case found != nil || lax:
			r.setBool(found != nil)
		case onError == "ERROR":
			r.err = nothingAtPath(r, "value")
		case onError == "UNKNOWN":
			r.setNull()
		default:
			r.setBool(onError == "TRUE")
		}
	}
	return bindPath(c, b, func() func(*row, jsonpath.Value, bool) { return exists })
}

// returned gives the type that follows the keyword Returning, or else STRING.
func (c *Call) returned() types.Type {
	if last := len(c.Args) - 1; last > 0 && c.Args[last-1].Symbol == Returning {
		return c.Args[last].Type.Optional()
	}
	return types.String
}

func bindJSONValue(c *Call, b *Binding) error {
	result, onEmpty, onError := c.returned(), c.symbol(2), c.symbol(4)
	cast, err := Cast(types.String, result, false, c.Zone)
	if err != nil {
		return diag.Errorf(c.Span, diag.Type, "JSON_VALUE cannot return %s", result).Hintf("it gives scalars; JSON_QUERY gives arrays and objects")
	}
	b.Params[2], b.Params[3], b.Result = result, result, result
	b.MayFail = cast.MayFail || onEmpty == "ERROR" || onError == "ERROR"
	return bindPath(c, b, func() func(*row, jsonpath.Value, bool) {
		scalar, converter := batch.Of(types.String, ""), newPartConverter(cast)
		return func(r *row, found jsonpath.Value, lax bool) {
			switch {
			case found != nil && found.IsScalar():
				buf := found.AppendText(r.buf)
				scalar.Strings[0], r.buf = r.arena.Copy(buf), buf[:0]
				if converted, err := converter.convert(scalar, batch.Range{End: 1}); err == nil {
					r.out.Set(r.i, converted, 0)
				} else {
					r.err = failure("JSON_VALUE cannot return %s as %s", quote(scalar.Strings[0]), result).Hintf("drop RETURNING and use TRY_CAST")
				}
			case lax && onEmpty == "ERROR", !lax && onError == "ERROR":
				r.err = nothingAtPath(r, "scalar")
			case lax:
				r.out.Set(r.i, r.Args[2], r.i)
			default:
				r.out.Set(r.i, r.Args[3], r.i)
			}
		}
	})
}

func bindJSONQuery(c *Call, b *Binding) error {
	result, wrapper, onEmpty, onError := c.returned(), c.symbol(2), c.symbol(3), c.symbol(4)
	asArray := aTextArray.accepts(result)
	if !asArray && !result.IsText() || asArray && (onEmpty == "EMPTY OBJECT" || onError == "EMPTY OBJECT") {
		return diag.Errorf(c.Span, diag.Type, "JSON_QUERY cannot return %s here", result).
			Hintf("it returns STRING, or without EMPTY OBJECT also ARRAY<STRING>")
	}
	b.Result, b.MayFail = types.String, onEmpty == "ERROR" || onError == "ERROR"
	if asArray {
		b.Result = types.Array(types.String)
	}
	query := func(r *row, found jsonpath.Value, lax bool) {
		if found != nil && (wrapper == "UNCONDITIONAL" || wrapper == "CONDITIONAL" && found.Kind() != jsonpath.Array) {
			found = jsonpath.Wrap(found)
		}
		switch {
		case found != nil && asArray && found.Kind() == jsonpath.Array:
			r.setJSONElements(found)
		case found != nil && !asArray && !found.IsScalar():
			r.build(found.Append(r.buf))
		case lax:
			r.setJSONFallback(onEmpty, asArray)
		default:
			r.setJSONFallback(onError, asArray)
		}
	}
	return bindPath(c, b, func() func(*row, jsonpath.Value, bool) { return query })
}

func (r *row) setJSONElements(array jsonpath.Value) {
	r.startList()
	for element := range array.Children() {
		buf := element.AppendText(r.buf)
		r.addText(r.arena.Copy(buf), element.Kind() != jsonpath.Null)
		r.buf = buf[:0]
	}
}

func (r *row) setJSONFallback(behaviour string, asArray bool) {
	switch {
	case behaviour == "ERROR":
		r.err = nothingAtPath(r, "array or object")
	case behaviour == "EMPTY OBJECT":
		r.setText("{}")
	case behaviour != "EMPTY ARRAY":
		r.setNull()
	case asArray:
		r.startList()
	default:
		r.setText("[]")
	}
}
