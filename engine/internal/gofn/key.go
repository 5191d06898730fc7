package gofn

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/batch"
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

	record  reflect.Type
	fields  []Field
	writers []writer
}

// NewKey checks a key, which is field names, field positions or one function.
func NewKey(step string, record reflect.Type, selectors []any) (*Extractor, error) {
	key := &Extractor{Step: step, record: record}
	if len(selectors) == 0 {
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "%s needs a key", step).
			Hintf("give field names, field positions or a function")
	}
	if t := reflect.TypeOf(selectors[0]); len(selectors) == 1 && t != nil && t.Kind() == reflect.Func {
		f, err := Map(step, selectors[0], record)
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

// TableColumns gives a column for each field of a struct, and for any other
// record one column named "value".
func TableColumns(step string, record reflect.Type) (*Extractor, error) {
	return allFields(step, record, forSQL)
}

// TextColumns is like TableColumns, but any field that is not a plain number,
// string or bool becomes the text that fmt would print.
func TextColumns(step string, record reflect.Type) (*Extractor, error) {
	return allFields(step, record, forText)
}

func allFields(step string, record reflect.Type, use purpose) (*Extractor, error) {
	columns := &Extractor{Step: step, record: record}
	owner := pointee(record)
	if !isStruct(owner) || owner.NumField() == 0 {
		return columns, columns.add(Field{Name: "value", Type: record}, mapper{purpose: use})
	}
	for position := range owner.NumField() {
		found := owner.Field(position)
		field := Field{Name: gotype.FieldName(found), Type: found.Type, path: []int{position}}
		if err := columns.add(field, mapper{purpose: use}); err != nil {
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
	e.fields, e.writers = append(e.fields, field), append(e.writers, mapped.write)
	return nil
}

// Open returns a function, for one subtask, that writes a record's columns at
// position i of out.
func (e *Extractor) Open(task *Task) func(record any, out []*batch.Vector, i int) error {
	if e.Func != nil {
		caller, result := e.Func.NewCaller(task), newSlot(e.Func.Out)
		return func(record any, out []*batch.Vector, i int) error {
			key, err := caller.Call(record)
			if err != nil {
				return err
			}
			result.Set(key)
			return e.writers[0](result.Value, out[0], i)
		}
	}
	held := newSlot(e.record)
	return func(record any, out []*batch.Vector, i int) error {
		whole := held.hold(record)
		for c, field := range e.fields {
			value, err := field.in(whole, false)
			if err == nil {
				err = e.writers[c](value, out[c], i)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}
