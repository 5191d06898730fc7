package fn

import "github.com/runnel/runnel/engine/internal/types"

func mapFunctions() []*Scalar {
	return []*Scalar{
		function("MAP_KEYS(map)", "Gives the keys as an array.", Example{"MAP_KEYS(MAP['a', 1])", "[a]"}, bindMapPart(0)),
		function("MAP_VALUES(map)", "Gives the values as an array.", Example{"MAP_VALUES(MAP['a', 1])", "[1]"}, bindMapPart(1)),
		function("MAP_ENTRIES(map)", "Gives an array of rows, each with a key and a value.",
			Example{"MAP_ENTRIES(MAP['a', 1])", "[(a, 1)]"}, takes(aMap).with(bindMapEntries)),
		function("MAP_UNION(map, ...)", "Merges maps. Of equal keys, the last one's value counts.",
			Example{"MAP_UNION(MAP['a', 1], MAP['a', 2])", "{a=2}"}, takes(repeated(aMap)).with(ofOneType(uniteMaps))),
		function("MAP_FROM_ARRAYS(keys, values)", "Makes a map of two arrays of one length.",
			Example{"MAP_FROM_ARRAYS(ARRAY['a'], ARRAY[1])", "{a=1}"}, takes(anArray, anArray).failing().with(bindMapFromArrays)),
	}
}

func bindMapPart(child int) binder {
	return takes(aMap).with(func(_ *Call, b *Binding) error {
		b.Result = types.Array(b.Params[0].Fields[child].Type).Required()
		b.NewKernel = eachRow(func(r *row) {
			r.startList()
			for _, at := range r.list(0).Rows() {
				r.addElement(r.Args[0].Children[child], int(at))
			}
		})
		return nil
	})
}

func bindMapEntries(_ *Call, b *Binding) error {
	b.Result = types.Array(types.Row(b.Params[0].Fields...).Required()).Required()
	b.NewKernel = eachRow(func(r *row) {
		r.startList()
		for _, from := range r.list(0).Rows() {
			to := r.add()
			for k, field := range r.out.Children[0].Children {
				field.Set(to, r.Args[0].Children[k], int(from))
			}
		}
	})
	return nil
}

func uniteMaps(r *row) {
	for k, arg := range r.Args {
		for _, at := range r.list(k).Rows() {
			r.put(arg.Children[0], int(at), arg.Children[1], int(at))
		}
	}
}

func bindMapFromArrays(c *Call, b *Binding) error {
	b.Result = types.Map(elementOf(b.Params[0]), elementOf(b.Params[1])).Required()
	b.NewKernel = eachRow(func(r *row) {
		keys, keysAt := r.elements(0)
		values, valuesAt := r.elements(1)
		if len(keysAt) != len(valuesAt) {
			r.err = failure("MAP_FROM_ARRAYS got %d keys but %d values", len(keysAt), len(valuesAt)).
				Hintf("keep only the rows where both arrays have the same CARDINALITY")
			return
		}
		r.startList()
		for k := range keysAt {
			r.put(keys, int(keysAt[k]), values, int(valuesAt[k]))
		}
	})
	return c.needComparable(b.Params[0])
}
