// Package govalue writes Go values as bytes that another process can read back,
// unexported fields included. docs/operations.md describes the format.
//
// A struct's field with the tag state:"-" is left out. One with state:"lazy" may
// hold, in an interface, a value of a type that the reader does not know yet.
package govalue

import (
	"encoding"
	"reflect"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/gotype"
)

// Each value starts with one of these. They are stored, and never change.
const (
	tagNil byte = iota
	tagFalse
	tagTrue
	tagInt
	tagUint
	tagFloat
	tagComplex
	tagText
	tagBinary // what the value's MarshalBinary gave
	tagList
	tagMap
	tagStruct
	tagTyped // a value in an interface, after the name of its type
	tagPointer
	tagTime
)

// maxDepth is reached only by a value that contains itself, or a very long chain.
const maxDepth = 10_000

// Types are those that may stand in an interface, by name.
type Types struct {
	byName  map[string]reflect.Type // nil for a name that two types have
	names   map[reflect.Type]string
	layouts map[reflect.Type]*layout
}

// NewTypes knows Go's own types, the given ones, and all that those are made of.
// It is for one goroutine.
func NewTypes(known ...reflect.Type) *Types {
	types := &Types{byName: map[string]reflect.Type{}, names: map[reflect.Type]string{}, layouts: map[reflect.Type]*layout{}}
	types.add(reflect.TypeFor[func(
		bool, string, int, int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64, uintptr,
		float32, float64, complex64, complex128, any, []byte, struct{}, time.Time, time.Duration,
	)]())
	for _, t := range known {
		types.add(t)
	}
	return types
}

func (ts *Types) add(t reflect.Type) {
	if _, seen := ts.names[t]; seen || t == nil {
		return
	}
	name := ts.nameOf(t)
	if _, taken := ts.byName[name]; taken {
		ts.byName[name] = nil
	} else {
		ts.byName[name] = t
	}
	switch t.Kind() {
	case reflect.Map:
		ts.add(t.Key())
		ts.add(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		ts.add(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			ts.add(field.Type)
		}
	case reflect.Func:
		for part := range t.Ins() {
			ts.add(part)
		}
		for part := range t.Outs() {
			ts.add(part)
		}
	}
}

func (ts *Types) nameOf(t reflect.Type) string {
	name, ok := ts.names[t]
	if !ok {
		name = gotype.Name(t)
		ts.names[t] = name
	}
	return name
}

// find returns the type of a name, or nil.
func (ts *Types) find(name string) reflect.Type {
	t, known := ts.byName[name]
	if !known {
		t = ts.compose(name)
		ts.byName[name] = t
	}
	return t
}

func (ts *Types) compose(name string) reflect.Type {
	if rest, ok := strings.CutPrefix(name, "[]"); ok && ts.find(rest) != nil {
		return reflect.SliceOf(ts.find(rest))
	}
	if rest, ok := strings.CutPrefix(name, "*"); ok && ts.find(rest) != nil {
		return reflect.PointerTo(ts.find(rest))
	}
	rest, isMap := strings.CutPrefix(name, "map[")
	if key, value, _ := strings.Cut(rest, "]"); isMap && ts.find(key) != nil && ts.find(key).Comparable() && ts.find(value) != nil {
		return reflect.MapOf(ts.find(key), ts.find(value))
	}
	return nil
}

// marshals reports whether a type writes and reads itself.
func marshals(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.PkgPath() == "" || t.PkgPath() == "main" {
		return false
	}
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) && pointer.Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]())
}

var timeType = reflect.TypeFor[time.Time]()

// layout is what is written of a struct.
type layout struct {
	marshals bool
	fields   []savedField
}

type savedField struct {
	name  string
	index int
	lazy  bool
}

func (ts *Types) layoutOf(t reflect.Type) *layout {
	if known := ts.layouts[t]; known != nil {
		return known
	}
	l := &layout{marshals: marshals(t)}
	for i := range t.NumField() {
		if field := t.Field(i); field.Tag.Get("state") != "-" && field.Name != "_" {
			l.fields = append(l.fields, savedField{field.Name, i, field.Tag.Get("state") == "lazy"})
		}
	}
	ts.layouts[t] = l
	return l
}
