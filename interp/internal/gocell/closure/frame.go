package closure

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// frame is the start of the memory of one call. The parameters and results
// follow it, and then the local variables. A variable whose address may outlive
// the call lives elsewhere, so frames can be used again.
type frame struct {
	thread  *thread
	caller  *frame // links free frames too
	fn      *function
	closure *closure
	defers  *deferrals
	depth   int32 // roughly, the Go frames on the stack beneath this call
	// foreground is set if the cell's own statements led to the call.
	foreground bool
}

const blockOffset = unsafe.Sizeof(frame{})

func (f *frame) at(offset uintptr) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(f), offset) }

// block returns the address of the parameters and results.
func (f *frame) block() unsafe.Pointer { return f.at(blockOffset) }

// function is compiled code.
type function struct {
	machine *Machine
	id      uint32
	site    *diag.Span // of its name or signature, if it has source
	layout  *layout
	frame   rtype.Type
	body    stmt
	// wrapper is set if the function only passes a call on, so that recover
	// looks through it.
	wrapper bool
	effects effects
	origin  origin
}

var functionIDs atomic.Uint32

// closure is a function value.
type closure struct {
	gotype.Func
	fn       *function
	captured []unsafe.Pointer // the addresses of variables
}

func newClosure(fn *function, captured []unsafe.Pointer) *closure {
	cl := &closure{fn: fn, captured: captured}
	cl.Init(reflect.MakeFunc(fn.layout.signature, cl.callFromGo), cl)
	return cl
}

// word returns the content of a func variable that holds cl.
func (cl *closure) word() unsafe.Pointer { return unsafe.Pointer(cl) }

// closureOf returns the closure that a non-nil func variable holds, or nil if
// it holds a compiled function.
func closureOf(word unsafe.Pointer) *closure {
	if gotype.IsFunc(word) {
		return (*closure)(word)
	}
	return nil
}

func (cl *closure) callFromGo(in []reflect.Value) []reflect.Value {
	out := cl.fn.layout.newResults()
	cl.Call(in, out)
	return out
}

// Call is the way in for compiled code.
func (cl *closure) Call(in, out []reflect.Value) {
	th, _ := threads.Get().(*thread)
	if th == nil {
		th = cl.fn.newThread()
	}
	defer func() {
		if r := recover(); r != nil {
			panic(th.caught(r))
		}
	}()
	th.stops = 0 // it may have served another goroutine
	th.base.callValues(cl, in, out)
	threads.Put(th)
}

// thread is the state of one chain of calls on one goroutine.
type thread struct {
	site  *diag.Span // of the last operation that might panic
	stops uint32     // gotype.Stops when the goroutine was last found free to go on
	// leaving is set while deferred calls run on the way out of the goroutine.
	leaving bool
	base    frame
	free    [64]*frame // by function id; a collision only costs allocations
}

var (
	threads     sync.Pool
	threadCount atomic.Uint32
)

// maxGoFrames bounds recursion that passes through compiled code, whose frames
// may be large. maxDepth bounds the rest. Both stay well inside Go's 1 GB stack.
const (
	maxGoFrames = 200_000
	maxDepth    = 3_000_000
)

// newThread is called each time that a recursion passes through compiled code,
// as when a String method prints its receiver, so it watches for an endless one.
func (fn *function) newThread() *thread {
	if threadCount.Add(1)%1024 == 0 && runtime.Callers(maxGoFrames, make([]uintptr, 1)) > 0 {
		// Package fmt would swallow a panic.
		fn.machine.report(overflow(fn.site).explain())
		runtime.Goexit()
	}
	th := new(thread)
	th.base = frame{thread: th, fn: &noFunction}
	return th
}

var noFunction function

// poll ends the goroutine if its scope has been stopped.
func (th *thread) poll() {
	if th.stops != gotype.Stops() {
		th.checkScope()
	}
}

func (th *thread) checkScope() {
	stops := gotype.Stops()
	if gotype.CurrentScope().Err() != nil {
		runtime.Goexit()
	}
	th.stops = stops
}

// pollUnlessLeaving lets deferred calls release what they hold. Loops still poll.
func (th *thread) pollUnlessLeaving() {
	if th.stops != gotype.Stops() && !th.leaving {
		th.checkScope()
	}
}

// mark notes where a panic would come from. Library code has no sites, and
// leaves that of its caller.
func (f *frame) mark(site *diag.Span) {
	if site != nil {
		f.thread.site = site
	}
}

// enter returns a frame for a call of fn, whose parameters are still to be set.
func (f *frame) enter(fn *function, depth int32) *frame {
	th := f.thread
	th.pollUnlessLeaving()
	if depth += f.depth; depth > maxDepth {
		panic(overflow(th.site))
	}
	slot := &th.free[fn.id%uint32(len(th.free))]
	g := *slot
	if g != nil && g.fn == fn {
		*slot = g.caller
	} else {
		g = (*frame)(fn.frame.New())
		g.fn = fn
	}
	g.thread, g.caller, g.depth, g.foreground = th, f, depth, f.foreground
	return g
}

// leave frees a frame whose results have been taken.
func (f *frame) leave() {
	fn := f.fn
	slot := &f.thread.free[fn.id%uint32(len(f.thread.free))]
	fn.frame.Clear(unsafe.Pointer(f))
	f.fn = fn
	if next := *slot; next != nil && next.fn == fn {
		f.caller = next
	}
	*slot = f
}

// callDepth is the least that a call adds to a frame's depth.
const callDepth = 4

// call calls a closure without parameters.
func (f *frame) call(cl *closure) { f.callValues(cl, nil, nil) }

func (f *frame) callValues(cl *closure, in, out []reflect.Value) {
	g := f.enter(cl.fn, callDepth)
	g.closure = cl
	layout := cl.fn.layout
	for i, arg := range in {
		layout.params[i].set(g.block(), arg)
	}
	cl.fn.body(g)
	for i, result := range out {
		field := &layout.results[i]
		field.move(unsafe.Pointer(result.UnsafeAddr()), unsafe.Add(g.block(), field.offset))
	}
	g.leave()
}
