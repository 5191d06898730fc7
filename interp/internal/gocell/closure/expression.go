package closure

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// expr compiles an expression that has one value.
func (c *compiler) expr(e ast.Expr) value {
	if v, ok := c.preset[e]; ok {
		return v
	}
	if tv := c.info.Types[e]; tv.Value != nil {
		return c.constant(c.typeOf(e), tv.Value)
	} else if tv.IsNil() {
		return c.zero(types.Typ[types.UntypedNil])
	}
	if c.functionName(e) != nil {
		return c.functionValue(e)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.expr(e.X)
	case *ast.Ident:
		return c.use(c.info.Uses[e].(*types.Var))
	case *ast.FuncLit:
		return c.literal(e)
	case *ast.CompositeLit:
		return c.composite(e)
	case *ast.SelectorExpr:
		return c.selector(e)
	case *ast.IndexExpr:
		return c.index(e)
	case *ast.SliceExpr:
		return c.ordered(e, c.slice(e))
	case *ast.StarExpr:
		return c.dereference(c.expr(e.X), c.site(e))
	case *ast.TypeAssertExpr:
		return c.ordered(e, c.assertion(e))
	case *ast.UnaryExpr:
		return c.unary(e)
	case *ast.BinaryExpr:
		return c.binaryExpr(e)
	case *ast.CallExpr:
		return c.call(e)[0]
	}
	panic(fmt.Sprintf("unknown expression %T", e))
}

// values compiles an expression that may be a call with any number of results.
func (c *compiler) values(e ast.Expr) []value {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && c.info.Types[e].Value == nil {
		if _, preset := c.preset[e]; !preset {
			return c.call(call)
		}
	}
	return []value{c.expr(e)}
}

// valueList compiles the right side of an assignment to n operands.
func (c *compiler) valueList(list []ast.Expr, n int) (values []value) {
	if len(list) == 1 && n == 2 {
		switch e := ast.Unparen(list[0]).(type) {
		case *ast.IndexExpr:
			return c.lookupOK(e)
		case *ast.TypeAssertExpr:
			return c.assertOK(c.expr(e.X), c.typeOf(e.Type))
		case *ast.UnaryExpr:
			return c.receive(c.expr(e.X))
		}
	}
	for _, e := range list {
		values = append(values, c.values(e)...)
	}
	return values
}

func (c *compiler) selector(e *ast.SelectorExpr) value {
	selection := c.info.Selections[e]
	switch {
	case selection == nil:
		return c.variable(c.info.Uses[e.Sel].(*types.Var))
	case selection.Kind() == types.MethodVal:
		return c.functionValue(e)
	case selection.Kind() == types.MethodExpr:
		return c.methodExpression(e)
	}
	x := c.expr(e.X)
	for _, i := range selection.Index() {
		x = c.field(x, i, c.site(e))
	}
	return x
}

// field returns the i'th field of a struct, or of one that x points to.
func (c *compiler) field(x value, i int, site *diag.Span) value {
	if is[*types.Pointer](x.typ) {
		x = c.dereference(x, site)
	}
	declared := x.typ.Underlying().(*types.Struct).Field(i)
	path := fieldPath(x.rt, declared, i)
	rt := x.rt
	for _, step := range path[:len(path)-1] {
		hidden := rt.Field(step)
		if rt = hidden.Type; rt.Kind() == reflect.Pointer {
			x, rt = c.dereference(c.part(x, types.NewPointer(x.typ), hidden.Offset), site), rt.Elem()
		} else {
			x = c.part(x, x.typ, hidden.Offset)
		}
	}
	return c.part(x, declared.Type(), rt.Field(path[len(path)-1]).Offset)
}

// fieldPath returns the way to the i'th declared field. A compiled struct may
// have more fields than it declares to cells, and promote some from those.
func fieldPath(rt reflect.Type, declared *types.Var, i int) []int {
	if check.InCell(declared) {
		return []int{i}
	}
	real, _ := rt.FieldByName(declared.Name())
	return real.Index
}

func (c *compiler) dereference(pointer value, site *diag.Span) value {
	elem := pointer.typ.Underlying().(*types.Pointer).Elem()
	if slot := pointer.slot; slot != 0 {
		return c.located(elem, func(f *frame) unsafe.Pointer {
			p := *(*unsafe.Pointer)(f.at(slot))
			if p == nil {
				f.panicNil(site)
			}
			return p
		})
	}
	x := read[unsafe.Pointer](pointer)
	return c.located(elem, func(f *frame) unsafe.Pointer {
		p := x(f)
		if p == nil {
			f.panicNil(site)
		}
		return p
	})
}

func (c *compiler) addressOf(v value) value { return c.computed(types.NewPointer(v.typ), v.address()) }

