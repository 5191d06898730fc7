package govalue

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/runnel/runnel/internal/gotype"
)

// Opaque stands for a value whose type was not known when it was read.
type Opaque struct {
	Type  string
	data  string
	types *Types
}

var opaqueType = reflect.TypeFor[Opaque]()

// As returns the value, if t has the name of its type.
func (o Opaque) As(t reflect.Type) (any, error) {
	if gotype.Name(t) != o.Type {
		return nil, fmt.Errorf("it holds %s, not %s", o.Type, gotype.Name(t))
	}
	return o.types.Read(o.data, t)
}

// Read returns the value that Append has written for a variable of type static.
// A struct may have gained fields since, or lost some, but not both: that may be
// a field with a new name, whose value would be lost.
func (ts *Types) Read(data string, static reflect.Type) (any, error) {
	r, variable := reader{ts, inputOf(data)}, reflect.New(static).Elem()
	err := r.read(variable, false)
	if r.Damaged || err == nil && r.Data != "" {
		return nil, errDamaged
	}
	return variable.Interface(), err
}

var errDamaged = errors.New("a saved Go value is damaged")

type reader struct {
	*Types
	input
}

func (r *reader) read(v reflect.Value, lazy bool) error {
	kind := v.Kind()
	switch tag := r.Byte(); {
	case tag == tagNil && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan}, kind):
	case (tag == tagFalse || tag == tagTrue) && kind == reflect.Bool:
		v.SetBool(tag == tagTrue)
	case tag == tagInt && v.CanInt():
		n := r.Int()
		if v.SetInt(n); v.OverflowInt(n) {
			return fmt.Errorf("%d does not fit %s", n, gotype.Name(v.Type()))
		}
	case tag == tagUint && v.CanUint():
		n := r.Uint()
		if v.SetUint(n); v.OverflowUint(n) {
			return fmt.Errorf("%d does not fit %s", n, gotype.Name(v.Type()))
		}
	case tag == tagFloat && v.CanFloat():
		v.SetFloat(r.Float())
	case tag == tagComplex && v.CanComplex():
		v.SetComplex(complex(r.Float(), r.Float()))
	case tag == tagText && kind == reflect.String:
		v.SetString(string([]byte(r.Text()))) // a copy, so that it holds on to no other value
	case tag == tagText && kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(r.Text()))
	case tag == tagTime && v.Type() == timeType:
		v.Set(reflect.ValueOf(r.time()))
	case tag == tagBinary && marshals(v.Type()):
		return v.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary([]byte(r.Text()))
	default:
		return r.readContainer(tag, v, lazy)
	}
	return nil
}

func (r *reader) readContainer(tag byte, v reflect.Value, lazy bool) error {
	switch kind := v.Kind(); {
	case tag == tagList && (kind == reflect.Slice || kind == reflect.Array):
		return r.readList(v, lazy)
	case tag == tagMap && kind == reflect.Map:
		return r.readMap(v, lazy)
	case tag == tagStruct && kind == reflect.Struct:
		return r.readStruct(v)
	case tag == tagPointer && kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()).Convert(v.Type()))
		return r.read(v.Elem(), lazy)
	case tag == tagTyped && kind == reflect.Interface:
		return r.readTyped(v, lazy)
	default:
		return fmt.Errorf("what was saved does not fit %s", gotype.Name(v.Type()))
	}
}

func (r *reader) readList(v reflect.Value, lazy bool) (err error) {
	n := r.Count()
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), n, n))
	} else if n != v.Len() {
		return fmt.Errorf("%d elements do not fit %s", n, gotype.Name(v.Type()))
	}
	for i := 0; i < n && err == nil; i++ {
		err = r.read(v.Index(i), lazy)
	}
	return err
}

func (r *reader) readMap(v reflect.Value, lazy bool) error {
	n := r.Count()
	v.Set(reflect.MakeMapWithSize(v.Type(), n))
	for range n {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := r.read(key, lazy); err != nil {
			return err
		}
		if err := r.read(value, lazy); err != nil {
			return err
		}
		if !key.Comparable() {
			return errDamaged
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func (r *reader) readStruct(v reflect.Value) error {
	fields, found, lost := r.layoutOf(v.Type()).fields, 0, ""
	for range r.Count() {
		name := r.Text()
		at := slices.IndexFunc(fields, func(f savedField) bool { return f.name == name })
		if at < 0 {
			lost = name
			r.skip()
			continue
		}
		found++
		if err := r.read(gotype.Field(v, fields[at].index), fields[at].lazy); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if lost != "" && found < len(fields) {
		return fmt.Errorf("%s has lost its field %s, and gained another; change one at a time", gotype.Name(v.Type()), lost)
	}
	return nil
}

func (r *reader) readTyped(v reflect.Value, lazy bool) error {
	name := r.Text()
	switch t := r.find(name); {
	case t != nil && t.AssignableTo(v.Type()):
		held := reflect.New(t).Elem()
		err := r.read(held, false)
		v.Set(held)
		return err
	case lazy:
		start := r.Data
		r.skip()
		v.Set(reflect.ValueOf(Opaque{Type: name, data: start[:len(start)-len(r.Data)], types: r.Types}))
		return nil
	default:
		return fmt.Errorf("a %s was saved, and this step has no such type", name)
	}
}
