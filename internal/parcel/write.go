package parcel

import (
	"encoding/binary"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// A pointer, map, slice or function starts with one of these. From refEarlier on,
// they count through those that the message has had.
const (
	refNil = iota
	refNew
	refCompiled // a function of the binary
	refLocal    // the two zones that are known by their addresses
	refUTC
	refEarlier
)

// maxDepth keeps a very long chain of pointers from overflowing the stack.
const maxDepth = 200_000

var (
	timeType = reflect.TypeFor[time.Time]()
	zoneType = reflect.TypeFor[*time.Location]()
	spanType = reflect.TypeFor[diag.Span]()
	typeType = reflect.TypeOf(timeType)
)

// Writer writes messages for a process that has the same cells. It is for one goroutine.
type Writer struct {
	cells  Cells
	places *Places // nil if spans are copied like other values
	// detached is set if the sender goes on using the values, and would miss changes to the copies.
	detached bool
	names    map[reflect.Type]string
	verdicts map[reflect.Type]verdict

	// These last for one message.
	buf     []byte
	err     error
	types   map[reflect.Type]int
	refs    map[reference]int
	regions []region

	within Variable
	depth  int
	// standard counts the structs of the standard library around the value in hand.
	standard int
}

type reference struct {
	to     unsafe.Pointer
	length int
	t      reflect.Type
}

// NewWriter returns a writer. Cells is nil in a compiled program.
func NewWriter(cells Cells) *Writer {
	return &Writer{
		cells: cells, names: map[reflect.Type]string{}, verdicts: map[reflect.Type]verdict{},
		types: map[reflect.Type]int{}, refs: map[reference]int{},
	}
}

// Reset starts a message.
func (w *Writer) Reset() {
	w.buf, w.err, w.regions = w.buf[:0], nil, nil
	clear(w.types)
	clear(w.refs)
}

// Message returns what has been written, which is valid until Reset.
func (w *Writer) Message() ([]byte, error) { return w.buf, w.err }

// Write adds a value of any type.
func (w *Writer) Write(value any) { w.dynamic(reflect.ValueOf(value)) }

func (w *Writer) number(n int) { w.buf = binary.AppendUvarint(w.buf, uint64(n)) }
func (w *Writer) float(f float64) {
	w.buf = binary.LittleEndian.AppendUint64(w.buf, math.Float64bits(f))
}

func (w *Writer) text(s string) {
	w.number(len(s))
	w.buf = append(w.buf, s...)
}

// typeOf writes 0 for nil, or the type's number in the message, and its name if it is new.
func (w *Writer) typeOf(t reflect.Type) {
	if n, known := w.types[t]; known || t == nil {
		w.number(n)
		return
	}
	w.types[t] = len(w.types) + 1
	w.number(len(w.types))
	if w.names[t] == "" {
		w.names[t] = nameType(t, w.cells)
	}
	w.text(w.names[t])
}

// dynamic writes what an interface holds.
func (w *Writer) dynamic(v reflect.Value) {
	switch {
	case !v.IsValid():
		w.typeOf(nil)
	case v.Type() == typeType:
		w.typeOf(typeType)
		w.typeOf(v.Interface().(reflect.Type))
	default:
		w.typeOf(v.Type())
		w.value(gotype.Addressable(v))
	}
}

func (w *Writer) variable(v Variable) {
	outer, standard := w.within, w.standard
	w.within, w.standard = v, 0
	w.noteRegion(v.Value.Addr().UnsafePointer(), v.Value.Type().Size(), false)
	w.value(v.Value)
	w.within, w.standard = outer, standard
}

// value takes an addressable value.
func (w *Writer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case w.err != nil:
	case kind == reflect.String:
		w.text(v.String())
	case v.CanInt():
		w.buf = binary.AppendVarint(w.buf, v.Int())
	case v.CanUint():
		w.buf = binary.AppendUvarint(w.buf, v.Uint())
	case v.CanFloat():
		w.float(v.Float())
	case v.CanComplex():
		w.float(real(v.Complex()))
		w.float(imag(v.Complex()))
	case kind == reflect.Bool && v.Bool():
		w.number(1)
	case kind == reflect.Bool:
		w.number(0)
	case kind == reflect.Struct:
		w.structure(v)
	case kind == reflect.Array:
		w.elements(v)
	case kind == reflect.Interface:
		w.dynamic(v.Elem())
	case v.IsNil():
		w.number(refNil)
	case w.depth == maxDepth:
		w.refuse("a very long chain of pointers", "keep its values in a slice")
	default:
		w.depth++
		w.reference(v)
		w.depth--
	}
}

