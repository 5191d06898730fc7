package rtype

import (
	"reflect"
	"unsafe"
)

// Slice is any slice.
type Slice struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// Interface is any interface value. Table is the dynamic type's descriptor if
// the interface has no methods, and a table of its methods otherwise.
type Interface struct{ Table, Data unsafe.Pointer }

// Any returns the value of an interface without methods.
func (i Interface) Any() any { return *(*any)(unsafe.Pointer(&i)) }

// Bare turns the value of an interface with methods into one without.
func (i Interface) Bare() Interface {
	if i.Table != nil {
		i.Table = unsafe.Pointer((*itab)(i.Table).typ)
	}
	return i
}

// Words returns the two words of v.
func Words(v any) Interface { return *(*Interface)(unsafe.Pointer(&v)) }

// IsDirect reports whether an interface holds a value of type t in its Data
// word itself, not behind it.
func IsDirect(t reflect.Type) bool {
	h := headerOf(t)
	return h.size == word && h.pointerBytes == word
}

// Type gives fast access to values of one type.
type Type struct{ h *header }

// Of returns the Type for t.
func Of(t reflect.Type) Type { return Type{headerOf(t)} }

// Descriptor returns the Table of an interface without methods that holds a t.
func (t Type) Descriptor() unsafe.Pointer { return unsafe.Pointer(t.h) }

// New allocates a zero value.
func (t Type) New() unsafe.Pointer { return allocateValue(t.h) }

// NewArray allocates n zero values.
func (t Type) NewArray(n int) unsafe.Pointer { return allocateArray(t.h, n) }

// Copy assigns *src to *dst.
func (t Type) Copy(dst, src unsafe.Pointer) { typedMove(t.h, dst, src) }

// CopySlice is the built-in copy for slices of t.
func (t Type) CopySlice(dst, src Slice) int {
	if t.h.pointerBytes != 0 {
		return typedSliceCopy(t.h, dst.Data, dst.Len, src.Data, src.Len)
	}
	n := min(dst.Len, src.Len)
	size := uintptr(n) * t.h.size
	copy(unsafe.Slice((*byte)(dst.Data), size), unsafe.Slice((*byte)(src.Data), size))
	return n
}

// Clear sets *p to zero.
func (t Type) Clear(p unsafe.Pointer) { typedClear(t.h, p) }

// Equal compares two values of a comparable type.
func (t Type) Equal(a, b unsafe.Pointer) bool { return t.h.equal(a, b) }

// Extend lengthens a slice of t by n elements, which the caller must set. It
// grows the capacity as append does.
func (t Type) Extend(s Slice, n int) Slice {
	if s.Len+n > s.Cap {
		return growSlice(s.Data, s.Len+n, s.Cap, n, t.h)
	}
	s.Len += n
	return s
}

// Lookup returns the address of a key's element in a map of type t, or of a
// zero value if the key is absent.
func (t Type) Lookup(m, key unsafe.Pointer) (unsafe.Pointer, bool) { return mapAccess(t.h, m, key) }

// Insert adds a key to a map of type t if it is absent, and returns the address
// of its element. That is valid until the map next changes.
func (t Type) Insert(m, key unsafe.Pointer) unsafe.Pointer { return mapAssign(t.h, m, key) }

// Delete removes a key from a map of type t.
func (t Type) Delete(m, key unsafe.Pointer) { mapDelete(t.h, m, key) }

// Table returns the method table of a dynamic type for the interface type t,
// or nil if it lacks a method.
func (t Type) Table(dynamic unsafe.Pointer) unsafe.Pointer {
	return findTable(t.h, (*header)(dynamic), true)
}

// The runtime keeps these functions open to other packages, and promises not to
// change their signatures.

//go:linkname allocateValue reflect.unsafe_New
func allocateValue(t *header) unsafe.Pointer

//go:linkname allocateArray reflect.unsafe_NewArray
func allocateArray(t *header, n int) unsafe.Pointer

//go:linkname typedMove reflect.typedmemmove
//go:noescape
func typedMove(t *header, dst, src unsafe.Pointer)

//go:linkname typedClear reflect.typedmemclr
//go:noescape
func typedClear(t *header, p unsafe.Pointer)

//go:linkname typedSliceCopy runtime.typedslicecopy
func typedSliceCopy(t *header, dst unsafe.Pointer, dstLen int, src unsafe.Pointer, srcLen int) int

//go:linkname growSlice runtime.growslice
func growSlice(old unsafe.Pointer, newLen, oldCap, added int, elem *header) Slice

//go:linkname mapAccess runtime.mapaccess2
func mapAccess(t *header, m, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:linkname mapAssign runtime.mapassign
func mapAssign(t *header, m, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapDelete runtime.mapdelete
func mapDelete(t *header, m, key unsafe.Pointer)

//go:linkname findTable runtime.getitab
func findTable(iface, t *header, canFail bool) unsafe.Pointer
