package gotype

import "reflect"

// Field returns a field of an addressable struct, usable even if its name is in
// lower case, as names typed at a prompt often are.
func Field(v reflect.Value, index int) reflect.Value {
	field := v.Field(index)
	if field.CanSet() {
		return field
	}
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// Addressable returns a copy of v that can be set.
func Addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
