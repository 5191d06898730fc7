package rtype

import (
	"cmp"
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// Draft is a type under construction. Other types may be built from it at once,
// which is how types come to refer to themselves, but no value of it may exist
// until SetUnderlying and SetMethods have been called.
type Draft struct{ value, pointer *header }

// Spec describes the type that a Draft will be.
type Spec struct {
	Text    string // as reflect's String returns it
	PkgPath string
	Named   bool
	// Shape has the kind and memory layout of the type, but may point to
	// anything. A function has the right numbers of parameters and results.
	Shape   reflect.Type
	Methods int // of the pointer to the type
}

// Method is a method of a Draft or of an interface.
type Method struct {
	Name    string
	PkgPath string       // empty if the name is exported
	Type    reflect.Type // without the receiver
	// ByPointer takes a pointer to the receiver first, and ByValue the receiver
	// itself. ByValue is nil if only the pointer has the method.
	ByPointer, ByValue *Entry
}

var drafts atomic.Uint32

// NewDraft starts a type.
func NewDraft(spec Spec) *Draft {
	d := &Draft{value: allocate(spec)}
	if spec.Methods > 0 {
		d.pointer = allocate(Spec{Text: "*" + spec.Text, PkgPath: spec.PkgPath, Shape: reflect.TypeFor[*byte](), Methods: spec.Methods})
		(*pointerType)(unsafe.Pointer(d.pointer)).elem = d.value
		d.value.pointerTo = offsetOf(unsafe.Pointer(d.pointer))
	}
	return d
}

// allocate returns a descriptor in memory that the collector does not scan, so
// all that it points to must be kept alive by other means.
func allocate(spec Spec) *header {
	methodsOffset := unsafe.Sizeof(uncommon{})
	if spec.Shape.Kind() == reflect.Func {
		methodsOffset += uintptr(spec.Shape.NumIn()+spec.Shape.NumOut()) * word
	}
	size := descriptorSize(spec.Shape.Kind()) + methodsOffset + uintptr(spec.Methods+1)*unsafe.Sizeof(method{})
	h := (*header)(unsafe.Pointer(&make([]uintptr, size/word)[0]))
	h.text = name{text: spec.Text}.offset()
	offsetOf(unsafe.Pointer(h))
	h.hash = drafts.Add(1) * 0x9e3779b1
	h.flags = flagUncommon
	if spec.Named {
		h.flags |= flagNamed
	}
	h.kind = uint8(spec.Shape.Kind())
	*h.uncommon() = uncommon{pkgPath: name{text: spec.PkgPath}.offset(), methodsOffset: uint32(methodsOffset)}
	h.copyLayout(spec.Shape)
	return h
}

// copyLayout gives h all of t but its identity and methods.
func (h *header) copyLayout(t reflect.Type) {
	own, size := *h, descriptorSize(t.Kind())
	offsetOf(unsafe.Pointer(headerOf(t)))
	copy(unsafe.Slice((*byte)(unsafe.Pointer(h)), size), unsafe.Slice((*byte)(unsafe.Pointer(headerOf(t))), size))
	h.hash, h.text, h.pointerTo = own.hash, own.text, own.pointerTo
	h.flags = h.flags&^(flagNamed|flagExtraStar) | own.flags&(flagNamed|flagUncommon)
	if t.Kind() == reflect.Func {
		params := slices.AppendSeq(slices.Collect(t.Ins()), t.Outs())
		slots := unsafe.Slice((**header)(unsafe.Add(unsafe.Pointer(h.uncommon()), unsafe.Sizeof(uncommon{}))), len(params))
		for i, param := range params {
			slots[i] = headerOf(param)
		}
	}
}

// Type returns the type that the draft is.
func (d *Draft) Type() reflect.Type { return d.value.reflect() }

// SetUnderlying replaces the draft's shape with a type of the same layout.
func (d *Draft) SetUnderlying(t reflect.Type) { d.value.copyLayout(t) }

// SetMethods gives the draft as many methods as its Spec said.
func (d *Draft) SetMethods(methods []Method) {
	direct := IsDirect(d.Type())
	for _, m := range sorted(methods) {
		d.pointer.addMethod(m, m.ByPointer, m.ByPointer)
		switch {
		case m.ByValue == nil:
		case direct:
			d.value.addMethod(m, m.ByValue, m.ByValue)
		default:
			d.value.addMethod(m, m.ByPointer, m.ByValue)
		}
	}
}

func (h *header) addMethod(m Method, viaInterface, viaValue *Entry) {
	u := h.uncommon()
	slot := unsafe.Add(unsafe.Pointer(u), uintptr(u.methodsOffset)+uintptr(u.count)*unsafe.Sizeof(method{}))
	*(*method)(slot) = method{
		name:         name{text: m.Name, pkgPath: m.PkgPath}.offset(),
		typ:          offsetOf(unsafe.Pointer(headerOf(m.Type))),
		viaInterface: offsetOf(viaInterface.code()),
		viaValue:     offsetOf(viaValue.code()),
	}
	u.count++
	if token.IsExported(m.Name) {
		u.exported++
	}
}

// sorted returns methods in the order that the runtime's searches rely on.
func sorted(methods []Method) []Method {
	return slices.SortedFunc(slices.Values(methods), func(a, b Method) int {
		private := cmp.Compare(min(len(a.PkgPath), 1), min(len(b.PkgPath), 1))
		return cmp.Or(private, cmp.Compare(a.Name, b.Name), cmp.Compare(a.PkgPath, b.PkgPath))
	})
}

// InterfaceOf returns a new interface type with at least one method.
func InterfaceOf(methods []Method) reflect.Type {
	var (
		table []interfaceMethod
		texts []string
	)
	for _, m := range sorted(methods) {
		table = append(table, interfaceMethod{
			name: name{text: m.Name, pkgPath: m.PkgPath}.offset(),
			typ:  offsetOf(unsafe.Pointer(headerOf(m.Type))),
		})
		texts = append(texts, m.Name+strings.TrimPrefix(m.Type.String(), "func"))
	}
	offsetOf(unsafe.Pointer(&table[0]))
	h := allocate(Spec{Text: "interface { " + strings.Join(texts, "; ") + " }", Shape: reflect.TypeFor[error]()})
	(*interfaceType)(unsafe.Pointer(h)).methods = table
	return h.reflect()
}

// StructOf is reflect.StructOf for fields that may be embedded. It promotes no
// methods. With an embedded field, each call returns a new type.
func StructOf(fields []reflect.StructField) reflect.Type {
	plain := slices.Clone(fields)
	var texts []string
	for i, field := range fields {
		plain[i].Anonymous = false
		text := field.Type.String()
		if !field.Anonymous {
			text = field.Name + " " + text
		}
		if field.Tag != "" {
			text += fmt.Sprintf(" %q", field.Tag)
		}
		texts = append(texts, text)
	}
	t := reflect.StructOf(plain)
	if !slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Anonymous }) {
		return t
	}
	made := (*structType)(unsafe.Pointer(allocate(Spec{Text: "struct { " + strings.Join(texts, "; ") + " }", Shape: t})))
	table := slices.Clone(made.fields)
	for i, field := range fields {
		table[i].name = name{text: field.Name, tag: string(field.Tag), embedded: field.Anonymous}.encode()
	}
	offsetOf(unsafe.Pointer(&table[0]))
	made.fields = table
	return made.reflect()
}
