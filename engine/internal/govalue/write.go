package govalue

import (
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/runnel/runnel/internal/gotype"
)

// Append adds a value, which stands in a variable of type static, to buf.
func (ts *Types) Append(buf []byte, static reflect.Type, value any) ([]byte, error) {
	variable := reflect.New(static).Elem()
	if value != nil {
		variable.Set(reflect.ValueOf(value))
	}
	w := writer{ts, buf}
	err := w.write(variable, false, 0)
	return w.buf, err
}

type writer struct {
	*Types
	buf []byte
}

func (w *writer) count(tag byte, n int) { w.buf = binary.AppendUvarint(append(w.buf, tag), uint64(n)) }
func (w *writer) name(s string)         { w.buf = append(binary.AppendUvarint(w.buf, uint64(len(s))), s...) }
func (w *writer) float(f float64) {
	w.buf = binary.LittleEndian.AppendUint64(w.buf, math.Float64bits(f))
}

func (w *writer) text(tag byte, s string) {
	w.buf = append(w.buf, tag)
	w.name(s)
}

// write takes an addressable value.
func (w *writer) write(v reflect.Value, lazy bool, depth int) error {
	switch kind := v.Kind(); {
	case depth > maxDepth:
		return fmt.Errorf("a %s contains itself, or is nested over %d deep", gotype.Name(v.Type()), maxDepth)
	case kind == reflect.Bool && v.Bool():
		w.buf = append(w.buf, tagTrue)
	case kind == reflect.Bool:
		w.buf = append(w.buf, tagFalse)
	case v.CanInt():
		w.buf = binary.AppendVarint(append(w.buf, tagInt), v.Int())
	case v.CanUint():
		w.buf = binary.AppendUvarint(append(w.buf, tagUint), v.Uint())
	case v.CanFloat():
		w.buf = append(w.buf, tagFloat)
		w.float(v.Float())
	case v.CanComplex():
		w.buf = append(w.buf, tagComplex)
		w.float(real(v.Complex()))
		w.float(imag(v.Complex()))
	case kind == reflect.String:
		w.text(tagText, v.String())
	case kind == reflect.Struct:
		return w.writeStruct(v, depth)
	case kind != reflect.Array && v.IsNil():
		w.buf = append(w.buf, tagNil)
	default:
		return w.writeContainer(v, lazy, depth+1)
	}
	return nil
}

func (w *writer) writeContainer(v reflect.Value, lazy bool, depth int) (err error) {
	switch kind := v.Kind(); {
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		w.text(tagText, string(v.Bytes()))
	case kind == reflect.Slice || kind == reflect.Array:
		w.count(tagList, v.Len())
		for i := 0; i < v.Len() && err == nil; i++ {
			err = w.write(v.Index(i), lazy, depth)
		}
	case kind == reflect.Map:
		w.count(tagMap, v.Len())
		for entry := v.MapRange(); err == nil && entry.Next(); {
			err = errors.Join(w.write(gotype.Addressable(entry.Key()), lazy, depth), w.write(gotype.Addressable(entry.Value()), lazy, depth))
		}
	case kind == reflect.Pointer:
		w.buf = append(w.buf, tagPointer)
		err = w.write(v.Elem(), lazy, depth)
	case kind == reflect.Interface:
		err = w.writeTyped(v.Elem(), lazy, depth)
	default:
		err = fmt.Errorf("a %s cannot be saved", gotype.Name(v.Type()))
	}
	return err
}

func (w *writer) writeTyped(v reflect.Value, lazy bool, depth int) error {
	if v.Type() == opaqueType {
		unread := v.Interface().(Opaque)
		w.text(tagTyped, unread.Type)
		w.buf = append(w.buf, unread.data...)
		return nil
	}
	name := w.nameOf(v.Type())
	if !lazy && w.find(name) == nil {
		return fmt.Errorf("an interface holds a %s, a type that a restored job could not find; use it without the interface", name)
	}
	w.text(tagTyped, name)
	return w.write(gotype.Addressable(v), false, depth)
}

func (w *writer) writeStruct(v reflect.Value, depth int) error {
	if v.Type() == timeType {
		t := *v.Addr().Interface().(*time.Time)
		_, offset := t.Zone()
		w.text(tagTime, t.Location().String())
		for _, n := range []int64{t.Unix(), int64(t.Nanosecond()), int64(offset)} {
			w.buf = binary.AppendVarint(w.buf, n)
		}
		return nil
	}
	layout := w.layoutOf(v.Type())
	if layout.marshals {
		data, err := v.Addr().Interface().(encoding.BinaryMarshaler).MarshalBinary()
		w.text(tagBinary, string(data))
		return err
	}
	w.count(tagStruct, len(layout.fields))
	for _, field := range layout.fields {
		w.name(field.name)
		if err := w.write(gotype.Field(v, field.index), field.lazy, depth); err != nil {
			return err
		}
	}
	return nil
}
