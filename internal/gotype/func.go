package gotype

import (
	"reflect"
	"unsafe"
)

// Func is the head of every function value that a cell makes. A pointer to a
// Func that Init has prepared is a valid Go func value.
type Func struct {
	code   uintptr        // jumps to target
	target unsafe.Pointer // a func value
	body   Body
	// receive is set, in place of body, for an Emitter.
	receive func(value unsafe.Pointer)
}

// Body is what a cell's function can do beyond an ordinary one.
type Body interface {
	// Call runs the function and stores its results in out, which holds
	// addressable values.
	Call(in, out []reflect.Value)
	// Writes names a variable outside the function that it may change, or
	// returns "".
	Writes() string
	// Uses reports whether it may call a method of the engine's, named as in
	// "RuntimeContext.ValueState".
	Uses(method string) bool
}

// forwardAddress returns the address of code that calls a Func's target.
func forwardAddress() uintptr

var forwardCode = forwardAddress()

// Init makes f a function value that behaves as target does.
func (f *Func) Init(target reflect.Value, body Body) {
	f.code, f.target, f.body = forwardCode, funcWord(target.Interface()), body
}

// IsFunc reports whether word, the content of a non-nil func variable, points
// to a Func that a cell has made.
func IsFunc(word unsafe.Pointer) bool {
	return *(*uintptr)(word) == forwardCode && (*Func)(word).receive == nil
}

func funcWord(fn any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&fn))[1] }

func bodyOf(fn any) Body {
	if v := reflect.ValueOf(fn); v.Kind() != reflect.Func || v.IsNil() || !IsFunc(funcWord(fn)) {
		return nil
	}
	return (*Func)(funcWord(fn)).body
}

// Writes names a variable outside fn that fn may change, if fn comes from a
// cell and there is one. Such a function must run with parallelism 1.
func Writes(fn any) (variable string, ok bool) {
	if body := bodyOf(fn); body != nil {
		variable = body.Writes()
	}
	return variable, variable != ""
}

// Uses reports whether fn comes from a cell and may call a method of the engine's.
func Uses(fn any, method string) bool {
	body := bodyOf(fn)
	return body != nil && body.Uses(method)
}

// Caller returns the fastest way to call fn, which must not be variadic. It
// behaves as reflect.Value.Call does, except that it is for one goroutine at a
// time and its results are valid only until its next call.
func Caller(fn any) func(in []reflect.Value) []reflect.Value {
	body := bodyOf(fn)
	if body == nil {
		return reflect.ValueOf(fn).Call
	}
	t := reflect.TypeOf(fn)
	params := make([]reflect.Type, t.NumIn())
	for i := range params {
		params[i] = t.In(i)
	}
	out := make([]reflect.Value, t.NumOut())
	for i := range out {
		out[i] = reflect.New(t.Out(i)).Elem()
	}
	return func(in []reflect.Value) []reflect.Value {
		if !fit(in, params) {
			return reflect.ValueOf(fn).Call(in)
		}
		body.Call(in, out)
		return out
	}
}

// fit reports whether args can be stored in params without a conversion that
// could fail.
func fit(args []reflect.Value, params []reflect.Type) bool {
	if len(args) != len(params) {
		return false
	}
	for i, arg := range args {
		if t := arg.Type(); t != params[i] && !t.AssignableTo(params[i]) {
			return false
		}
	}
	return true
}