func (w *Writer) elements(v reflect.Value) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		w.buf = append(w.buf, v.Bytes()...)
		return
	}
	for i := range v.Len() {
		w.value(v.Index(i))
	}
}

func (w *Writer) structure(v reflect.Value) {
	switch t := v.Type(); {
	case t == timeType:
		moment := (*time.Time)(v.Addr().UnsafePointer())
		w.buf = binary.AppendVarint(w.buf, moment.Unix())
		w.number(moment.Nanosecond())
		w.value(reflect.ValueOf(new(moment.Location())).Elem())
	case t == spanType && w.places != nil:
		w.value(reflect.ValueOf(new(w.places.add(v.Interface().(diag.Span)))).Elem())
	default:
		around := w.standard
		w.admit(t)
		for i := range v.NumField() {
			w.value(gotype.Field(v, i))
		}
		w.standard = around
	}
}

// wordOf returns the first word of an addressable value.
func wordOf(v reflect.Value) *unsafe.Pointer { return (*unsafe.Pointer)(v.Addr().UnsafePointer()) }

func (w *Writer) reference(v reflect.Value) {
	ref := reference{to: *wordOf(v), t: v.Type()}
	if v.Kind() == reflect.Slice {
		ref.length = v.Len()
	}
	if n, known := w.refs[ref]; known {
		w.number(refEarlier + n)
		return
	}
	switch {
	case v.Kind() == reflect.Chan:
		w.refuse("a channel", "read and write with sources and sinks that the cluster can reach, such as files")
	case v.Kind() == reflect.UnsafePointer:
		w.refuse("a pointer of unknown type", "make it in the function, or in its Open hook; wrap a method of an interface in a function literal")
	case v.Kind() == reflect.Func:
		w.function(ref)
	case ref.t == zoneType && ref.to == unsafe.Pointer(time.Local):
		w.number(refLocal)
	case ref.t == zoneType && ref.to == unsafe.Pointer(time.UTC):
		w.number(refUTC)
	default:
		w.refs[ref] = len(w.refs)
		w.number(refNew)
		w.content(v)
	}
}

func (w *Writer) content(v reflect.Value) {
	switch {
	case v.Type() == zoneType:
		w.text(string(zoneData(v.Interface().(*time.Location))))
	case v.Kind() == reflect.Pointer:
		w.noteRegion(v.UnsafePointer(), v.Type().Elem().Size(), true)
		w.value(v.Elem())
	case v.Kind() == reflect.Slice:
		w.noteRegion(v.UnsafePointer(), uintptr(v.Len())*v.Type().Elem().Size(), false)
		w.number(v.Len())
		w.elements(v)
	default:
		w.number(v.Len())
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		for entry := v.MapRange(); entry.Next(); {
			key.SetIterKey(entry)
			element.SetIterValue(entry)
			w.value(key)
			w.value(element)
		}
	}
}

func (w *Writer) function(ref reference) {
	var fn Function
	fromCell := false
	if w.cells != nil {
		fn, fromCell = w.cells.Function(ref.to)
	}
	switch {
	case !fromCell && captures(ref.to):
		w.refuseClosure(ref.to)
	case !fromCell:
		w.number(refCompiled)
		w.value(reflect.ValueOf(new(codeOf(ref.to))).Elem())
	case fn.Changes != "" && w.detached:
		w.err = diag.Errorf(fn.Site, diag.Unsupported, "this function may change the variable %s, and on a cluster it would change only a copy", fn.Changes).
			Hintf("count with an accumulator, remember with keyed state, and write results to a sink")
	default:
		w.refs[ref] = len(w.refs)
		w.number(refNew)
		w.text(fn.ID)
		for _, v := range fn.Captured {
			w.variable(v)
		}
	}
}

// zoneData holds all of a zone's rules, as the other machine may have none.
func zoneData(zone *time.Location) []byte {
	_ = zone.String() // loads the local zone
	w := NewWriter(nil)
	w.value(reflect.ValueOf(zone).Elem())
	return w.buf
}
