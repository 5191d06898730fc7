package gotype

import (
	"reflect"
	"unsafe"
)

// Boxer puts values of one type into interfaces, several times faster than
// package reflect does.
type Boxer struct{ descriptor unsafe.Pointer }

// words is an interface without methods.
type words struct{ descriptor, data unsafe.Pointer }

func wordsOf(v any) words { return *(*words)(unsafe.Pointer(&v)) }

// BoxerOf reports false for a type that an interface does not hold behind a
// pointer: another interface, or what is just a pointer itself.
func BoxerOf(t reflect.Type) (Boxer, bool) {
	zero := wordsOf(reflect.Zero(t).Interface())
	return Boxer{zero.descriptor}, zero.data != nil
}

// Box returns a copy of a value, and the copy's address. It may be changed
// through that until the interface is shared.
func (b Boxer) Box(value unsafe.Pointer) (boxed any, copied unsafe.Pointer) {
	copied = newValue(b.descriptor)
	moveValue(b.descriptor, copied, value)
	return *(*any)(unsafe.Pointer(&words{b.descriptor, copied})), copied
}

// Unbox returns the address of the value in v, whose type has a Boxer. The value
// must not be changed.
func Unbox(v any) unsafe.Pointer { return wordsOf(v).data }

//go:linkname newValue reflect.unsafe_New
func newValue(descriptor unsafe.Pointer) unsafe.Pointer

//go:linkname moveValue reflect.typedmemmove
func moveValue(descriptor, to, from unsafe.Pointer)

// Emitter returns a function of type t, which takes one value, that hands that
// value to emit. Code from a cell calls it without reflection.
func Emitter(t reflect.Type, emit func(any)) reflect.Value {
	reflected := reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
		emit(in[0].Interface())
		return nil
	})
	boxer, ok := BoxerOf(t.In(0))
	if !ok {
		return reflected
	}
	f := &Func{receive: func(value unsafe.Pointer) {
		boxed, _ := boxer.Box(value)
		emit(boxed)
	}}
	f.Init(reflected, nil)
	return reflect.ValueOf(*(*any)(unsafe.Pointer(&words{wordsOf(reflected.Interface()).descriptor, unsafe.Pointer(f)})))
}

// Receiver returns what takes the argument of an Emitter, given by its address.
// It is nil if word, the content of a non-nil func variable, is something else.
func Receiver(word unsafe.Pointer) func(value unsafe.Pointer) {
	if *(*uintptr)(word) != forwardCode {
		return nil
	}
	return (*Func)(word).receive
}

// At returns the type that has its descriptor at an address.
func At(descriptor unsafe.Pointer) reflect.Type {
	return reflect.TypeOf(*(*any)(unsafe.Pointer(&words{descriptor: descriptor})))
}
