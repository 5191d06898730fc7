package closure

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// convert returns v as a value of a type that it is assignable to.
func (c *compiler) convert(v value, to types.Type) value {
	switch {
	case v.isNil():
		return c.zero(to)
	case !types.IsInterface(to) || v.rt == c.Type(to):
		return c.retype(v, to)
	case types.IsInterface(v.typ):
		return c.widen(v, to)
	case isFile(v.rt):
		return c.redirect(v, to)
	}
	return c.box(v, to)
}

// box puts a concrete value in an interface.
func (c *compiler) box(v value, to types.Type) value {
	table := c.tableFor(v.rt, to)
	data := onHeap(v)
	if rtype.IsDirect(v.rt) {
		data = read[unsafe.Pointer](c.retype(v, pointerType))
	}
	if v.constant {
		boxed := c.computed(to, always(rtype.Interface{Table: table, Data: data(nil)}))
		boxed.constant, boxed.settled = true, true
		return boxed
	}
	return c.computed(to, func(f *frame) rtype.Interface { return rtype.Interface{Table: table, Data: data(f)} })
}

func (c *compiler) tableFor(dynamic reflect.Type, iface types.Type) unsafe.Pointer {
	table := rtype.Of(dynamic).Descriptor()
	if rt := c.Type(iface); rt.NumMethod() > 0 {
		if table = rtype.Of(rt).Table(table); table == nil {
			c.refuse(fmt.Sprintf("using %s as %s", dynamic, check.TypeString(iface)),
				"it lacks one of the interface's methods; if its methods have changed, declare this code again")
		}
	}
	return table
}

// bare returns code that gives an interface value as one without methods.
func bare(v value) func(*frame) rtype.Interface {
	x := read[rtype.Interface](v)
	if v.rt.NumMethod() == 0 {
		return x
	}
	return func(f *frame) rtype.Interface { return x(f).Bare() }
}

func (c *compiler) readAny(v value) func(*frame) any {
	if !types.IsInterface(v.typ) {
		v = c.convert(v, anyType)
	}
	x := bare(v)
	return func(f *frame) any { return x(f).Any() }
}

// widen converts between interfaces.
func (c *compiler) widen(v value, to types.Type) value {
	x, rt := bare(v), c.Type(to)
	if rt.NumMethod() == 0 {
		return c.computed(to, x)
	}
	return c.computed(to, func(f *frame) rtype.Interface {
		i := x(f)
		if i.Table == nil {
			return i
		}
		table := rtype.Of(rt).Table(i.Table)
		if table == nil {
			panic(assertionError(i, v.rt, rt))
		}
		return rtype.Interface{Table: table, Data: i.Data}
	})
}

// matcher returns code that stores an interface's value as a t, if it is one.
func (c *compiler) matcher(t types.Type) func(dst unsafe.Pointer, i rtype.Interface) bool {
	rt := c.Type(t)
	if rt.Kind() == reflect.Interface {
		hasMethods := rt.NumMethod() > 0
		return func(dst unsafe.Pointer, i rtype.Interface) bool {
			if i.Table != nil && hasMethods {
				i.Table = rtype.Of(rt).Table(i.Table)
			}
			*(*rtype.Interface)(dst) = i
			return i.Table != nil
		}
	}
	forms := []unsafe.Pointer{rtype.Of(rt).Descriptor()}
	for _, earlier := range c.types.earlierForms(t) {
		forms = append(forms, rtype.Of(earlier).Descriptor())
	}
	direct, move := rtype.IsDirect(rt), classOf(rt).mover()
	return func(dst unsafe.Pointer, i rtype.Interface) bool {
		switch {
		case !slices.Contains(forms, i.Table):
			return false
		case direct:
			*(*unsafe.Pointer)(dst) = i.Data
		default:
			move(dst, i.Data)
		}
		return true
	}
}

// tryAssert returns x.(t), and a test that sets it.
func (c *compiler) tryAssert(x value, t types.Type) (result value, ok func(*frame) bool) {
	result = c.temporary(t)
	iface, match, slot, memory := bare(x), c.matcher(t), result.slot, rtype.Of(result.rt)
	return result, func(f *frame) bool {
		if match(f.at(slot), iface(f)) {
			return true
		}
		memory.Clear(f.at(slot))
		return false
	}
}

// assertOK compiles v, ok = x.(t).
func (c *compiler) assertOK(x value, t types.Type) []value {
	result, ok := c.tryAssert(x, t)
	return []value{result, c.snapshot(c.computed(boolType, ok))}
}

func (c *compiler) assertion(e *ast.TypeAssertExpr) value {
	x, t, site := c.expr(e.X), c.typeOf(e.Type), c.site(e)
	result := c.temporary(t)
	iface, match := bare(x), c.matcher(t)
	return c.located(t, func(f *frame) unsafe.Pointer {
		if i := iface(f); !match(f.at(result.slot), i) {
			f.mark(site)
			panic(assertionError(i, x.rt, result.rt))
		}
		return f.at(result.slot)
	})
}

