package closure

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Panic is a panic on its way out of cell code, with its place.
type Panic struct {
	site  *diag.Span
	value any
	// A fatal panic holds an error, and recover cannot stop it. An abrupt one
	// skips deferred calls too.
	fatal, abrupt bool
}

// ErrExit is the error of a cell that called os.Exit(0).
var ErrExit = errors.New("the cell called os.Exit")

// PanicSpan returns where the panic began, if that is known.
func (p *Panic) PanicSpan() diag.Span {
	if p.site == nil {
		return diag.Span{}
	}
	return *p.site
}

// PanicValue returns what was passed to panic.
func (p *Panic) PanicValue() any { return p.value }

func (p *Panic) Error() string { return fmt.Sprint(p.value) }

func (p *Panic) explain() error {
	if p.fatal {
		return diag.At(p.PanicSpan(), diag.Panic, p.value.(error))
	}
	if err, ok := p.value.(error); ok {
		return diag.Errorf(p.PanicSpan(), diag.Panic, "panic: %w", err)
	}
	return diag.Errorf(p.PanicSpan(), diag.Panic, "panic: %v", p.value)
}

// caught gives a recovered value its place.
func (th *thread) caught(r any) *Panic {
	p, ok := r.(*Panic)
	if !ok {
		p = &Panic{value: r}
	}
	if p.site == nil {
		p = &Panic{site: th.site, value: p.value, fatal: p.fatal, abrupt: p.abrupt}
	}
	return p
}

// crash returns the panic for something that would kill a compiled program.
func crash(site *diag.Span, hint, format string, args ...any) *Panic {
	err := diag.Errorf(diag.Span{}, diag.Panic, format, args...)
	err.Hint = hint
	return &Panic{site: site, value: err, fatal: true, abrupt: true}
}

func overflow(site *diag.Span) *Panic {
	return crash(site, "see that the recursion has a case that ends it", "stack overflow: calls are nested too deeply")
}

// runtimeError is a runtime.Error that no real operation can be made to raise.
type runtimeError string

func (runtimeError) RuntimeError()   {}
func (e runtimeError) Error() string { return string(e) }

// The following raise the runtime's own errors, by making the mistake for real.

var nowhere *int

func (f *frame) panicNil(site *diag.Span) {
	f.mark(site)
	*nowhere = 0
}

func (f *frame) panicIndex(site *diag.Span, i int64, length int) {
	f.mark(site)
	_ = make([]struct{}, length)[i]
}

// deferrals is the state of a call that has deferred others.
type deferrals struct {
	calls []*closure
	panic *Panic // not yet recovered
}

// deferring returns a body that runs the deferred calls of another.
func deferring(body stmt) stmt {
	return func(f *frame) flow {
		f.defers = new(deferrals)
		finished := false
		defer func() {
			if !finished { // only runtime.Goexit gets past attempt
				f.thread.leaving, f.defers.panic = true, nil
				f.runDeferred()
			}
		}()
		f.attempt(body)
		f.runDeferred()
		finished = true
		if f.defers.panic != nil {
			panic(f.defers.panic)
		}
		return next
	}
}

// attempt runs code and keeps its panic. Unwinding one call at a time keeps a
// panic in a deep recursion from taking quadratic time.
func (f *frame) attempt(code stmt) {
	defer func() {
		if r := recover(); r != nil && (f.defers.panic == nil || !f.defers.panic.fatal) {
			f.defers.panic = f.thread.caught(r)
		}
	}()
	code(f)
}

func (f *frame) runDeferred() {
	d := f.defers
	for len(d.calls) > 0 && (d.panic == nil || !d.panic.abrupt) {
		f.attempt(callLastDeferred)
	}
}

func callLastDeferred(f *frame) flow {
	last := len(f.defers.calls) - 1
	call := f.defers.calls[last]
	f.defers.calls = f.defers.calls[:last]
	f.call(call)
	return next
}

// recovered is the built-in recover. A frame has a panic only while it runs its
// deferred calls, so any function that it calls then is one of those.
func (f *frame) recovered() any {
	caller := f.caller
	for caller.fn.wrapper {
		caller = caller.caller
	}
	if f.fn.wrapper || caller.defers == nil || caller.defers.panic == nil || caller.defers.panic.fatal {
		return nil
	}
	value := caller.defers.panic.value
	caller.defers.panic = nil
	return value
}

// detached runs a goroutine's code. Its panic fails the cell, not the process.
func (m *Machine) detached(run func()) {
	defer func() {
		if r := recover(); r != nil {
			m.report(new(thread).caught(r).explain())
		}
	}()
	run()
}

// report fails the cell that led to the calling goroutine, or prints err if
// that cell has ended.
func (m *Machine) report(err error) {
	if !gotype.CurrentScope().Stop(err) && !errors.Is(err, ErrExit) {
		fmt.Fprintf(m.console.stderr, "a goroutine ended: %v\n", err)
	}
}

// raise is the built-in panic.
func raise(value any) {
	if value == nil {
		value = new(runtime.PanicNilError)
	}
	panic(value)
}

// Catch calls run, and returns a panic in it as an error.
func Catch(run func() error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Panic:
			err = r.explain()
		default:
			err = diag.Errorf(diag.Span{}, diag.Internal, "internal error: %v", r).Hintf("this is a bug in runnel")
		}
	}()
	return run()
}