func (c *compiler) unary(e *ast.UnaryExpr) value {
	if literal, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && e.Op == token.AND {
		return c.newComposite(literal, c.typeOf(literal))
	}
	x := c.expr(e.X)
	switch e.Op {
	case token.AND:
		return c.addressOf(x)
	case token.ARROW:
		return c.receive(x)[0]
	case token.NOT:
		return c.not(x)
	case token.XOR:
		n := read[int64](x)
		return c.integer(x.typ, func(f *frame) int64 { return ^n(f) })
	case token.SUB:
		return c.negate(x)
	}
	return x
}

func (c *compiler) index(e *ast.IndexExpr) value {
	x := c.expr(e.X)
	if is[*types.Map](x.typ) {
		return c.lookup(c.entry(x, e))
	}
	return c.element(x, c.expr(e.Index), c.site(e))
}

// element returns x[index] for a string, slice, array or pointer to an array.
func (c *compiler) element(x, index value, site *diag.Span) value {
	at := read[int64](c.asInteger(index))
	if x.rt.Kind() == reflect.String {
		s := read[string](x)
		return c.computed(types.Universe.Lookup("byte").Type(), func(f *frame) int64 {
			text, i := s(f), at(f)
			if uint64(i) >= uint64(len(text)) {
				f.panicIndex(site, i, len(text))
			}
			return int64(text[i])
		})
	}
	if is[*types.Pointer](x.typ) {
		x = c.dereference(x, site)
	}
	elem, size := elemOf(x.typ), int64(x.rt.Elem().Size())
	if x.rt.Kind() == reflect.Array {
		base, length := x.address(), x.rt.Len()
		return c.located(elem, func(f *frame) unsafe.Pointer {
			p, i := base(f), at(f)
			if uint64(i) >= uint64(length) {
				f.panicIndex(site, i, length)
			}
			return unsafe.Add(p, i*size)
		})
	}
	s := read[rtype.Slice](x)
	return c.located(elem, func(f *frame) unsafe.Pointer {
		slice, i := s(f), at(f)
		if uint64(i) >= uint64(slice.Len) {
			f.panicIndex(site, i, slice.Len)
		}
		return unsafe.Add(slice.Data, i*size)
	})
}

func elemOf(t types.Type) types.Type { return t.Underlying().(interface{ Elem() types.Type }).Elem() }

// asInteger returns an index, size or shift count. A constant one may be written as a float.
func (c *compiler) asInteger(v value) value {
	if isInteger(v.rt) {
		return v
	}
	return c.convertNumber(v, intType)
}

// asSlice returns a slice itself, all of an array, or the bytes of a string,
// which must not be written.
func (c *compiler) asSlice(x value, site *diag.Span) func(*frame) rtype.Slice {
	if is[*types.Pointer](x.typ) {
		x = c.dereference(x, site)
	}
	switch x.rt.Kind() {
	case reflect.Array:
		base, n := x.address(), x.rt.Len()
		return func(f *frame) rtype.Slice { return rtype.Slice{Data: base(f), Len: n, Cap: n} }
	case reflect.String:
		s := read[string](x)
		return func(f *frame) rtype.Slice {
			text := s(f)
			return rtype.Slice{Data: unsafe.Pointer(unsafe.StringData(text)), Len: len(text), Cap: len(text)}
		}
	}
	return read[rtype.Slice](x)
}

func (c *compiler) slice(e *ast.SliceExpr) value {
	x, site := c.expr(e.X), c.site(e)
	var bounds [3]func(*frame) int64
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			bounds[i] = read[int64](c.asInteger(c.expr(bound)))
		}
	}
	low, high, limit := bounds[0], bounds[1], bounds[2]
	if x.rt.Kind() == reflect.String {
		s := read[string](x)
		return c.computed(x.typ, func(f *frame) string {
			text := s(f)
			i, j := boundOr(f, low, 0), boundOr(f, high, len(text))
			f.mark(site)
			return text[i:j]
		})
	}
	t, whole := c.typeOf(e), c.asSlice(x, site)
	size := int(c.Type(t).Elem().Size())
	return c.computed(t, func(f *frame) rtype.Slice {
		s := whole(f)
		i, j, k := boundOr(f, low, 0), boundOr(f, high, s.Len), boundOr(f, limit, s.Cap)
		if i < 0 || i > j || j > k || k > s.Cap {
			f.mark(site)
			if model := make([]struct{}, s.Len, s.Cap); limit == nil {
				_ = model[i:j]
			} else {
				_ = model[i:j:k]
			}
		}
		if i < k { // an empty slice must not point past the end of its array
			s.Data = unsafe.Add(s.Data, i*size)
		}
		return rtype.Slice{Data: s.Data, Len: j - i, Cap: k - i}
	})
}

func boundOr(f *frame, bound func(*frame) int64, absent int) int {
	if bound == nil {
		return absent
	}
	return int(bound(f))
}
