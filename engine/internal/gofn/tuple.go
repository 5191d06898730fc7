package gofn

import (
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// Part is a field of one of the records from which a tuple is made.
type Part struct {
	// From is the index of the record.
	From int
	Field
}

// Whole is the part that is all of a record.
func Whole(from int, name string, record reflect.Type) Part {
	return Part{From: from, Field: Field{Name: name, Type: record}}
}

// Tuple makes structs of parts of several records.
type Tuple struct {
	// Type has a field for each part, named after it, with a capital letter
	// and, if that name is taken, a number.
	Type reflect.Type

	records []reflect.Type
	parts   []Part
}

// NewTuple returns the tuple of parts of records of the given types.
func NewTuple(records []reflect.Type, parts []Part) *Tuple {
	fields, taken := make([]reflect.StructField, len(parts)), map[string]bool{}
	for i, part := range parts {
		last := []rune(part.Name[strings.LastIndexByte(part.Name, '.')+1:])
		base := string(unicode.ToUpper(last[0])) + string(last[1:])
		if !unicode.IsUpper([]rune(base)[0]) {
			base = "X" + base
		}
		name := base
		for n := 2; taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
		fields[i], taken[name] = reflect.StructField{Name: name, Type: part.Type}, true
	}
	return &Tuple{Type: reflect.StructOf(fields), records: records, parts: parts}
}

// Open returns a function that makes tuples, for one subtask.
func (t *Tuple) Open() func(records ...any) (any, error) {
	result, held := newSlot(t.Type), make([]slot, len(t.records))
	for i, record := range t.records {
		held[i] = newSlot(record)
	}
	return func(records ...any) (any, error) {
		for i, part := range t.parts {
			value, err := part.in(held[part.From].hold(records[part.From]), false)
			if err != nil {
				return nil, err
			}
			result.Field(i).Set(value)
		}
		return result.Interface(), nil
	}
}

// Optional returns the type that stands for a record or its absence.
func Optional(record reflect.Type) reflect.Type {
	if record.Kind() == reflect.Pointer {
		return record
	}
	return reflect.PointerTo(record)
}

// Present returns a record as a value of its Optional type.
func Present(t reflect.Type, record any) any {
	if t.Kind() == reflect.Pointer {
		return record
	}
	return newSlot(t).hold(record).Addr().Interface()
}
