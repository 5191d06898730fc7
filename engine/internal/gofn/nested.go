package gofn

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

func (m mapper) nested(t reflect.Type) (mapping, bool) {
	switch t.Kind() {
	case reflect.Pointer:
		return m.pointer(t)
	case reflect.Struct:
		return m.row(t)
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return scalar(types.Bytes,
				func(v reflect.Value) string { return string(v.Bytes()) },
				func(v reflect.Value, s string) { v.SetBytes([]byte(s)) }), true
		}
		return m.array(t)
	case reflect.Array:
		return m.array(t)
	case reflect.Map:
		return m.dictionary(t)
	default:
		return mapping{}, false
	}
}

// load reads a value that may be NULL, which only a pointer, a slice or a map
// can stand for.
func (m mapping) load(from *batch.Vector, i int, to reflect.Value) error {
	if !from.IsNull(i) {
		return m.read(from, i, to)
	}
	if !takesNull(to.Type()) {
		name := gotype.Name(to.Type())
		return fmt.Errorf("%s cannot hold NULL; use *%s", name, name)
	}
	to.SetZero()
	return nil
}

func takesNull(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
}

func (m mapper) pointer(t reflect.Type) (mapping, bool) {
	target, ok := m.of(t.Elem())
	return mapping{
		sql: target.sql.Optional(),
		write: func(from reflect.Value, to *batch.Vector, i int) error {
			if from.IsNil() {
				to.SetNull(i)
				return nil
			}
			return target.write(from.Elem(), to, i)
		},
		read: func(from *batch.Vector, i int, to reflect.Value) error {
			to.Set(reflect.New(t.Elem()))
			return target.read(from, i, to.Elem())
		},
	}, ok
}

func (m mapper) row(t reflect.Type) (mapping, bool) {
	parts, fields := make([]mapping, t.NumField()), make([]types.Field, t.NumField())
	for c := range parts {
		var ok bool
		if parts[c], ok = m.of(t.Field(c).Type); !ok {
			return mapping{}, false
		}
		fields[c] = types.Field{Name: gotype.FieldName(t.Field(c)), Type: parts[c].sql}
	}
	return mapping{
		sql: types.Row(fields...).Required(),
		write: func(from reflect.Value, to *batch.Vector, i int) (err error) {
			for c := 0; c < len(parts) && err == nil; c++ {
				err = parts[c].write(gotype.Field(from, c), to.Children[c], i)
			}
			return err
		},
		read: func(from *batch.Vector, i int, to reflect.Value) (err error) {
			for c := 0; c < len(parts) && err == nil; c++ {
				err = parts[c].load(from.Children[c], i, gotype.Field(to, c))
			}
			return err
		},
	}, true
}

func (m mapper) array(t reflect.Type) (mapping, bool) {
	element, ok := m.of(t.Elem())
	return mapping{
		sql: types.Array(element.sql).Required(),
		write: func(from reflect.Value, to *batch.Vector, i int) (err error) {
			first := to.NewList(i, from.Len())
			for k := 0; k < from.Len() && err == nil; k++ {
				err = element.write(from.Index(k), to.Children[0], first+k)
			}
			return err
		},
		read: func(from *batch.Vector, i int, to reflect.Value) (err error) {
			list := from.Lists[i]
			if t.Kind() == reflect.Slice {
				to.Set(reflect.MakeSlice(t, list.Len(), list.Len()))
			} else if list.Len() != t.Len() {
				return fmt.Errorf("%d elements do not fit %s", list.Len(), gotype.Name(t))
			}
			for k := 0; k < list.Len() && err == nil; k++ {
				err = element.load(from.Children[0], int(list.Start)+k, to.Index(k))
			}
			return err
		},
	}, ok
}

func (m mapper) dictionary(t reflect.Type) (mapping, bool) {
	key, keyOK := m.of(t.Key())
	value, valueOK := m.of(t.Elem())
	return mapping{
		sql: types.Map(key.sql, value.sql).Required(),
		write: func(from reflect.Value, to *batch.Vector, i int) error {
			return writeMap(key, value, from, to, i)
		},
		read: func(from *batch.Vector, i int, to reflect.Value) error {
			to.Set(reflect.MakeMap(t))
			for _, at := range from.Lists[i].Rows() {
				k, v := newSlot(t.Key()), newSlot(t.Elem())
				if err := key.load(from.Children[0], int(at), k.Value); err != nil {
					return err
				}
				if err := value.load(from.Children[1], int(at), v.Value); err != nil {
					return err
				}
				to.SetMapIndex(k.Value, v.Value)
			}
			return nil
		},
	}, keyOK && valueOK
}

// writeMap sorts the entries, so that equal maps give equal values.
func writeMap(key, value mapping, from reflect.Value, to *batch.Vector, i int) error {
	keys, values := batch.NewVector(key.sql), batch.NewVector(value.sql)
	for k, v := range from.Seq2() {
		if err := key.write(gotype.Addressable(k), keys, keys.Grow(1)); err != nil {
			return err
		}
		if err := value.write(gotype.Addressable(v), values, values.Grow(1)); err != nil {
			return err
		}
	}
	order := slices.Clone(batch.All(keys.Len()))
	slices.SortFunc(order, func(a, b int32) int { return batch.Compare(keys, int(a), keys, int(b)) })
	first := to.NewList(i, len(order))
	for k, at := range order {
		to.Children[0].Set(first+k, keys, int(at))
		to.Children[1].Set(first+k, values, int(at))
	}
	return nil
}
