package closure

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

func isInteger(rt reflect.Type) bool { return reflect.Int <= rt.Kind() && rt.Kind() <= reflect.Uintptr }
func isUnsigned(rt reflect.Type) bool {
	return reflect.Uint <= rt.Kind() && rt.Kind() <= reflect.Uintptr
}
func isFloat(rt reflect.Type) bool {
	return rt.Kind() == reflect.Float32 || rt.Kind() == reflect.Float64
}
func isComplex(rt reflect.Type) bool {
	return rt.Kind() == reflect.Complex64 || rt.Kind() == reflect.Complex128
}

// integer returns x, wrapped round to the size of t.
func (c *compiler) integer(t types.Type, x func(*frame) int64) value {
	switch c.Type(t).Kind() {
	case reflect.Int8:
		x = through[int8](x)
	case reflect.Int16:
		x = through[int16](x)
	case reflect.Int32:
		x = through[int32](x)
	case reflect.Uint8:
		x = through[uint8](x)
	case reflect.Uint16:
		x = through[uint16](x)
	case reflect.Uint32:
		x = through[uint32](x)
	}
	return c.computed(t, x)
}

// float returns x, rounded to the precision of t.
func (c *compiler) float(t types.Type, x func(*frame) float64) value {
	if c.Type(t).Kind() == reflect.Float32 {
		x = through[float32](x)
	}
	return c.computed(t, x)
}

func (c *compiler) complex(t types.Type, x func(*frame) complex128) value {
	if c.Type(t).Kind() == reflect.Complex64 {
		return c.computed(t, func(f *frame) complex64 { return complex64(x(f)) })
	}
	return c.computed(t, x)
}

func readComplex(v value) func(*frame) complex128 {
	if v.rt.Kind() == reflect.Complex64 {
		x := read[complex64](v)
		return func(f *frame) complex128 { return complex128(x(f)) }
	}
	return read[complex128](v)
}

func through[T, W number](x func(*frame) W) func(*frame) W {
	return func(f *frame) W { return W(T(x(f))) }
}

func cast[To, From number](x func(*frame) From) func(*frame) To {
	return func(f *frame) To { return To(x(f)) }
}

func readUnsigned(v value) func(*frame) uint64 { return cast[uint64](read[int64](v)) }

func (c *compiler) not(v value) value {
	x := read[bool](v)
	return c.computed(v.typ, func(f *frame) bool { return !x(f) })
}

func (c *compiler) negate(v value) value {
	switch {
	case isInteger(v.rt):
		return c.integer(v.typ, negated(read[int64](v)))
	case isFloat(v.rt):
		return c.float(v.typ, negated(read[float64](v)))
	}
	return c.complex(v.typ, negated(readComplex(v)))
}

func negated[W int64 | float64 | complex128](x func(*frame) W) func(*frame) W {
	return func(f *frame) W { return -x(f) }
}

func (c *compiler) binaryExpr(e *ast.BinaryExpr) value {
	t := c.typeOf(e)
	switch e.Op {
	case token.LAND, token.LOR:
		return c.ordered(e, c.retype(c.logical(e.Op, c.expr(e.X), func() value { return c.expr(e.Y) }), t))
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return c.retype(c.compare(e.Op, c.expr(e.X), c.expr(e.Y), c.site(e)), t)
	}
	return c.binary(e.Op, c.expr(e.X), c.rightOperand(e.Op, e.Y), c.site(e))
}

// rightOperand allows for a constant shift count, which may be too large for an int.
func (c *compiler) rightOperand(op token.Token, e ast.Expr) value {
	if k := c.info.Types[e].Value; k != nil && (op == token.SHL || op == token.SHR) {
		return c.constant(types.Typ[types.Uint], k)
	}
	return c.expr(e)
}

// logical compiles && and ||, whose right side makes its calls only if it is needed.
func (c *compiler) logical(op token.Token, left value, right func() value) value {
	x := read[bool](left)
	var y func(*frame) bool
	calls := c.collect(func() { y = read[bool](right()) })
	y = after(calls, y)
	result := c.computed(boolType, func(f *frame) bool { return x(f) && y(f) })
	if op == token.LOR {
		result.eval = func(f *frame) bool { return x(f) || y(f) }
	}
	if len(calls) > 0 {
		return c.snapshot(result)
	}
	return result
}

// after returns a test that first runs some statements.
func after(calls []stmt, test func(*frame) bool) func(*frame) bool {
	if len(calls) == 0 {
		return test
	}
	run := sequence(calls)
	return func(f *frame) bool {
		run(f)
		return test(f)
	}
}

// binary compiles an arithmetic operator.
func (c *compiler) binary(op token.Token, x, y value, site *diag.Span) value {
	switch {
	case op == token.SHL || op == token.SHR:
		return c.shift(op, c.asInteger(x), c.asInteger(y), site)
	case isFloat(x.rt):
		return c.float(x.typ, arithmetic(op, read[float64](x), read[float64](y)))
	case isComplex(x.rt):
		return c.complex(x.typ, arithmetic(op, readComplex(x), readComplex(y)))
	case x.rt.Kind() == reflect.String:
		a, b := read[string](x), read[string](y)
		return c.computed(x.typ, func(f *frame) string { return a(f) + b(f) })
	case (op == token.QUO || op == token.REM) && isUnsigned(x.rt):
		return c.integer(x.typ, cast[int64](divide(op, readUnsigned(x), readUnsigned(y), site)))
	case op == token.QUO || op == token.REM:
		return c.integer(x.typ, divide(op, read[int64](x), read[int64](y), site))
	case (op == token.ADD || op == token.SUB) && y.constant:
		return c.integer(x.typ, offset(op, x, read[int64](y)(nil)))
	case op == token.ADD || op == token.SUB || op == token.MUL:
		return c.integer(x.typ, arithmetic(op, read[int64](x), read[int64](y)))
	}
	return c.computed(x.typ, bitwise(op, read[int64](x), read[int64](y)))
}

