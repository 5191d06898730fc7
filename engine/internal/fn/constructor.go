package fn

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func constructors() []*Scalar {
	values := takes(repeated(anything)).seeingNulls()
	return []*Scalar{
		operator("ARRAY", "ARRAY[a, b, ...]", "Makes an array of values, which get their common type.",
			Example{"ARRAY[1, 2.5]", "[1.0, 2.5]"}, values.with(bindArray)),
		operator("MAP", "MAP[key, value, ...]", "Makes a map of keys and values. Of equal keys, the last one's value counts.",
			Example{"MAP['a', 1, 'b', 2]", "{a=1, b=2}"}, values.with(bindMap)),
		function("ROW(a, b, ...)", "Makes a row, whose fields are named EXPR$0, EXPR$1 and so on.",
			Example{"ROW(1, 'a')", "(1, a)"}, values.with(bindRow)),
		operator("ITEM", "array[position] or map[key]", "Gives an element, counting from 1, or the value of a key. It is NULL if there is none.",
			Example{"ARRAY['a', 'b'][2]", "b"}, takes(oneOf(anArray, aMap), anything).with(bindItem)),
	}
}

func bindArray(c *Call, b *Binding) error {
	element, err := c.unify(c.values(), types.Common)
	b.Params = slices.Repeat([]types.Type{element}, len(b.Params))
	b.Result = types.Array(storable(element)).Required()
	b.NewKernel = eachRow(func(r *row) {
		start := r.out.NewList(r.i, len(r.Args))
		for k, arg := range r.Args {
			r.out.Children[0].Set(start+k, arg, r.i)
		}
	})
	return err
}

// storable allows NULL in a common type to which a cast may overflow.
func storable(t types.Type) types.Type {
	if t.Kind == types.KindDecimal && t.Precision == types.MaxDecimalPrecision {
		return t.Optional()
	}
	return t
}

func bindMap(c *Call, b *Binding) error {
	if len(b.Params)%2 != 0 {
		return diag.Errorf(c.Span, diag.Type, "MAP needs a value for each key")
	}
	var keysAndValues [2][]Arg
	for k, arg := range c.values() {
		keysAndValues[k%2] = append(keysAndValues[k%2], arg)
	}
	key, keyErr := c.unify(keysAndValues[0], types.Common)
	value, valueErr := c.unify(keysAndValues[1], types.Common)
	b.Params = slices.Repeat([]types.Type{key, value}, len(b.Params)/2)
	b.Result = types.Map(key, value).Required()
	b.NewKernel = eachRow(func(r *row) {
		r.startList()
		for k := 0; k < len(r.Args); k += 2 {
			r.put(r.Args[k], r.i, r.Args[k+1], r.i)
		}
	})
	return cmp.Or(keyErr, valueErr, c.needComparable(key))
}

// needComparable refuses the Go values that SQL cannot look into.
func (c *Call) needComparable(t types.Type) error {
	if _, ok := Comparable(t, t); !ok {
		return diag.Errorf(c.Span, diag.Type, "%s cannot compare values of type %s", c.Name, t)
	}
	return nil
}

// put gives a key of the resulting map a value.
func (r *row) put(keys *batch.Vector, key int, values *batch.Vector, value int) {
	at := find(r.out, r.i, keys, key)
	if at < 0 {
		at = r.add()
		r.out.Children[0].Set(at, keys, key)
	}
	r.out.Children[1].Set(at, values, value)
}

// find returns where, in its children, list i holds the element or key that
// wanted has at j, or -1.
func find(lists *batch.Vector, i int, wanted *batch.Vector, j int) int {
	for at := int(lists.Lists[i].Start); at < int(lists.Lists[i].End); at++ {
		if same(lists.Children[0], at, wanted, j) {
			return at
		}
	}
	return -1
}

func rowFieldName(k int) string { return "EXPR$" + strconv.Itoa(k) }

func bindRow(_ *Call, b *Binding) error {
	fields := make([]types.Field, len(b.Params))
	for k, t := range b.Params {
		fields[k] = types.Field{Name: rowFieldName(k), Type: t}
	}
	b.Result = types.Row(fields...).Required()
	b.NewKernel = loop(func(in *Input, out *batch.Vector) {
		for k, arg := range in.Args {
			out.Children[k].CopyRows(arg, in.Rows)
		}
	})
	return nil
}

func bindItem(c *Call, b *Binding) error {
	if isMap(b.Params[0]) {
		return bindMapItem(c, b)
	}
	var err error
	if b.Params, err = c.match([]param{anArray, anInt}); err != nil {
		return err
	}
	if n, ok := c.values()[1].constantInt(); ok && n < 1 {
		return diag.Errorf(c.values()[1].Span, diag.Invalid, "an array has no position %d", n).Hintf("its first element is at 1")
	}
	b.Result = elementOf(b.Params[0]).Optional()
	b.NewKernel = eachRow(func(r *row) {
		if list, n := r.list(0), r.int(1); 1 <= n && n <= int64(list.Len()) {
			r.out.Set(r.i, r.Args[0].Children[0], int(list.Start)+int(n)-1)
		} else {
			r.setNull()
		}
	})
	return nil
}

func bindMapItem(c *Call, b *Binding) error {
	value := b.Params[0].Fields[1].Type
	key, ok := Comparable(elementOf(b.Params[0]), b.Params[1])
	if !ok {
		return diag.Errorf(c.values()[1].Span, diag.Type, "the map's keys are %s, but this is %s", elementOf(b.Params[0]), b.Params[1])
	}
	b.Params[0], b.Params[1], b.Result = types.Map(key, value), key, value.Optional()
	b.NewKernel = eachRow(func(r *row) {
		if at := find(r.Args[0], r.i, r.Args[1], r.i); at >= 0 {
			r.out.Set(r.i, r.Args[0].Children[1], at)
		} else {
			r.setNull()
		}
	})
	return nil
}

// elementOf returns the type of an array's elements or a map's keys.
func elementOf(t types.Type) types.Type { return t.Fields[0].Type }
