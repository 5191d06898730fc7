package gotype

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Scope is a goroutine with all that it starts, directly or not. Once a scope
// is stopped, cell code that runs in it leaves by runtime.Goexit at its next
// call, turn of a loop, sleep or channel operation.
//
// A goroutine inherits nothing but its profiler labels, so a scope is known by
// the address of those.
type Scope struct {
	stopped context.Context
	stop    context.CancelCauseFunc
	left    atomic.Bool
}

var (
	scopes sync.Map // by the address of the labels
	stops  atomic.Uint32
)

//go:linkname currentLabels runtime/pprof.runtime_getProfLabel
func currentLabels() unsafe.Pointer

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(labels unsafe.Pointer)

// Interruptible calls run in a new scope, which stops if ctx is cancelled before
// run ends. Goroutines that outlive run are left alone after that.
//
// As run may then end by runtime.Goexit, give it a goroutine of its own.
func Interruptible(ctx context.Context, run func()) {
	s := new(Scope)
	s.stopped, s.stop = context.WithCancelCause(context.Background())
	defer setLabels(currentLabels())
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("runnel", "user code")))
	key := uintptr(currentLabels())
	scopes.Store(key, s)
	runtime.AddCleanup((*byte)(currentLabels()), func(s *Scope) { scopes.CompareAndDelete(key, s) }, s)

	detach := context.AfterFunc(ctx, func() { s.Stop(ctx.Err()) })
	defer func() {
		detach()
		if ctx.Err() != nil {
			s.Stop(ctx.Err())
		}
		s.left.Store(true)
	}()
	run()
}

// Carry returns a function that calls run in the scope of Carry's caller, for a
// goroutine that a timer starts.
func Carry(run func()) func() {
	labels := currentLabels()
	return func() {
		defer setLabels(currentLabels())
		setLabels(labels)
		run()
	}
}

// CurrentScope returns the scope of the calling goroutine, or nil.
func CurrentScope() *Scope {
	s, _ := scopes.Load(uintptr(currentLabels()))
	scope, _ := s.(*Scope)
	return scope
}

// Stops counts the scopes that have been stopped. While it stays the same, a
// goroutine need not look at its own.
func Stops() uint32 { return stops.Load() }

// Stop stops the scope for a reason, and reports whether it did. It is too late
// once the function that the scope was made for has ended.
func (s *Scope) Stop(reason error) bool {
	if s == nil || s.left.Load() {
		return false
	}
	s.Kill(reason)
	return true
}

// Kill stops the scope even if only goroutines that outlived its function remain.
func (s *Scope) Kill(reason error) {
	s.stop(reason)
	stops.Add(1)
}

// Done returns a channel that is closed when the scope stops. A nil scope never does.
func (s *Scope) Done() <-chan struct{} {
	if s == nil {
		return nil
	}
	return s.stopped.Done()
}

// Err returns the reason for which the scope was stopped, or nil.
func (s *Scope) Err() error {
	if s == nil {
		return nil
	}
	return context.Cause(s.stopped)
}
