package gofn

import (
	"reflect"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/internal/gotype"
)

// The commonest keys and sums are a string, an int or a float64 that lies in the
// record itself. Reaching it by its offset takes a third of reflection's time.

// offsetIn reports false if the field lies behind a pointer or in an array.
func (f Field) offsetIn(record reflect.Type) (offset uintptr, ok bool) {
	owner := record
	for _, index := range f.path {
		if owner.Kind() != reflect.Struct {
			return 0, false
		}
		offset, owner = offset+owner.Field(index).Offset, owner.Field(index).Type
	}
	_, ok = gotype.BoxerOf(record)
	return offset, ok
}

func fieldOf[T any](record any, offset uintptr) T {
	return *(*T)(unsafe.Add(gotype.Unbox(record), offset))
}

// directWriter returns what writes a field to its column, or nil if it cannot.
func (f Field) directWriter(record reflect.Type) func(record any, to *batch.Vector, i int) {
	offset, ok := f.offsetIn(record)
	switch {
	case !ok:
		return nil
	case f.Type == reflect.TypeFor[string]():
		return func(record any, to *batch.Vector, i int) { to.Strings[i] = fieldOf[string](record, offset) }
	case f.Type == reflect.TypeFor[int]():
		return func(record any, to *batch.Vector, i int) { to.Ints[i] = int64(fieldOf[int](record, offset)) }
	case f.Type == reflect.TypeFor[int64]():
		return func(record any, to *batch.Vector, i int) { to.Ints[i] = fieldOf[int64](record, offset) }
	case f.Type == reflect.TypeFor[float64]():
		return func(record any, to *batch.Vector, i int) { to.Floats[i] = fieldOf[float64](record, offset) }
	default:
		return nil
	}
}

// directSum returns what adds up a field, or nil if it cannot.
func (f Field) directSum(record reflect.Type) Combine {
	offset, ok := f.offsetIn(record)
	boxer, _ := gotype.BoxerOf(record)
	switch kind := f.Type.Kind(); {
	case ok && kind == reflect.Int:
		return sumAt[int](boxer, offset)
	case ok && kind == reflect.Int64:
		return sumAt[int64](boxer, offset)
	case ok && kind == reflect.Float64:
		return sumAt[float64](boxer, offset)
	default:
		return nil
	}
}

func sumAt[T int | int64 | float64](boxer gotype.Boxer, offset uintptr) Combine {
	return func(sofar, next any) (any, error) {
		sum, address := boxer.Box(gotype.Unbox(sofar))
		*(*T)(unsafe.Add(address, offset)) += fieldOf[T](next, offset)
		return sum, nil
	}
}
