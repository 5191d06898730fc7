package parcel

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// code is a compiled function's place in the binary. In one that was built for
// another system, only the name is the same.
type code struct {
	name   string
	offset int64
}

//go:linkname findObject runtime.findObject
func findObject(p, refBase, refOff uintptr) (base uintptr, span unsafe.Pointer, index uintptr)

// arrived holds the func values that find has made, by their entries.
var arrived sync.Map

// captures reports whether a compiled func value holds more than its code. The
// compiler puts those that do not into the binary, and the others on the heap.
func captures(word unsafe.Pointer) bool {
	if own, ok := arrived.Load(*(*uintptr)(word)); ok && own == word {
		return false
	}
	base, _, _ := findObject(uintptr(word), 0, 0)
	return base != 0
}

// anchor is an address in the code, which moves with it from one process to the next.
func anchor() uintptr { return reflect.ValueOf(runtime.Gosched).Pointer() }

// functionAt returns the function that starts at entry, and not one that is inlined
// there. The runtime describes such a one anew each time it is asked.
func functionAt(entry uintptr) *runtime.Func {
	for pc := entry; ; pc++ {
		if first, again := runtime.FuncForPC(pc), runtime.FuncForPC(pc); first == again || first.Entry() != entry {
			return first
		}
	}
}

func codeAt(entry uintptr) code {
	fn := functionAt(entry)
	if fn == nil || fn.Entry() != entry {
		return code{}
	}
	return code{fn.Name(), int64(entry) - int64(anchor())}
}

func codeOf(word unsafe.Pointer) code { return codeAt(*(*uintptr)(word)) }

// find returns the content of a func variable that holds the function.
func (c code) find() (unsafe.Pointer, error) {
	entry := uintptr(int64(anchor()) + c.offset)
	if codeAt(entry) != c {
		entries := entriesByName()[c.name]
		if len(entries) != 1 {
			return nil, errMissing("the function " + c.name)
		}
		entry = entries[0]
	}
	word, _ := arrived.LoadOrStore(entry, unsafe.Pointer(&entry))
	return word.(unsafe.Pointer), nil
}

var entriesByName = sync.OnceValue(func() map[string][]uintptr {
	end := anchor()
	for step := uintptr(1 << 30); step > 0; step /= 2 {
		if runtime.FuncForPC(end+step) != nil {
			end += step
		}
	}
	entries := map[string][]uintptr{}
	for fn := runtime.FuncForPC(end); fn != nil; fn = runtime.FuncForPC(fn.Entry() - 1) {
		name := codeAt(fn.Entry()).name
		entries[name] = append(entries[name], fn.Entry())
	}
	return entries
})
