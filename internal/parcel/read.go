package parcel

import (
	"cmp"
	"math"
	"reflect"
	"sync"
	"time"

	"github.com/runnel/runnel/internal/gotype"
	"github.com/runnel/runnel/internal/packed"
)

// Reader reads a Writer's messages. It is for one goroutine.
type Reader struct {
	cells  Cells
	places *Places
	named  map[string]reflect.Type

	// These last for one message.
	in    packed.Reader[[]byte]
	err   error
	types []reflect.Type
	refs  []reference
}

// NewReader returns a reader. Cells is nil in a compiled program.
func NewReader(cells Cells) *Reader { return &Reader{cells: cells, named: map[string]reflect.Type{}} }

// Reset starts on a message, of which the values keep no part.
func (r *Reader) Reset(message []byte) {
	clear(r.refs)
	r.in, r.err, r.types, r.refs = packed.Reader[[]byte]{Data: message}, nil, r.types[:0], r.refs[:0]
}

// Err returns the first fault in the message. What was read after that is not to be used.
func (r *Reader) Err() error {
	if r.err == nil && r.in.Damaged {
		return errDamaged
	}
	return r.err
}

// Read returns the next value.
func (r *Reader) Read() any {
	if v := r.dynamic(); v.IsValid() {
		return v.Interface()
	}
	return nil
}

func (r *Reader) fail(err error) {
	if err != nil {
		r.err = cmp.Or(r.Err(), err)
		r.in.Fail()
	}
}

func (r *Reader) number() int  { return int(r.in.Uint() & math.MaxInt) }
func (r *Reader) text() string { return string(r.in.Text()) }

func (r *Reader) typeOf() reflect.Type {
	switch n := r.number(); {
	case n == 0:
		return nil
	case n <= len(r.types):
		return r.types[n-1]
	}
	name := r.text()
	if r.named[name] == nil {
		t, err := findType(name, r.cells)
		r.named[name] = t
		r.fail(err)
	}
	r.types = append(r.types, r.named[name])
	return r.named[name]
}

func (r *Reader) dynamic() reflect.Value {
	switch t := r.typeOf(); t {
	case nil:
		return reflect.Value{}
	case typeType:
		return reflect.ValueOf(r.typeOf())
	default:
		v := reflect.New(t).Elem()
		r.value(v)
		return v
	}
}

// value fills a variable that is zero.
func (r *Reader) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case r.in.Damaged:
	case kind == reflect.String:
		v.SetString(r.text())
	case v.CanInt():
		v.SetInt(r.in.Int())
	case v.CanUint():
		v.SetUint(r.in.Uint())
	case v.CanFloat():
		v.SetFloat(r.in.Float())
	case v.CanComplex():
		v.SetComplex(complex(r.in.Float(), r.in.Float()))
	case kind == reflect.Bool:
		v.SetBool(r.in.Uint() != 0)
	case kind == reflect.Struct:
		r.structure(v)
	case kind == reflect.Array:
		r.elements(v)
	case kind != reflect.Interface:
		r.reference(v)
	default:
		if held := r.dynamic(); held.IsValid() && held.Type().AssignableTo(v.Type()) {
			v.Set(held)
		} else if held.IsValid() {
			r.fail(errDamaged)
		}
	}
}

func (r *Reader) elements(v reflect.Value) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		copy(v.Bytes(), r.in.Take(v.Len()))
		return
	}
	for i := range v.Len() {
		r.value(v.Index(i))
	}
}

func (r *Reader) structure(v reflect.Value) {
	switch t := v.Type(); {
	case t == timeType:
		moment, zone := time.Unix(r.in.Int(), int64(r.in.Uint())), time.UTC
		r.value(reflect.ValueOf(&zone).Elem())
		*(*time.Time)(v.Addr().UnsafePointer()) = moment.In(zone)
	case t == spanType && r.places != nil:
		var at Place
		r.value(reflect.ValueOf(&at).Elem())
		v.Set(reflect.ValueOf(r.places.Span(at)))
	default:
		for i := range v.NumField() {
			r.value(gotype.Field(v, i))
		}
	}
}

func (r *Reader) reference(v reflect.Value) {
	switch n := r.number(); {
	case n == refNil:
	case n == refLocal && v.Type() == zoneType:
		v.Set(reflect.ValueOf(time.Local))
	case n == refUTC && v.Type() == zoneType:
		v.Set(reflect.ValueOf(time.UTC))
	case n == refCompiled && v.Kind() == reflect.Func:
		var at code
		r.value(reflect.ValueOf(&at).Elem())
		word, err := at.find()
		*wordOf(v) = word
		r.fail(err)
	case n == refNew:
		r.content(v)
	case n < refEarlier || n-refEarlier >= len(r.refs) || r.refs[n-refEarlier].t.Kind() != v.Kind():
		r.fail(errDamaged)
	case v.Kind() == reflect.Slice:
		earlier := r.refs[n-refEarlier]
		v.Set(reflect.SliceAt(v.Type().Elem(), earlier.to, earlier.length))
	default:
		*wordOf(v) = r.refs[n-refEarlier].to
	}
}

// remember comes before a value's content, which may refer to it.
func (r *Reader) remember(v reflect.Value, length int) {
	r.refs = append(r.refs, reference{*wordOf(v), length, v.Type()})
}

// count reads a number of values of some size, each of which takes at least a byte.
func (r *Reader) count(size uintptr) int {
	n := r.number()
	if size > 0 && n > len(r.in.Data) {
		r.fail(errDamaged)
		return 0
	}
	return n
}

func (r *Reader) content(v reflect.Value) {
	switch t := v.Type(); {
	case t == zoneType:
		v.Set(reflect.ValueOf(zoneFrom(r.text())))
		r.remember(v, 0)
	case t.Kind() == reflect.Pointer:
		*wordOf(v) = reflect.New(t.Elem()).UnsafePointer()
		r.remember(v, 0)
		r.value(v.Elem())
	case t.Kind() == reflect.Slice:
		n := r.count(t.Elem().Size())
		v.Set(reflect.MakeSlice(t, n, n))
		r.remember(v, n)
		r.elements(v)
	case t.Kind() == reflect.Map:
		r.entries(v)
	case t.Kind() == reflect.Func && r.cells != nil:
		r.function(v)
	default:
		r.fail(errDamaged)
	}
}

func (r *Reader) entries(v reflect.Value) {
	n := r.count(v.Type().Key().Size())
	v.Set(reflect.MakeMapWithSize(v.Type(), n))
	r.remember(v, 0)
	for range n {
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		r.value(key)
		r.value(element)
		v.SetMapIndex(key, element)
	}
}

func (r *Reader) function(v reflect.Value) {
	fn, ok := r.cells.NewFunction(r.text())
	if !ok {
		r.fail(errMissing("a function of a cell"))
		return
	}
	*wordOf(v) = fn.Word
	r.remember(v, 0)
	for _, captured := range fn.Captured {
		r.value(captured.Value)
	}
}

// zones holds one copy of each zone that has arrived, so that equal times stay equal.
var zones sync.Map

func zoneFrom(data string) *time.Location {
	zone, known := zones.Load(data)
	if !known {
		r, read := NewReader(nil), new(time.Location)
		r.Reset([]byte(data))
		r.value(reflect.ValueOf(read).Elem())
		zone, _ = zones.LoadOrStore(data, read)
	}
	return zone.(*time.Location)
}
