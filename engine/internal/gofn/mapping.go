package gofn

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

const supportedTypes = "numbers, strings, bools and times, or structs, slices, maps and pointers of them"

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
)

// mapping moves values between a Go type and a column. The Go value is
// addressable in both directions.
type mapping struct {
	sql   types.Type
	write writer
	read  reader
}

type (
	writer func(from reflect.Value, to *batch.Vector, i int) error
	reader func(from *batch.Vector, i int, to reflect.Value) error
)

type purpose uint8

const (
	forSQL  purpose = iota
	forKey          // nothing may be lost, or distinct keys would merge
	forText         // every type is welcome
)

type mapper struct {
	purpose purpose
	// zone is that of the times that are read.
	zone *time.Location
	// within holds the types being mapped: SQL has no recursive ones.
	within []reflect.Type
}

func (m mapper) of(t reflect.Type) (mapping, bool) {
	if slices.Contains(m.within, t) {
		return mapping{}, false
	}
	m.within = append(slices.Clip(m.within), t)
	plain, isPlain := plainMapping(t)
	switch {
	case m.purpose == forText && t.Kind() == reflect.Pointer && (t.NumMethod() == 0 || t.Elem() == timeType):
		return m.pointer(t)
	case m.purpose == forText && t == timeType:
		return scalar(types.String, func(v reflect.Value) string { return timeIn(v).Format(time.RFC3339Nano) }, nil), true
	case m.purpose == forText && (!isPlain || t.NumMethod() > 0):
		return mapping{sql: types.String.Required(), write: writeText}, true
	case t == timeType && m.purpose == forKey:
		return exactTime(), true
	case t == timeType:
		return m.instant(), true
	case t == durationType && m.purpose == forSQL:
		return duration(), true
	case isPlain:
		return plain, true
	default:
		return m.nested(t)
	}
}

func plainMapping(t reflect.Type) (mapping, bool) {
	switch t.Kind() {
	case reflect.Bool:
		return scalar(types.Boolean, reflect.Value.Bool, reflect.Value.SetBool), true
	case reflect.String:
		return scalar(types.String, reflect.Value.String, reflect.Value.SetString), true
	case reflect.Float32:
		return scalar(types.Float, reflect.Value.Float, reflect.Value.SetFloat), true
	case reflect.Float64:
		return scalar(types.Double, reflect.Value.Float, reflect.Value.SetFloat), true
	case reflect.Int8:
		return scalar(types.TinyInt, reflect.Value.Int, reflect.Value.SetInt), true
	case reflect.Int16:
		return scalar(types.SmallInt, reflect.Value.Int, reflect.Value.SetInt), true
	case reflect.Int32:
		return scalar(types.Int, reflect.Value.Int, reflect.Value.SetInt), true
	case reflect.Int, reflect.Int64:
		return scalar(types.BigInt, reflect.Value.Int, reflect.Value.SetInt), true
	case reflect.Uint8:
		return unsigned(types.SmallInt), true
	case reflect.Uint16:
		return unsigned(types.Int), true
	case reflect.Uint32:
		return unsigned(types.BigInt), true
	case reflect.Uint, reflect.Uint64:
		return wideUnsigned(), true
	default:
		return mapping{}, false
	}
}

func scalar[T batch.Scalar](sql types.Type, get func(reflect.Value) T, set func(reflect.Value, T)) mapping {
	return mapping{
		sql: sql.Required(),
		write: func(from reflect.Value, to *batch.Vector, i int) error {
			batch.Values[T](to)[i] = get(from)
			return nil
		},
		read: func(from *batch.Vector, i int, to reflect.Value) error {
			set(to, batch.Values[T](from)[i])
			return nil
		},
	}
}

// unsigned uses the next wider type, since SQL has no unsigned ones.
func unsigned(sql types.Type) mapping {
	mapped := scalar(sql, func(v reflect.Value) int64 { return int64(v.Uint()) }, nil)
	mapped.read = func(from *batch.Vector, i int, to reflect.Value) error {
		n := from.Ints[i]
		if n < 0 || to.OverflowUint(uint64(n)) {
			return fmt.Errorf("%d does not fit %s", n, gotype.Name(to.Type()))
		}
		to.SetUint(uint64(n))
		return nil
	}
	return mapped
}

func wideUnsigned() mapping {
	mapped := scalar(types.Decimal(20, 0), func(v reflect.Value) decimal.Value { return decimal.Value{Lo: v.Uint()} }, nil)
	mapped.read = func(from *batch.Vector, i int, to reflect.Value) error {
		n := from.Decimals[i]
		if n.Hi != 0 {
			return fmt.Errorf("%s does not fit %s", n.Big(), gotype.Name(to.Type()))
		}
		to.SetUint(n.Lo)
		return nil
	}
	return mapped
}

func writeText(from reflect.Value, to *batch.Vector, i int) error {
	to.Strings[i] = gotype.Sprint(from.Interface())
	return nil
}

func timeIn(v reflect.Value) *time.Time { return v.Addr().Interface().(*time.Time) }

// instant keeps microseconds: nanoseconds could not hold the zero time.Time.
func (m mapper) instant() mapping {
	sql := types.TimestampLTZ(6).Required()
	return mapping{
		sql: sql,
		write: func(from reflect.Value, to *batch.Vector, i int) error {
			var ok bool
			if to.Ints[i], ok = datetime.FromTime(sql, *timeIn(from)); !ok {
				return fmt.Errorf("%v is out of the range of %s", timeIn(from), sql)
			}
			return nil
		},
		read: func(from *batch.Vector, i int, to reflect.Value) error {
			*timeIn(to) = datetime.ToTime(sql, from.Ints[i]).In(m.zone)
			return nil
		},
	}
}

func exactTime() mapping {
	return mapping{
		sql: types.Row(types.Field{Name: "seconds", Type: types.BigInt}, types.Field{Name: "nanos", Type: types.Int}).Required(),
		write: func(from reflect.Value, to *batch.Vector, i int) error {
			to.Children[0].Ints[i], to.Children[1].Ints[i] = timeIn(from).Unix(), int64(timeIn(from).Nanosecond())
			return nil
		},
		read: func(from *batch.Vector, i int, to reflect.Value) error {
			*timeIn(to) = time.Unix(from.Children[0].Ints[i], from.Children[1].Ints[i]).UTC()
			return nil
		},
	}
}

func duration() mapping {
	return scalar(types.IntervalMillis,
		func(v reflect.Value) int64 { return time.Duration(v.Int()).Milliseconds() },
		func(v reflect.Value, millis int64) { v.SetInt(millis * int64(time.Millisecond)) })
}