func arithmetic[W int64 | float64 | complex128](op token.Token, x, y func(*frame) W) func(*frame) W {
	switch op {
	case token.ADD:
		return func(f *frame) W { return x(f) + y(f) }
	case token.SUB:
		return func(f *frame) W { return x(f) - y(f) }
	case token.MUL:
		return func(f *frame) W { return x(f) * y(f) }
	}
	return func(f *frame) W { return x(f) / y(f) }
}

// offset adds or subtracts a constant, as most loops do.
//
//go:noinline
func offset(op token.Token, v value, k int64) func(*frame) int64 {
	if op == token.SUB {
		k = -k
	}
	if slot := v.slot; slot != 0 && v.rt.Size() == 8 {
		return func(f *frame) int64 { return *(*int64)(f.at(slot)) + k }
	}
	x := read[int64](v)
	return func(f *frame) int64 { return x(f) + k }
}

//go:noinline
func divide[W int64 | uint64](op token.Token, x, y func(*frame) W, site *diag.Span) func(*frame) W {
	remainder := op == token.REM
	return func(f *frame) W {
		a, b := x(f), y(f)
		if b == 0 {
			f.mark(site)
		}
		switch small := uint64(a|b)>>32 == 0; { // a short division is several times faster
		case small && remainder:
			return W(uint32(a) % uint32(b))
		case small:
			return W(uint32(a) / uint32(b))
		case remainder:
			return a % b
		}
		return a / b
	}
}

func bitwise(op token.Token, x, y func(*frame) int64) func(*frame) int64 {
	switch op {
	case token.AND:
		return func(f *frame) int64 { return x(f) & y(f) }
	case token.OR:
		return func(f *frame) int64 { return x(f) | y(f) }
	case token.XOR:
		return func(f *frame) int64 { return x(f) ^ y(f) }
	}
	return func(f *frame) int64 { return x(f) &^ y(f) }
}

func (c *compiler) shift(op token.Token, v, by value, site *diag.Span) value {
	x, n, signed := read[int64](v), read[int64](by), !isUnsigned(by.rt)
	count := func(f *frame) uint64 {
		count := n(f)
		if count < 0 && signed {
			f.mark(site)
			return 1 << count
		}
		return uint64(count)
	}
	switch {
	case op == token.SHL:
		return c.integer(v.typ, func(f *frame) int64 { return x(f) << count(f) })
	case isUnsigned(v.rt):
		return c.computed(v.typ, func(f *frame) int64 { return int64(uint64(x(f)) >> count(f)) })
	}
	return c.computed(v.typ, func(f *frame) int64 { return x(f) >> count(f) })
}

func (c *compiler) compare(op token.Token, x, y value, site *diag.Span) value {
	if x.isNil() || types.IsInterface(y.typ) && !types.IsInterface(x.typ) {
		x, y = y, x // only == and != come here
	}
	switch {
	case isUnsigned(x.rt) && x.rt.Size() == 8:
		return c.computed(boolType, order(op, readUnsigned(x), readUnsigned(y)))
	case isInteger(x.rt):
		return c.computed(boolType, order(op, read[int64](x), read[int64](y)))
	case isFloat(x.rt):
		return c.computed(boolType, order(op, read[float64](x), read[float64](y)))
	case x.rt.Kind() == reflect.String:
		return c.computed(boolType, order(op, read[string](x), read[string](y)))
	}
	equal := c.computed(boolType, c.equal(x, y, site))
	if op == token.NEQ {
		return c.not(equal)
	}
	return equal
}

func order[W cmp.Ordered](op token.Token, x, y func(*frame) W) func(*frame) bool {
	switch op {
	case token.EQL:
		return func(f *frame) bool { return x(f) == y(f) }
	case token.NEQ:
		return func(f *frame) bool { return x(f) != y(f) }
	case token.LSS:
		return func(f *frame) bool { return x(f) < y(f) }
	case token.LEQ:
		return func(f *frame) bool { return x(f) <= y(f) }
	case token.GTR:
		return func(f *frame) bool { return x(f) > y(f) }
	}
	return func(f *frame) bool { return x(f) >= y(f) }
}

// equal compares values that have no order.
func (c *compiler) equal(x, y value, site *diag.Span) func(*frame) bool {
	switch kind := x.rt.Kind(); {
	case kind == reflect.Slice:
		s := read[rtype.Slice](x)
		return func(f *frame) bool { return s(f).Data == nil }
	case kind == reflect.Interface && y.isNil():
		i := read[rtype.Interface](x)
		return func(f *frame) bool { return i(f).Table == nil }
	case kind == reflect.Interface:
		if !types.IsInterface(y.typ) {
			y = c.convert(y, x.typ)
		}
		a, b := c.readAny(x), c.readAny(y)
		return func(f *frame) bool {
			left, right := a(f), b(f)
			f.mark(site)
			return left == right
		}
	case kind == reflect.Struct || kind == reflect.Array:
		t, a, b := rtype.Of(x.rt), x.address(), y.address()
		return func(f *frame) bool {
			left, right := a(f), b(f)
			f.mark(site)
			return t.Equal(left, right)
		}
	case kind == reflect.Bool:
		return same(read[bool](x), read[bool](y))
	case isComplex(x.rt):
		return same(readComplex(x), readComplex(y))
	}
	return same(read[unsafe.Pointer](x), read[unsafe.Pointer](y))
}

func same[W comparable](x, y func(*frame) W) func(*frame) bool {
	return func(f *frame) bool { return x(f) == y(f) }
}
