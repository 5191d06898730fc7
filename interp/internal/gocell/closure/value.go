package closure

import (
	"go/constant"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// stmt is a compiled statement.
type stmt func(*frame) flow

// flow says where to go on after a statement. Each target of a break, continue
// or goto has a number of its own.
type flow int32

const (
	next flow = iota
	returned
	firstJump
)

// value is a compiled expression. Reading it makes no calls. One of slot, addr
// and eval is set.
type value struct {
	typ types.Type
	rt  reflect.Type
	// slot is an offset in the frame.
	slot uintptr
	// addr finds the value in memory, building it there first if need be.
	addr func(*frame) unsafe.Pointer
	// eval is a func(*frame) W, where W is how the type's class computes.
	eval any

	constant bool // it needs no frame
	settled  bool // no later code of the same statement changes it
	cheap    bool // addr does little, and gives the same each time
}

// writer stores a value at some offset from base.
type writer func(f *frame, base unsafe.Pointer)

// class is a way of storing and computing values. Integers are computed as
// int64, floats as float64, and all that is one pointer as unsafe.Pointer.
// Structs and arrays are only ever in memory.
type class interface {
	reader(v value) any
	writer(v value, offset uintptr) writer
	// assign evaluates v before the address of dst.
	assign(dst, v value) stmt
	mover() func(dst, src unsafe.Pointer)
}

func classOf(rt reflect.Type) class {
	switch rt.Kind() {
	case reflect.Bool:
		return exact[bool]{}
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return exact[int64]{}
	case reflect.Int8:
		return narrow[int8, int64]{}
	case reflect.Int16:
		return narrow[int16, int64]{}
	case reflect.Int32:
		return narrow[int32, int64]{}
	case reflect.Uint8:
		return narrow[uint8, int64]{}
	case reflect.Uint16:
		return narrow[uint16, int64]{}
	case reflect.Uint32:
		return narrow[uint32, int64]{}
	case reflect.Float32:
		return narrow[float32, float64]{}
	case reflect.Float64:
		return exact[float64]{}
	case reflect.Complex64:
		return exact[complex64]{}
	case reflect.Complex128:
		return exact[complex128]{}
	case reflect.String:
		return exact[string]{}
	case reflect.Slice:
		return exact[rtype.Slice]{}
	case reflect.Interface:
		return exact[rtype.Interface]{}
	case reflect.Struct, reflect.Array:
		return memory{rtype.Of(rt)}
	}
	return exact[unsafe.Pointer]{}
}

// read returns the code that computes v, which is not a struct or array.
func read[W any](v value) func(*frame) W {
	if v.eval == nil {
		return classOf(v.rt).reader(v).(func(*frame) W)
	}
	return v.eval.(func(*frame) W)
}

// address returns the code that finds v, which is in memory.
//
//go:noinline
func (v value) address() func(*frame) unsafe.Pointer {
	if slot := v.slot; slot != 0 {
		return func(f *frame) unsafe.Pointer { return f.at(slot) }
	}
	return v.addr
}

func (v value) writer(offset uintptr) writer { return classOf(v.rt).writer(v, offset) }

func (v value) isNil() bool { return v.typ == types.Typ[types.UntypedNil] }

// exact is the class of values that are computed as they are stored.
type exact[T any] struct{}

//go:noinline
func (exact[T]) reader(v value) any {
	slot, addr := v.slot, v.addr
	if slot != 0 {
		return func(f *frame) T { return *(*T)(f.at(slot)) }
	}
	return func(f *frame) T { return *(*T)(addr(f)) }
}

//go:noinline
func (exact[T]) writer(v value, offset uintptr) writer {
	if slot := v.slot; slot != 0 {
		return func(f *frame, base unsafe.Pointer) { *(*T)(unsafe.Add(base, offset)) = *(*T)(f.at(slot)) }
	}
	x := read[T](v)
	return func(f *frame, base unsafe.Pointer) { *(*T)(unsafe.Add(base, offset)) = x(f) }
}

func (exact[T]) assign(dst, v value) stmt { return store(dst, read[T](v)) }

func (exact[T]) mover() func(dst, src unsafe.Pointer) {
	return func(dst, src unsafe.Pointer) { *(*T)(dst) = *(*T)(src) }
}

//go:noinline
func store[T any](dst value, x func(*frame) T) stmt {
	slot, addr := dst.slot, dst.addr
	if slot != 0 {
		return func(f *frame) flow {
			*(*T)(f.at(slot)) = x(f)
			return next
		}
	}
	return func(f *frame) flow {
		result := x(f)
		*(*T)(addr(f)) = result
		return next
	}
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// narrow is the class of numbers that are stored as T and computed as W.
type narrow[T, W number] struct{}

//go:noinline
func (narrow[T, W]) reader(v value) any {
	slot, addr := v.slot, v.addr
	if slot != 0 {
		return func(f *frame) W { return W(*(*T)(f.at(slot))) }
	}
	return func(f *frame) W { return W(*(*T)(addr(f))) }
}

func (narrow[T, W]) writer(v value, offset uintptr) writer {
	x := read[W](v)
	return func(f *frame, base unsafe.Pointer) { *(*T)(unsafe.Add(base, offset)) = T(x(f)) }
}

func (narrow[T, W]) assign(dst, v value) stmt {
	x := read[W](v)
	return store(dst, func(f *frame) T { return T(x(f)) })
}

func (narrow[T, W]) mover() func(dst, src unsafe.Pointer) { return exact[T]{}.mover() }

// memory is the class of structs and arrays.
type memory struct{ t rtype.Type }

func (memory) reader(value) any { return nil }

//go:noinline
func (m memory) writer(v value, offset uintptr) writer {
	src := v.address()
	return func(f *frame, base unsafe.Pointer) { m.t.Copy(unsafe.Add(base, offset), src(f)) }
}

//go:noinline
func (m memory) assign(dst, v value) stmt {
	to, from := dst.address(), v.address()
	return func(f *frame) flow {
		src := from(f)
		m.t.Copy(to(f), src)
		return next
	}
}

func (m memory) mover() func(dst, src unsafe.Pointer) { return m.t.Copy }

// constantValue returns an addressable value of type rt.
func constantValue(k constant.Value, rt reflect.Type) reflect.Value {
	v := reflect.New(rt).Elem()
	switch {
	case v.CanInt():
		n, _ := constant.Int64Val(constant.ToInt(k))
		v.SetInt(n)
	case v.CanUint():
		n, _ := constant.Uint64Val(constant.ToInt(k))
		v.SetUint(n)
	case v.CanFloat():
		v.SetFloat(constantFloat(k, rt.Size()))
	case v.CanComplex():
		v.SetComplex(complex(constantFloat(constant.Real(k), rt.Size()/2), constantFloat(constant.Imag(k), rt.Size()/2)))
	case v.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(k))
	default:
		v.SetString(constant.StringVal(k))
	}
	return v
}

func constantFloat(k constant.Value, size uintptr) float64 {
	if size == 4 {
		x, _ := constant.Float32Val(constant.ToFloat(k))
		return float64(x) + 0 // a constant is never negative zero
	}
	x, _ := constant.Float64Val(constant.ToFloat(k))
	return x + 0
}

// fixed returns the value that lies at p for good.
func (u *Unit) fixed(t types.Type, p unsafe.Pointer) value {
	return value{typ: t, rt: u.Type(t), addr: func(*frame) unsafe.Pointer { return p }, cheap: true}
}

func (u *Unit) constant(t types.Type, k constant.Value) value {
	v := u.fixed(types.Default(t), constantValue(k, u.Type(t)).Addr().UnsafePointer())
	switch x := classOf(v.rt).reader(v).(type) {
	case func(*frame) int64:
		v.eval = always(x(nil))
	case func(*frame) float64:
		v.eval = always(x(nil))
	case func(*frame) string:
		v.eval = always(x(nil))
	}
	v.constant, v.settled = true, true
	return v
}

func always[W any](x W) func(*frame) W { return func(*frame) W { return x } }

func (u *Unit) zero(t types.Type) value {
	v := u.fixed(t, rtype.Of(u.Type(t)).New())
	v.constant, v.settled = true, true
	return v
}

// computed returns a value of type t. The code eval must suit its class.
func (u *Unit) computed(t types.Type, eval any) value {
	return value{typ: t, rt: u.Type(t), eval: eval}
}

func (u *Unit) located(t types.Type, addr func(*frame) unsafe.Pointer) value {
	return value{typ: t, rt: u.Type(t), addr: addr}
}

// retype returns v as a value of a type with the same layout.
func (u *Unit) retype(v value, t types.Type) value {
	v.typ, v.rt = t, u.Type(t)
	return v
}

// part returns the value of type t that lies at an offset within v.
func (u *Unit) part(v value, t types.Type, offset uintptr) value {
	v = u.retype(v, t)
	if addr := v.addr; v.slot != 0 {
		v.slot += offset
	} else if offset != 0 {
		v.addr = func(f *frame) unsafe.Pointer { return unsafe.Add(addr(f), offset) }
	}
	return v
}

var (
	boolType    = types.Typ[types.Bool]
	intType     = types.Typ[types.Int]
	pointerType = types.Typ[types.UnsafePointer]
	anyType     = types.NewInterfaceType(nil, nil).Complete()
)
