package rtype

import (
	"reflect"
	"runtime"
	"unsafe"
)

// Go passes arguments and results in registers while they last. So any function
// with few enough can be called as if it had this signature, which is some ten
// times faster than reflect.Value.Call.
type registerFunc func(a, b, c, d, e, f, g, h, i uintptr, w, x, y, z float64) (
	_, _, _, _, _, _, _, _, _ uintptr, _, _, _, _ float64)

const (
	intRegisters   = 9
	floatRegisters = 4
)

// Caller calls functions of one signature. Their arguments and results lie at
// fixed offsets in a block of memory on the heap.
type Caller struct {
	signature reflect.Type
	offsets   []uintptr // of the parameters, then of the results
	in, out   registers
	fast      bool
}

// registers lists the parts of the block that registers carry, in order.
type registers struct{ ints, floats []part }

type part struct {
	offset  uintptr
	size    uint8
	pointer bool
}

// NewCaller returns a Caller for a signature, which must not be variadic.
func NewCaller(signature reflect.Type, offsets []uintptr) *Caller {
	c := &Caller{signature: signature, offsets: offsets, fast: true}
	for i := range signature.NumIn() {
		c.fast = c.fast && c.in.assign(signature.In(i), offsets[i])
	}
	for i := range signature.NumOut() {
		c.fast = c.fast && c.out.assign(signature.Out(i), offsets[signature.NumIn()+i])
	}
	return c
}

// assign follows the compiler's rules, and fails where it would use the stack.
func (r *registers) assign(t reflect.Type, offset uintptr) bool {
	pointer := func(at uintptr) part { return part{offset + at*word, uint8(word), true} }
	number := func(at uintptr) part { return part{offset + at*word, uint8(word), false} }
	switch size := t.Size(); t.Kind() {
	case reflect.Float32, reflect.Float64:
		r.floats = append(r.floats, part{offset: offset, size: uint8(size)})
	case reflect.Complex64, reflect.Complex128:
		r.floats = append(r.floats, part{offset: offset, size: uint8(size / 2)}, part{offset: offset + size/2, size: uint8(size / 2)})
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
		r.ints = append(r.ints, pointer(0))
	case reflect.String:
		r.ints = append(r.ints, pointer(0), number(1))
	case reflect.Interface:
		r.ints = append(r.ints, pointer(0), pointer(1))
	case reflect.Slice:
		r.ints = append(r.ints, pointer(0), number(1), number(2))
	case reflect.Array:
		return t.Len() == 0 || t.Len() == 1 && r.assign(t.Elem(), offset)
	case reflect.Struct:
		for field := range t.Fields() {
			if !r.assign(field.Type, offset+field.Offset) {
				return false
			}
		}
	default:
		r.ints = append(r.ints, part{offset: offset, size: uint8(size)})
	}
	return len(r.ints) <= intRegisters && len(r.floats) <= floatRegisters
}

// Call calls fn, the content of a non-nil func variable.
//
// Until they are stored, pointers among the results are hidden from the
// collector's exact scan. That is safe only because nothing is called in
// between: a goroutine that is stopped by a signal is scanned conservatively.
//
//go:norace
//go:nocheckptr
func (c *Caller) Call(fn, block unsafe.Pointer) {
	if !c.fast {
		c.callByReflection(fn, block)
		return
	}
	var (
		r [intRegisters]uintptr
		x [floatRegisters]float64
	)
	for i, p := range c.in.ints {
		switch at := unsafe.Add(block, p.offset); p.size {
		case 8:
			r[i] = *(*uintptr)(at)
		case 4:
			r[i] = uintptr(*(*uint32)(at))
		case 2:
			r[i] = uintptr(*(*uint16)(at))
		default:
			r[i] = uintptr(*(*uint8)(at))
		}
	}
	for i, p := range c.in.floats {
		if at := unsafe.Add(block, p.offset); p.size == 8 {
			x[i] = *(*float64)(at)
		} else {
			*(*uint32)(unsafe.Pointer(&x[i])) = *(*uint32)(at)
		}
	}
	r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], r[8], x[0], x[1], x[2], x[3] =
		(*(*registerFunc)(unsafe.Pointer(&fn)))(r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], r[8], x[0], x[1], x[2], x[3])
	for i, p := range c.out.ints {
		switch at := unsafe.Add(block, p.offset); {
		case p.pointer:
			*(*unsafe.Pointer)(at) = *(*unsafe.Pointer)(unsafe.Pointer(&r[i]))
		case p.size == 8:
			*(*uintptr)(at) = r[i]
		case p.size == 4:
			*(*uint32)(at) = uint32(r[i])
		case p.size == 2:
			*(*uint16)(at) = uint16(r[i])
		default:
			*(*uint8)(at) = uint8(r[i])
		}
	}
	for i, p := range c.out.floats {
		if at := unsafe.Add(block, p.offset); p.size == 8 {
			*(*float64)(at) = x[i]
		} else {
			*(*uint32)(at) = *(*uint32)(unsafe.Pointer(&x[i]))
		}
	}
	runtime.KeepAlive(block)
}

func (c *Caller) callByReflection(fn, block unsafe.Pointer) {
	in := make([]reflect.Value, c.signature.NumIn())
	for i := range in {
		in[i] = reflect.NewAt(c.signature.In(i), unsafe.Add(block, c.offsets[i])).Elem()
	}
	for i, result := range FuncValue(c.signature, fn).Call(in) {
		reflect.NewAt(result.Type(), unsafe.Add(block, c.offsets[len(in)+i])).Elem().Set(result)
	}
}

// FuncValue returns the content of a func variable as a value of type t.
func FuncValue(t reflect.Type, fn unsafe.Pointer) reflect.Value {
	return reflect.ValueOf(Interface{Of(t).Descriptor(), fn}.Any())
}
