// Package rtype makes Go types while the program runs, and works on values of
// any type through pointers.
//
// Package reflect cannot make a type that has a name, has methods or refers to
// itself. This package writes the runtime's own descriptors, so that fmt,
// encoding/json, sort and the engine see a cell's type as they would a compiled
// one. All knowledge of the runtime's insides is kept here, and Verify checks
// it against types that the compiler made.
package rtype

import (
	"encoding/binary"
	"fmt"
	"go/token"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// header starts every type descriptor. A part that depends on the kind follows
// it, and then an uncommon if flagUncommon is set.
type header struct {
	size, pointerBytes uintptr
	hash               uint32
	flags              uint8
	_, _               uint8 // alignments
	kind               uint8
	equal              func(a, b unsafe.Pointer) bool
	_                  *byte // the collector's bitmap
	text               int32
	pointerTo          int32
}

const (
	flagUncommon  = 1 << 0
	flagExtraStar = 1 << 1
	flagNamed     = 1 << 2
)

type uncommon struct {
	pkgPath         int32
	count, exported uint16
	methodsOffset   uint32
	_               uint32
}

type method struct{ name, typ, viaInterface, viaValue int32 }

type structType struct {
	header
	pkgPath *byte
	fields  []structField
}

type structField struct {
	name   *byte
	typ    *header
	offset uintptr
}

type interfaceType struct {
	header
	pkgPath *byte
	methods []interfaceMethod
}

type interfaceMethod struct{ name, typ int32 }

type pointerType struct {
	header
	elem *header
}

// itab is the first word of an interface value that has methods.
type itab struct {
	_       *header
	typ     *header
	_       uint32
	methods [1]uintptr // as many as the interface has
}

const (
	word       = unsafe.Sizeof(uintptr(0))
	headerSize = unsafe.Sizeof(header{})
)

// descriptorSize returns the size of a descriptor up to its uncommon.
func descriptorSize(kind reflect.Kind) uintptr {
	switch kind {
	case reflect.Func, reflect.Pointer, reflect.Slice:
		return headerSize + word
	case reflect.Chan:
		return headerSize + 2*word
	case reflect.Array:
		return headerSize + 3*word
	case reflect.Interface, reflect.Struct:
		return headerSize + 4*word
	case reflect.Map:
		return headerSize + 8*word
	}
	return headerSize
}

func (h *header) uncommon() *uncommon {
	return (*uncommon)(unsafe.Add(unsafe.Pointer(h), descriptorSize(reflect.Kind(h.kind))))
}

func (h *header) reflect() reflect.Type {
	return reflect.TypeOf(*(*any)(unsafe.Pointer(&Interface{Table: unsafe.Pointer(h)})))
}

func headerOf(t reflect.Type) *header { return (*header)((*Interface)(unsafe.Pointer(&t)).Data) }

// offsetOf returns the number by which a descriptor refers to p, and keeps p
// alive for good. The runtime's caches hide types from the collector.
//
//go:linkname offsetOf reflect.addReflectOff
func offsetOf(p unsafe.Pointer) int32

// name is the name of a type, field or method.
type name struct {
	text, tag string
	pkgPath   string // of a private method
	embedded  bool
}

func (n name) encode() *byte {
	encoded := binary.AppendUvarint([]byte{0}, uint64(len(n.text)))
	encoded = append(encoded, n.text...)
	if token.IsExported(n.text) {
		encoded[0] |= 1 << 0
	}
	if n.tag != "" {
		encoded[0] |= 1 << 1
		encoded = append(binary.AppendUvarint(encoded, uint64(len(n.tag))), n.tag...)
	}
	if n.pkgPath != "" {
		encoded[0] |= 1 << 2
		encoded = binary.NativeEndian.AppendUint32(encoded, uint32(name{text: n.pkgPath}.offset()))
	}
	if n.embedded {
		encoded[0] |= 1 << 3
	}
	return &encoded[0]
}

func (n name) offset() int32 { return offsetOf(unsafe.Pointer(n.encode())) }

// One compiled type with one method for each layout of descriptor.
type (
	sampleArray  [2]int
	sampleChan   chan int
	sampleFunc   func()
	sampleInt    int
	sampleMap    map[int]int
	sampleSlice  []int
	sampleStruct struct{ A *int }
)

func (sampleArray) M()  {}
func (sampleChan) M()   {}
func (sampleFunc) M()   {}
func (sampleInt) M()    {}
func (sampleMap) M()    {}
func (sampleSlice) M()  {}
func (sampleStruct) M() {}

// Verify fails if this release of Go lays types out in another way than this
// package expects. Nothing else here may be used then.
var Verify = sync.OnceValue(func() error {
	for _, sample := range []any{
		sampleArray{}, sampleChan(nil), sampleFunc(nil), sampleInt(0), sampleMap{}, sampleSlice{}, sampleStruct{}, &sampleStruct{},
	} {
		t := reflect.TypeOf(sample)
		h := headerOf(t)
		if h.size != t.Size() || reflect.Kind(h.kind) != t.Kind() || h.flags&flagUncommon == 0 ||
			h.uncommon().count != 1 || h.uncommon().exported != 1 {
			return fmt.Errorf("this program was built with %s, whose types are laid out in an unknown way", runtime.Version())
		}
	}
	return nil
})
