package gofn

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Builder makes records from columns: the reverse of TableColumns.
type Builder struct {
	Record reflect.Type
	// Columns has the name and SQL type of each field.
	Columns []types.Field
	// EmptyText reads NULL as "" where a string cannot hold it, as CSV needs.
	EmptyText bool

	fields   []Field
	mappings []mapping
}

// NewBuilder checks that a record's fields can be filled from columns. Times
// are given in zone. A field's tag of the given key, if any, names its column.
func NewBuilder(step string, record reflect.Type, zone *time.Location, tag string) (*Builder, error) {
	columns, err := allFields(step, record, mapper{zone: zone})
	if err != nil {
		return nil, err
	}
	b := &Builder{Record: record, Columns: columns.Columns, fields: columns.fields, mappings: columns.mappings}
	for c, field := range b.fields {
		if len(field.path) > 0 {
			name, _, _ := strings.Cut(pointee(record).Field(c).Tag.Get(tag), ",")
			b.Columns[c].Name = cmp.Or(name, field.Name)
		}
	}
	return b, nil
}

// Build makes a record of each row of columns, which are in the order of the
// fields, and puts it at the same position of out. If a value does not fit, it
// returns that position.
func (b *Builder) Build(columns []*batch.Vector, rows []int32, out []any) (failedAt int32, err error) {
	held := newSlot(b.Record)
	for _, i := range rows {
		if held.SetZero(); b.Record.Kind() == reflect.Pointer && len(b.fields[0].path) > 0 {
			held.Set(reflect.New(b.Record.Elem()))
		}
		for c, field := range b.fields {
			if b.EmptyText && field.Type.Kind() == reflect.String && columns[c].IsNull(int(i)) {
				continue
			}
			to, err := field.in(held.Value, false)
			if err == nil {
				err = b.mappings[c].load(columns[c], int(i), to)
			}
			if err != nil {
				return i, fmt.Errorf("field %s: %w", field.Name, err)
			}
		}
		out[i] = held.Interface()
	}
	return 0, nil
}

// MatchColumn returns the index of the name that stands for a field, or -1. An
// exact match comes first; then letter case, spaces and underscores are ignored.
func MatchColumn(field string, names []string) int {
	if at := slices.Index(names, field); at >= 0 {
		return at
	}
	plain := strings.NewReplacer("_", "", " ", "", "-", "")
	return slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(plain.Replace(name), plain.Replace(field)) })
}

// FieldOfType returns the index of the first field of a type, or -1.
func (b *Builder) FieldOfType(t reflect.Type) int {
	return slices.IndexFunc(b.fields, func(f Field) bool { return f.Type == t && len(f.path) > 0 })
}
