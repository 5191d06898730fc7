// Package gofn connects users' Go functions and types to the engine. It checks
// a function's shape when a step is built, so that a job cannot fail on it.
package gofn

import (
	"fmt"
	"reflect"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Func is a user's function whose shape has been checked.
type Func struct {
	// Step names the method that it was given to, such as "Map".
	Step string
	// Out is the type of the records, or keys, that it gives.
	Out reflect.Type

	value any
	// params and results leave out the optional RuntimeContext and error.
	params, results []reflect.Type
	taskType        reflect.Type // nil if it takes no RuntimeContext
	returnsError    bool
}

var (
	errorType = reflect.TypeFor[error]()
	taskType  = reflect.TypeFor[*Task]()
)

// inspect takes a function apart, or reports false if f is none.
func inspect(step string, f any) (*Func, bool) {
	t := reflect.TypeOf(f)
	if t == nil || t.Kind() != reflect.Func || t.IsVariadic() || reflect.ValueOf(f).IsNil() {
		return nil, false
	}
	parts := &Func{Step: step, value: f}
	for i := range t.NumIn() {
		if param := t.In(i); i == 0 && param.Kind() == reflect.Pointer && taskType.ConvertibleTo(param) {
			parts.taskType = param
		} else {
			parts.params = append(parts.params, param)
		}
	}
	for i := range t.NumOut() {
		if result := t.Out(i); i == t.NumOut()-1 && result == errorType {
			parts.returnsError = true
		} else {
			parts.results = append(parts.results, result)
		}
	}
	return parts, true
}

// Map checks for func(T) U.
func Map(step string, f any, in reflect.Type) (*Func, error) {
	checked, ok := inspect(step, f)
	if !ok || !checked.has(1, 1) || !in.AssignableTo(checked.params[0]) {
		return nil, wrongShape(step, f, in, "func(%[1]s) U")
	}
	checked.Out = checked.results[0]
	return checked, nil
}

// Filter checks for func(T) bool.
func Filter(step string, f any, in reflect.Type) (*Func, error) {
	checked, ok := inspect(step, f)
	if !ok || !checked.has(1, 1) || !in.AssignableTo(checked.params[0]) || checked.results[0].Kind() != reflect.Bool {
		return nil, wrongShape(step, f, in, "func(%[1]s) bool")
	}
	checked.Out = in
	return checked, nil
}

// FlatMap checks for func(in T, emit func(U)).
func FlatMap(step string, f any, in reflect.Type) (*Func, error) {
	checked, ok := inspect(step, f)
	if !ok || !checked.has(2, 0) || !in.AssignableTo(checked.params[0]) || !isEmitter(checked.params[1]) {
		return nil, wrongShape(step, f, in, "func(in %[1]s, emit func(U))")
	}
	checked.Out = checked.params[1].In(0)
	return checked, nil
}

// Reduce checks for func(T, T) T.
func Reduce(step string, f any, in reflect.Type) (*Func, error) {
	checked, ok := inspect(step, f)
	if !ok || !checked.has(2, 1) || checked.params[0] != in || checked.params[1] != in || checked.results[0] != in {
		return nil, wrongShape(step, f, in, "func(a, b %[1]s) %[1]s")
	}
	checked.Out = in
	return checked, nil
}

func (f *Func) has(params, results int) bool {
	return len(f.params) == params && len(f.results) == results
}

func isEmitter(t reflect.Type) bool {
	return t.Kind() == reflect.Func && t.NumIn() == 1 && t.NumOut() == 0 && !t.IsVariadic()
}

func wrongShape(step string, f any, in reflect.Type, shape string) error {
	want := fmt.Sprintf(shape, gotype.Name(in))
	err := diag.Errorf(diag.Span{}, diag.Type, "%s needs a %s, but got %s", step, want, Describe(f))
	given, isFunc := inspect(step, f)
	switch {
	case !isFunc:
		return err.Hintf("pass a function")
	case len(given.params) > 0 && !in.AssignableTo(given.params[0]):
		return err.Hintf("the records here are %s, not %s", gotype.Name(in), gotype.Name(given.params[0]))
	case step != "FlatMap" && given.has(2, 0) && isEmitter(given.params[1]):
		return err.Hintf("a function that emits records goes to FlatMap")
	case step == "FlatMap" && given.has(1, 1):
		return err.Hintf("call emit for each record instead of returning it, or use Map")
	default:
		return err.Hintf("it may also take a *stream.RuntimeContext first, and return an error last")
	}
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

// Writes names a variable outside the function that it may change, if one is
// known. Such a function must not run in several subtasks.
func (f *Func) Writes() (string, bool) { return gotype.Writes(f.value) }
