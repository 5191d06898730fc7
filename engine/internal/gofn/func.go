// Package gofn connects users' Go functions and types to the engine. It checks
// a function's shape when a step is built, so that a job cannot fail on it.
package gofn

import (
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/gotype"
)

// Func is a user's function whose shape has been checked.
type Func struct {
	// Step names the method that it was given to, such as "Map".
	Step string
	// Out is the type of the records, or keys, that it gives.
	Out reflect.Type
	// Open, Close and OnTimer are its hooks, or nil.
	Open, Close, OnTimer *Func

	value any
	// params and results leave out what is optional: the RuntimeContext, the
	// window, the emit function and the error.
	params, results              []reflect.Type
	contextType, window, emitter reflect.Type // nil if it does not take them
	returnsError                 bool
}

var (
	errorType   = reflect.TypeFor[error]()
	contextType = reflect.TypeFor[*task.Context]()
)

// inspect takes a function apart, or reports false if f is none.
func inspect(step string, f any) (*Func, bool) {
	t := reflect.TypeOf(f)
	if t == nil || t.Kind() != reflect.Func || t.IsVariadic() || reflect.ValueOf(f).IsNil() {
		return nil, false
	}
	parts := &Func{Step: step, value: f}
	for i := range t.NumIn() {
		switch param := t.In(i); {
		case i == 0 && param.Kind() == reflect.Pointer && contextType.ConvertibleTo(param):
			parts.contextType = param
		case i == t.NumIn()-1 && isEmitter(param):
			parts.emitter, parts.Out = param, param.In(0)
		default:
			parts.params = append(parts.params, param)
		}
	}
	for i := range t.NumOut() {
		if result := t.Out(i); i == t.NumOut()-1 && result == errorType {
			parts.returnsError = true
		} else {
			parts.results, parts.Out = append(parts.results, result), result
		}
	}
	return parts, true
}

func isEmitter(t reflect.Type) bool {
	return t.Kind() == reflect.Func && t.NumIn() == 1 && t.NumOut() == 0 && !t.IsVariadic()
}

// Param returns the type of a parameter, not counting the optional ones.
func (f *Func) Param(i int) reflect.Type { return f.params[i] }

// Types returns the types that the function's signature names.
func (f *Func) Types() []reflect.Type { return append(slices.Clip(f.params), f.Out) }

// withHooks lists the function and its hooks.
func (f *Func) withHooks() []*Func {
	return slices.DeleteFunc([]*Func{f, f.Open, f.Close, f.OnTimer}, func(f *Func) bool { return f == nil })
}

// TakesContext reports whether the function can see its subtask and the time.
func (f *Func) TakesContext() bool { return f.contextType != nil || f.OnTimer != nil }

// Writes names a variable outside the function that it or a hook may change, if
// one is known. Such a function must not run in several subtasks.
func (f *Func) Writes() (string, bool) {
	for _, part := range f.withHooks() {
		if name, ok := gotype.Writes(part.value); ok {
			return name, true
		}
	}
	return "", false
}

// NeedsKey names something that the function uses and only a keyed step has.
// Only a cell's functions can be looked into.
func (f *Func) NeedsKey() (string, bool) {
	if f.OnTimer != nil {
		return "OnTimer", true
	}
	for _, method := range []string{"ValueState", "ListState", "MapState", "SetEventTimer", "SetProcessingTimer"} {
		if f.Uses(method) {
			return method, true
		}
	}
	return "", false
}

// Uses reports whether the function is known to use a method of RuntimeContext.
func (f *Func) Uses(method string) bool {
	return slices.ContainsFunc(f.withHooks(), func(part *Func) bool { return gotype.Uses(part.value, "RuntimeContext."+method) })
}

// Describe names the type of a value for an error message.
func Describe(value any) string {
	v := reflect.ValueOf(value)
	switch {
	case !v.IsValid():
		return "nil"
	case v.Kind() == reflect.Func && v.IsNil():
		return "a nil " + gotype.Name(v.Type())
	default:
		return gotype.Name(v.Type())
	}
}
