package fn

import (
	"github.com/runnel/runnel/engine/internal/fn/jsonpath"
	"github.com/runnel/runnel/engine/internal/types"
)

func variantFunctions() []*Scalar {
	parsing := takes(aText, optional(aBoolean))
	return []*Scalar{
		function("PARSE_JSON(text[, allow_repeated_keys])", "Reads JSON as a VARIANT. It fails on anything else, and by default on a repeated key.",
			Example{`PARSE_JSON('{"b": 2.50, "a": []}')`, `{"a":[],"b":2.5}`},
			parsing.gives(types.Variant).failing().byKernel(eachRowWith(variantParser(false)))),
		function("TRY_PARSE_JSON(text[, allow_repeated_keys])", "Is like PARSE_JSON, but gives NULL where that fails.",
			Example{"TRY_PARSE_JSON('{')", "NULL"}, parsing.givesOrNull(types.Variant).byKernel(eachRowWith(variantParser(true)))),
	}
}

func variantParser(try bool) func() func(*row) {
	return func() func(*row) {
		var reader jsonpath.Reader
		return func(r *row) {
			switch v, ok := reader.Read(r.text(0)); {
			case ok && (r.has(1) && r.bool(1) || !v.RepeatsKey()):
				r.build(v.AppendVariant(r.buf))
			case try:
				r.setNull()
			case ok:
				r.err = failure("%s repeats a key", quote(r.text(0))).Hintf("PARSE_JSON(text, TRUE) keeps the last")
			default:
				r.err = failure("%s is not JSON", quote(r.text(0))).Hintf("TRY_PARSE_JSON gives NULL for such text")
			}
		}
	}
}
