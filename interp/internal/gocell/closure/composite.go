package closure

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"unsafe"

	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

func (c *compiler) composite(e *ast.CompositeLit) value {
	t := c.typeOf(e)
	if pointer, ok := t.Underlying().(*types.Pointer); ok { // &T is left out inside another literal
		return c.retype(c.newComposite(e, pointer.Elem()), t)
	}
	return c.compositeOf(e, t)
}

func (c *compiler) compositeOf(e *ast.CompositeLit, t types.Type) value {
	switch t.Underlying().(type) {
	case *types.Map:
		return c.mapLiteral(e, t)
	case *types.Slice:
		writers, length := c.elements(e, t)
		return c.newSlice(t, writers, length)
	}
	if len(e.Elts) == 0 {
		return c.zero(t)
	}
	// Nothing else writes the slot, so what the literal leaves out stays zero.
	writers, slot := c.parts(e, t), c.temporary(t).slot
	return c.located(t, func(f *frame) unsafe.Pointer { return fill(f, f.at(slot), writers) })
}

// newComposite compiles &T{...}.
func (c *compiler) newComposite(e *ast.CompositeLit, t types.Type) value {
	if is[*types.Map](t) || is[*types.Slice](t) {
		return c.computed(types.NewPointer(t), onHeap(c.compositeOf(e, t)))
	}
	writers, memory := c.parts(e, t), rtype.Of(c.Type(t))
	return c.computed(types.NewPointer(t), func(f *frame) unsafe.Pointer { return fill(f, memory.New(), writers) })
}

func fill(f *frame, base unsafe.Pointer, writers []writer) unsafe.Pointer {
	for _, write := range writers {
		write(f, base)
	}
	return base
}

// parts compiles the elements of a struct or array literal.
func (c *compiler) parts(e *ast.CompositeLit, t types.Type) (writers []writer) {
	declared, ok := t.Underlying().(*types.Struct)
	if !ok {
		writers, _ = c.elements(e, t)
		return writers
	}
	fields, rt := slices.Collect(declared.Fields()), c.Type(t)
	for i, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			name := pair.Key.(*ast.Ident).Name
			i, element = slices.IndexFunc(fields, func(field *types.Var) bool { return field.Name() == name }), pair.Value
		}
		v, path := c.convert(c.expr(element), fields[i].Type()), fieldPath(rt, fields[i], i)
		if len(path) > 1 {
			c.refuse("setting a promoted field in a literal", "assign to "+fields[i].Name()+" afterwards")
		}
		if fields[i].Name() != "_" {
			writers = append(writers, v.writer(rt.Field(path[0]).Offset))
		}
	}
	return writers
}

// elements compiles the elements of an array or slice literal.
func (c *compiler) elements(e *ast.CompositeLit, t types.Type) (writers []writer, length int) {
	elem, index := elemOf(t), 0
	size := c.Type(elem).Size()
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, _ := constant.Int64Val(constant.ToInt(c.info.Types[pair.Key].Value))
			index, element = int(key), pair.Value
		}
		writers = append(writers, c.convert(c.expr(element), elem).writer(uintptr(index)*size))
		index++
		length = max(length, index)
	}
	return writers, length
}

func (c *compiler) newSlice(t types.Type, writers []writer, length int) value {
	elem := rtype.Of(c.Type(t).Elem())
	return c.computed(t, func(f *frame) rtype.Slice {
		return rtype.Slice{Data: fill(f, elem.NewArray(length), writers), Len: length, Cap: length}
	})
}

// pack returns variadic arguments as a slice of type t.
func (c *compiler) pack(t types.Type, args []value) value {
	if len(args) == 0 {
		return c.zero(t)
	}
	return c.newSlice(t, c.consecutive(elemOf(t), args), len(args))
}

// consecutive returns code that stores values one after another.
func (c *compiler) consecutive(elem types.Type, values []value) []writer {
	writers := make([]writer, len(values))
	for i, v := range values {
		writers[i] = c.convert(v, elem).writer(uintptr(i) * c.Type(elem).Size())
	}
	return writers
}
