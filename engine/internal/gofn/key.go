package gofn

import (
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Extractor turns records into columns: a key, or the columns of a table.
type Extractor struct {
	// Step names what it serves, for errors.
	Step    string
	Columns []types.Field
	// GoTypes holds the Go type of each column.
	GoTypes []reflect.Type
	// Func computes the one column, if that is not a field.
	Func *Func

	record   reflect.Type
	fields   []Field
	mappings []mapping
}

// NewKey checks a key, which is field names, field positions or one function.
func NewKey(step string, record reflect.Type, selectors []any) (*Extractor, error) {
	key := &Extractor{Step: step, record: record}
	if len(selectors) == 0 {
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "%s needs a key", step).
			Hintf("give field names, field positions or a function")
	}
	if t := reflect.TypeOf(selectors[0]); len(selectors) == 1 && t != nil && t.Kind() == reflect.Func {
		f, err := Shape{Params: []reflect.Type{record}, Gives: Returned}.Check(step, selectors[0])
		if err != nil {
			return nil, err
		}
		key.Func = f
		return key, key.add(Field{Name: "key", Type: f.Out}, mapper{purpose: forKey})
	}
	for _, selector := range selectors {
		field, err := FindField(record, selector)
		if err != nil {
			return nil, err
		}
		if err := key.add(field, mapper{purpose: forKey}); err != nil {
			return nil, err
		}
	}
	return key, nil
}

// WholeKey is the key that is all of a record.
func WholeKey(step string, record reflect.Type) (*Extractor, error) {
	key := &Extractor{Step: step, record: record}
	return key, key.add(Field{Name: "record", Type: record}, mapper{purpose: forKey})
}

// ReadKey returns the key at position 0 of columns: its one value, or a []any.
func (e *Extractor) ReadKey(columns []*batch.Vector) any {
	values := make([]any, len(columns))
	for c, column := range columns {
		to := newSlot(e.GoTypes[c])
		_ = e.mappings[c].load(column, 0, to.Value) // it was written from this type
		values[c] = to.Interface()
	}
	if len(values) == 1 {
		return values[0]
	}
	return values
}

// CheckPairs reports a mistake unless two keys can be compared.
func (e *Extractor) CheckPairs(other *Extractor) error {
	if slices.Equal(e.GoTypes, other.GoTypes) {
		return nil
	}
	names := func(key *Extractor) (list []string) {
		for _, t := range key.GoTypes {
			list = append(list, gotype.Name(t))
		}
		return list
	}
	return diag.Errorf(diag.Span{}, diag.Type, "the keys do not match: one is (%s) and the other (%s)", strings.Join(names(e), ", "), strings.Join(names(other), ", ")).
		Hintf("give both the same types, converting in a key function if need be")
}

// TableColumns gives a column for each field of a struct, and for any other
// record one column named "value".
func TableColumns(step string, record reflect.Type) (*Extractor, error) {
	return allFields(step, record, mapper{})
}

// TextColumns is like TableColumns, but any field that is not a plain number,
// string or bool becomes text: a time by RFC 3339, the rest as fmt would print it.
func TextColumns(step string, record reflect.Type) (*Extractor, error) {
	return allFields(step, record, mapper{purpose: forText})
}

func allFields(step string, record reflect.Type, m mapper) (*Extractor, error) {
	columns := &Extractor{Step: step, record: record}
	owner := pointee(record)
	if !isStruct(owner) || owner.NumField() == 0 {
		return columns, columns.add(Field{Name: "value", Type: record}, m)
	}
	for position := range owner.NumField() {
		found := owner.Field(position)
		field := Field{Name: gotype.FieldName(found), Type: found.Type, path: []int{position}}
		if err := columns.add(field, m); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (e *Extractor) add(field Field, m mapper) error {
	mapped, ok := m.of(field.Type)
	if !ok {
		return diag.Errorf(diag.Span{}, diag.Type, "%s cannot use %s, of type %s", e.Step, field.Name, gotype.Name(field.Type)).
			Hintf("use %s", supportedTypes)
	}
	e.Columns = append(e.Columns, types.Field{Name: field.Name, Type: mapped.sql})
	e.GoTypes = append(e.GoTypes, field.Type)
	e.fields, e.mappings = append(e.fields, field), append(e.mappings, mapped)
	return nil
}

// Open returns a function, for one subtask, that writes a record's columns at
// position i of out.
func (e *Extractor) Open(ctx *task.Context) func(record any, out []*batch.Vector, i int) error {
	if e.Func != nil {
		caller, result := e.Func.NewCaller(ctx), newSlot(e.Func.Out)
		return func(record any, out []*batch.Vector, i int) error {
			key, err := caller.Call(record)
			if err != nil {
				return err
			}
			result.Set(key)
			return e.mappings[0].write(result.Value, out[0], i)
		}
	}
	held, direct := newSlot(e.record), make([]func(any, *batch.Vector, int), len(e.fields))
	for c, field := range e.fields {
		direct[c] = field.directWriter(e.record)
	}
	return func(record any, out []*batch.Vector, i int) error {
		isHeld := false
		for c, write := range direct {
			if write != nil {
				write(record, out[c], i)
				continue
			}
			if !isHeld {
				isHeld = held.hold(record).IsValid()
			}
			value, err := e.fields[c].in(held.Value, false)
			if err == nil {
				err = e.mappings[c].write(value, out[c], i)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}
