package rtype

import (
	"errors"
	"sync/atomic"
	"unsafe"
)

// A method table holds bare addresses of code, with no room for a closure. So
// the program carries a row of small routines, each of which calls the func
// value in its own slot of targets.
const entryCount = 16384

var (
	targets     [entryCount]unsafe.Pointer
	entriesUsed atomic.Int64
)

// firstEntry returns the address of the first routine.
func firstEntry() unsafe.Pointer

var entries = firstEntry()

// errNoEntries means that the process has made as many methods as it can.
var errNoEntries = errors.New("too many methods have been declared since runnel started")

// Entry is the code of one method.
type Entry struct{ index int64 }

// NewEntry reserves an entry for good.
func NewEntry() (*Entry, error) {
	index := entriesUsed.Add(1) - 1
	if index >= entryCount {
		return nil, errNoEntries
	}
	return &Entry{index}, nil
}

// Set makes the entry call fn, the content of a func variable.
func (e *Entry) Set(fn unsafe.Pointer) { atomic.StorePointer(&targets[e.index], fn) }

//go:nocheckptr
func (e *Entry) code() unsafe.Pointer { return unsafe.Add(entries, e.index*entrySize) }

// MethodOf returns, as the content of a func variable, the i'th method in the
// table of a non-nil interface value. It takes the value's Data first.
//
//go:nocheckptr
func MethodOf(table unsafe.Pointer, i int) unsafe.Pointer {
	slot := unsafe.Add(unsafe.Pointer(&(*itab)(table).methods), uintptr(i)*word)
	if index := (*(*uintptr)(slot) - uintptr(entries)) / entrySize; index < entryCount {
		return atomic.LoadPointer(&targets[index])
	}
	return slot
}
