package closure

import (
	"go/types"
	"reflect"
	"unsafe"

	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// record lays out fields one after another, as in a struct.
type record struct {
	fields []reflect.Type
	size   uintptr
}

func (r *record) add(t reflect.Type) (offset uintptr) {
	align := uintptr(t.Align())
	offset = (r.size + align - 1) / align * align
	r.fields, r.size = append(r.fields, t), offset+t.Size()
	return offset
}

// layout places the parameters and results of a signature in a block of memory.
// Caller and callee work it out alike.
type layout struct {
	signature       reflect.Type
	params, results []field
}

type field struct {
	typ    types.Type
	rt     reflect.Type
	offset uintptr
	move   func(dst, src unsafe.Pointer)
}

// newLayout takes a flattened signature.
func (u *Unit) newLayout(signature *types.Signature) *layout {
	var block record
	place := func(tuple *types.Tuple) (fields []field) {
		for _, t := range TypesOf(tuple) {
			rt := u.Type(t)
			fields = append(fields, field{t, rt, block.add(rt), classOf(rt).mover()})
		}
		return fields
	}
	return &layout{signature: u.Type(signature), params: place(signature.Params()), results: place(signature.Results())}
}

// reserve adds a block to a frame and returns its offset.
func (l *layout) reserve(frame *record) uintptr {
	start := frame.add(reflect.TypeFor[[0]uint64]())
	for _, fields := range [][]field{l.params, l.results} {
		for _, f := range fields {
			frame.add(f.rt)
		}
	}
	return start
}

// caller returns the means to call compiled functions of this signature.
func (l *layout) caller() *rtype.Caller {
	var offsets []uintptr
	for _, fields := range [][]field{l.params, l.results} {
		for _, f := range fields {
			offsets = append(offsets, f.offset)
		}
	}
	return rtype.NewCaller(l.signature, offsets)
}

func (l *layout) newResults() []reflect.Value {
	out := make([]reflect.Value, len(l.results))
	for i, result := range l.results {
		out[i] = reflect.New(result.rt).Elem()
	}
	return out
}

func (l *layout) moveResults(dst, src unsafe.Pointer) {
	for i := range l.results {
		result := &l.results[i]
		result.move(unsafe.Add(dst, result.offset), unsafe.Add(src, result.offset))
	}
}

// set stores v in the field. Unless the field is an interface, v has the same
// layout, but it may be of an earlier or later form of the field's type.
func (f *field) set(block unsafe.Pointer, v reflect.Value) {
	dst := unsafe.Add(block, f.offset)
	if f.rt.Kind() == reflect.Interface && v.Kind() != reflect.Interface {
		reflect.NewAt(f.rt, dst).Elem().Set(v)
		return
	}
	if f.rt.Kind() == reflect.Interface {
		if !v.IsNil() {
			reflect.NewAt(f.rt, dst).Elem().Set(v.Elem())
		}
		return
	}
	if v.CanAddr() {
		f.move(dst, unsafe.Pointer(v.UnsafeAddr()))
	} else if data := rtype.Words(v.Interface()).Data; rtype.IsDirect(f.rt) {
		*(*unsafe.Pointer)(dst) = data
	} else {
		f.move(dst, data)
	}
}
