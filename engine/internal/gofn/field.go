package gofn

import (
	"errors"
	"reflect"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Field is a part of a record, reached through structs, arrays and pointers.
type Field struct {
	Name string
	Type reflect.Type

	path []int
}

// FindField resolves a field's name, such as "Word" or "Who.Name", or its
// position. Position 0 of a record without fields is the record itself.
func FindField(record reflect.Type, selector any) (Field, error) {
	switch selector := selector.(type) {
	case string:
		return fieldByName(record, selector)
	case int:
		return fieldAt(record, selector)
	default:
		return Field{}, diag.Errorf(diag.Span{}, diag.Type, "a field is given by its name or position, not by %s", Describe(selector))
	}
}

func fieldByName(record reflect.Type, name string) (Field, error) {
	field := Field{Name: name, Type: record}
	for part := range strings.SplitSeq(name, ".") {
		owner := pointee(field.Type)
		if owner.Kind() != reflect.Struct {
			return field, diag.Errorf(diag.Span{}, diag.UnknownName, "no field %q in %s, which is not a struct", part, gotype.Name(owner)).
				Hintf("use position 0 for the whole record, or a function")
		}
		found, ok := owner.FieldByName(part)
		if !ok {
			names := fieldNames(owner)
			return field, diag.Errorf(diag.Span{}, diag.UnknownName, "no field %q in %s", part, gotype.Name(owner)).
				Hintf("it has %s", strings.Join(names, ", ")).Suggest(part, names)
		}
		field.Type, field.path = found.Type, append(field.path, found.Index...)
	}
	return field, nil
}

func fieldAt(record reflect.Type, position int) (Field, error) {
	owner, count := pointee(record), 1
	switch {
	case isStruct(owner):
		if count = owner.NumField(); 0 <= position && position < count {
			found := owner.Field(position)
			return Field{Name: gotype.FieldName(found), Type: found.Type, path: []int{position}}, nil
		}
	case owner.Kind() == reflect.Array:
		if count = owner.Len(); 0 <= position && position < count {
			return Field{Name: "element", Type: owner.Elem(), path: []int{position}}, nil
		}
	case owner.Kind() == reflect.Slice && owner.Elem().Kind() != reflect.Uint8 && position >= 0:
		return Field{Name: "element", Type: owner.Elem(), path: []int{position}}, nil
	case position == 0:
		return Field{Name: "value", Type: record}, nil
	}
	return Field{}, diag.Errorf(diag.Span{}, diag.UnknownName, "%s has no field at position %d", gotype.Name(record), position).
		Hintf("its positions run from 0 to %d", count-1)
}

func fieldNames(t reflect.Type) []string {
	var names []string
	for _, f := range reflect.VisibleFields(t) {
		names = append(names, gotype.FieldName(f))
	}
	return names
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// isStruct reports whether t is a struct whose fields mean something to users.
func isStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != timeType && t.PkgPath()+"."+t.Name() != "github.com/runnel/runnel/engine.Row"
}

var (
	errNilRecord   = errors.New("the field is behind a nil pointer")
	errShortRecord = errors.New("the slice is too short to have the field")
)

// in returns the field of an addressable record. With detach, it first copies
// whatever the record shares with others on the way, so the field can be set.
func (f Field) in(record reflect.Value, detach bool) (reflect.Value, error) {
	v := record
	for _, index := range f.path {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				return v, errNilRecord
			}
			if detach {
				v.Set(gotype.Addressable(v.Elem()).Addr())
			}
			v = v.Elem()
		}
		if v.Kind() == reflect.Struct {
			v = gotype.Field(v, index)
			continue
		}
		if index >= v.Len() {
			return v, errShortRecord
		}
		if detach && v.Kind() == reflect.Slice {
			v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		}
		v = v.Index(index)
	}
	return v, nil
}

// slot is a variable through which boxed records are reached, one at a time.
type slot struct{ reflect.Value }

func newSlot(t reflect.Type) slot { return slot{reflect.New(t).Elem()} }

func (s slot) hold(record any) reflect.Value {
	if record == nil {
		s.SetZero()
	} else {
		s.Set(reflect.ValueOf(record))
	}
	return s.Value
}