func assertionError(i rtype.Interface, static, want reflect.Type) runtimeError {
	dynamic := reflect.TypeOf(i.Any())
	switch {
	case dynamic == nil && want.Kind() == reflect.Interface:
		return runtimeError(fmt.Sprintf("interface conversion: interface is nil, not %s", want))
	case dynamic == nil:
		return runtimeError(fmt.Sprintf("interface conversion: %s is nil, not %s", static, want))
	case want.Kind() == reflect.Interface:
		return runtimeError(fmt.Sprintf("interface conversion: %s is not %s: missing method %s", dynamic, want, missingMethod(dynamic, want)))
	case dynamic.String() == want.String():
		return runtimeError(fmt.Sprintf("interface conversion: %s is %s, not %s (types from different scopes)", static, dynamic, want))
	}
	return runtimeError(fmt.Sprintf("interface conversion: %s is %s, not %s", static, dynamic, want))
}

func missingMethod(t, iface reflect.Type) string {
	for method := range iface.Methods() {
		if _, ok := t.MethodByName(method.Name); !ok {
			return method.Name
		}
	}
	return iface.Method(0).Name
}

// conversion compiles T(x).
func (c *compiler) conversion(e *ast.CallExpr) value {
	v, to := c.expr(e.Args[0]), c.typeOf(e.Fun)
	switch from, rt := v.rt.Kind(), c.Type(to); {
	case v.isNil() || rt.Kind() == reflect.Interface:
		return c.convert(v, to)
	case from == rt.Kind():
		return c.retype(v, to)
	case rt.Kind() == reflect.String:
		return c.computed(to, toString(v))
	case from == reflect.String:
		return c.ordered(e, c.computed(to, fromString(read[string](v), rt.Elem().Kind())))
	case from == reflect.Slice:
		return c.toArray(v, to, c.site(e))
	case isInteger(rt) || isFloat(rt) || isComplex(rt):
		return c.convertNumber(v, to)
	}
	return c.retype(v, to)
}

func (c *compiler) convertNumber(v value, to types.Type) value {
	switch rt := c.Type(to); {
	case isComplex(v.rt) && isComplex(rt):
		return c.complex(to, readComplex(v))
	case isComplex(v.rt): // a constant, as a shift count
		x := readComplex(v)
		return c.convertNumber(c.computed(types.Typ[types.Float64], func(f *frame) float64 { return real(x(f)) }), to)
	case isComplex(rt): // a constant, for a type parameter
		x := read[float64](c.convertNumber(v, types.Typ[types.Float64]))
		return c.complex(to, func(f *frame) complex128 { return complex(x(f), 0) })
	case isFloat(v.rt) && isFloat(rt):
		return c.float(to, read[float64](v))
	case isFloat(v.rt):
		return c.integer(to, truncate(read[float64](v), rt))
	case isInteger(rt):
		return c.integer(to, read[int64](v))
	case isUnsigned(v.rt):
		return c.computed(to, toFloat(readUnsigned(v), rt))
	default:
		return c.computed(to, toFloat(read[int64](v), rt))
	}
}

// truncate converts as the compiler would, even where the result does not fit.
func truncate(x func(*frame) float64, to reflect.Type) func(*frame) int64 {
	switch {
	case to.Size() == 8 && isUnsigned(to):
		return cast[int64](cast[uint64](x))
	case to.Kind() == reflect.Uint32:
		return cast[int64](cast[uint32](x))
	case to.Size() < 8:
		return cast[int64](cast[int32](x))
	}
	return cast[int64](x)
}

func toFloat[W int64 | uint64](x func(*frame) W, to reflect.Type) func(*frame) float64 {
	if to.Kind() == reflect.Float32 {
		return cast[float64](cast[float32](x))
	}
	return cast[float64](x)
}

func toString(v value) func(*frame) string {
	if isInteger(v.rt) {
		x := read[int64](v)
		return func(f *frame) string {
			if n := x(f); 0 <= n && n <= utf8.MaxRune {
				return string(rune(n))
			}
			return string(utf8.RuneError)
		}
	}
	x := read[rtype.Slice](v)
	if v.rt.Elem().Kind() == reflect.Uint8 {
		return func(f *frame) string { return string(sliceOf[byte](x(f))) }
	}
	return func(f *frame) string { return string(sliceOf[rune](x(f))) }
}

func fromString(x func(*frame) string, elem reflect.Kind) func(*frame) rtype.Slice {
	if elem == reflect.Uint8 {
		return func(f *frame) rtype.Slice { return headerOf([]byte(x(f))) }
	}
	return func(f *frame) rtype.Slice { return headerOf([]rune(x(f))) }
}

func sliceOf[E any](s rtype.Slice) []E { return unsafe.Slice((*E)(s.Data), s.Len) }

func headerOf[E any](s []E) rtype.Slice {
	return rtype.Slice{Data: unsafe.Pointer(unsafe.SliceData(s)), Len: len(s), Cap: cap(s)}
}

// toArray converts a slice to an array or a pointer to one.
func (c *compiler) toArray(v value, to types.Type, site *diag.Span) value {
	array := c.Type(to)
	if array.Kind() == reflect.Pointer {
		array = array.Elem()
	}
	x, length := read[rtype.Slice](v), array.Len()
	data := func(f *frame) unsafe.Pointer {
		s := x(f)
		if s.Len < length {
			f.mark(site)
			panic(runtimeError(fmt.Sprintf(
				"runtime error: cannot convert slice with length %d to array or pointer to array with length %d", s.Len, length)))
		}
		return s.Data
	}
	if is[*types.Pointer](to) {
		return c.computed(to, data)
	}
	return c.located(to, data)
}
