package fn

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

var anObject = param{what: "a STRUCTURED value", accepts: func(t types.Type) bool { return t.Class != "" }}

func structuredFunctions() []*Scalar {
	return []*Scalar{
		function("OBJECT_OF('class', 'name', value, ...)", "Makes a STRUCTURED value, which is a row with a class and named fields.",
			Example{"OBJECT_OF('shop.Item', 'name', 'pen', 'stock', 3)", "(name=pen, stock=3)"},
			takes(aText, optional(repeated(anything))).seeingNulls().with(bindObjectOf)),
		function("OBJECT_UPDATE(object, 'name', value, ...)", "Gives a STRUCTURED value with other values, of any type, in some of its fields.",
			Example{"OBJECT_UPDATE(OBJECT_OF('shop.Item', 'stock', 3), 'stock', 2)", "(stock=2)"},
			takes(anObject, repeated(anything)).seeingNulls().with(bindObjectUpdate)),
	}
}

// namedValues reads the pairs of a name and a value that follow the first argument.
func (c *Call) namedValues() ([]types.Field, error) {
	args := c.values()
	if len(args)%2 == 0 {
		return nil, diag.Errorf(c.Span, diag.Type, "%s needs a value for each name", c.Name)
	}
	var fields []types.Field
	for pair := range slices.Chunk(args[1:], 2) {
		name, ok := pair[0].constantText()
		if !ok || slices.Contains(types.NamesOf(fields), name) {
			return nil, diag.Errorf(pair[0].Span, diag.Type, "a field's name must be constant text, and given once")
		}
		fields = append(fields, types.Field{Name: name, Type: pair[1].Type})
	}
	return fields, nil
}

func bindObjectOf(c *Call, b *Binding) error {
	class, _ := c.values()[0].constantText()
	if class == "" {
		return diag.Errorf(c.values()[0].Span, diag.Type, "the class must be constant text, and not empty")
	}
	fields, err := c.namedValues()
	b.Result = types.Structured(class, fields...)
	b.NewKernel = loop(func(in *Input, out *batch.Vector) {
		for k, child := range out.Children {
			child.CopyRows(in.Args[2*k+2], in.Rows)
		}
	})
	return err
}

func bindObjectUpdate(c *Call, b *Binding) error {
	object := b.Params[0]
	if object.Class == "" {
		return diag.Errorf(c.values()[0].Span, diag.Type, "%s cannot tell the fields of a bare NULL", c.Name)
	}
	updates, err := c.namedValues()
	names, fields := types.NamesOf(object.Fields), slices.Clone(object.Fields)
	sources := make([]int, len(fields)) // by field: the argument that replaces it, or 0
	for k, update := range updates {
		at := slices.Index(names, update.Name)
		if at < 0 {
			return diag.Errorf(c.values()[2*k+1].Span, diag.UnknownName, "no field %q", update.Name).
				Hintf("the fields are: %s", strings.Join(names, ", "))
		}
		fields[at], sources[at] = update, 2*k+2
	}
	b.Result = types.Structured(object.Class, fields...)
	b.NewKernel = eachRow(func(r *row) {
		if r.isNull(0) {
			r.setNull()
			return
		}
		for k, child := range r.out.Children {
			if sources[k] > 0 {
				child.Set(r.i, r.Args[sources[k]], r.i)
			} else {
				child.Set(r.i, r.Args[0].Children[k], r.i)
			}
		}
	})
	return err
}
