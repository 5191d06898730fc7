package gofn

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Shape is the signature that a step wants of a function.
type Shape struct {
	// Params are the types of the arguments. A nil one may be any type.
	Params []reflect.Type
	Gives  Gives
	// Out is the type that the function must give, or nil for any.
	Out reflect.Type
	// Windowed lets it take a Window before the arguments.
	Windowed bool
	// Hooked lets it come with Open and Close, and Timed with OnTimer too.
	Hooked, Timed bool
}

// Gives says how a function hands its results over.
type Gives uint8

// The ways.
const (
	Nothing Gives = iota
	Returned
	Emitted
	Either
)

// hooks, Window and Timer mirror the structs of package stream, which convert
// to and from them.
type (
	hooks struct{ Open, Call, OnTimer, Close any }
	// Window describes a window that fires.
	Window struct {
		Key         any
		Start, End  time.Time
		Early, Late bool
	}
	// Timer describes a timer that fires.
	Timer struct {
		Key            any
		Time           time.Time
		ProcessingTime bool
		InputEnded     bool
	}
)

var (
	hooksType  = reflect.TypeFor[hooks]()
	windowType = reflect.TypeFor[Window]()
	timerType  = reflect.TypeFor[Timer]()
	boolType   = reflect.TypeFor[bool]()
)

// Returning is the shape func(params) U.
func Returning(params ...reflect.Type) Shape {
	return Shape{Params: params, Gives: Returned, Hooked: true}
}

// Testing is the shape func(params) bool.
func Testing(params ...reflect.Type) Shape {
	return Shape{Params: params, Gives: Returned, Out: boolType, Hooked: true}
}

// Emitting is the shape func(params, emit func(U)).
func Emitting(params ...reflect.Type) Shape {
	return Shape{Params: params, Gives: Emitted, Hooked: true}
}

// Producing is the shape of a function that may return a record or emit any number.
func Producing(params ...reflect.Type) Shape {
	return Shape{Params: params, Gives: Either, Hooked: true}
}

// Check returns f, which may come with hooks, if it has the shape.
func (s Shape) Check(step string, f any) (*Func, error) {
	v := reflect.Indirect(reflect.ValueOf(f))
	if !v.IsValid() || v.Kind() != reflect.Struct || !v.CanConvert(hooksType) {
		return s.checkPlain(step, f)
	}
	given := v.Convert(hooksType).Interface().(hooks)
	switch {
	case !s.Hooked:
		return nil, diag.Errorf(diag.Span{}, diag.Type, "%s takes no stream.Function here", step).Hintf("pass the plain function")
	case given.OnTimer != nil && !s.Timed:
		return nil, diag.Errorf(diag.Span{}, diag.Type, "%s has no timers, so it would never call OnTimer", step).Hintf("use Process on a keyed stream")
	}
	checked, err := s.checkPlain(step, given.Call)
	if err == nil && given.Open != nil {
		checked.Open, err = Shape{}.checkPlain("Open", given.Open)
	}
	if err == nil && given.Close != nil {
		checked.Close, err = Shape{}.checkPlain("Close", given.Close)
	}
	if err == nil && given.OnTimer != nil {
		checked.OnTimer, err = checkOnTimer(given.OnTimer, checked.Out)
	}
	return checked, err
}

func checkOnTimer(f any, out reflect.Type) (*Func, error) {
	checked, ok := inspect("OnTimer", f)
	if !ok || len(checked.params) != 1 || !mirrors(checked.params[0], timerType) || len(checked.results) > 0 || checked.emitter != nil && checked.Out != out {
		return nil, diag.Errorf(diag.Span{}, diag.Type, "OnTimer needs a func(t stream.Timer, emit func(%s)), but got %s", gotype.Name(out), Describe(f)).
			Hintf(optionalParts)
	}
	return checked, nil
}

func mirrors(public, internal reflect.Type) bool {
	return public.Kind() == reflect.Struct && public.ConvertibleTo(internal)
}

func (s Shape) checkPlain(step string, f any) (*Func, error) {
	checked, ok := inspect(step, f)
	if ok && s.Windowed && len(checked.params) > len(s.Params) && mirrors(checked.params[0], windowType) {
		checked.window, checked.params = checked.params[0], checked.params[1:]
	}
	if ok && len(checked.params) == len(s.Params) && s.misfit(checked) < 0 && s.givesRightly(checked) {
		return checked, nil
	}
	return nil, diag.Errorf(diag.Span{}, diag.Type, "%s needs a %s, but got %s", step, s, Describe(f)).Hintf("%s", s.mend(checked))
}

// misfit returns the first parameter that cannot take its argument, or -1.
func (s Shape) misfit(f *Func) int {
	for i, want := range s.Params[:min(len(s.Params), len(f.params))] {
		if want != nil && !want.AssignableTo(f.params[i]) {
			return i
		}
	}
	return -1
}

func (s Shape) givesRightly(f *Func) bool {
	returns, emits := len(f.results) == 1 && f.emitter == nil, len(f.results) == 0 && f.emitter != nil
	switch {
	case s.Out != nil && f.Out != s.Out:
		return false
	case s.Gives == Nothing:
		return f.Out == nil
	default:
		return returns && s.Gives != Emitted || emits && s.Gives != Returned
	}
}

const optionalParts = "it may also take a *stream.RuntimeContext first, and return an error last"

func (s Shape) mend(given *Func) string {
	if given == nil {
		return "pass a function"
	}
	switch at := s.misfit(given); {
	case at >= 0 && len(given.params) <= len(s.Params):
		return fmt.Sprintf("the records here are %s, not %s", gotype.Name(s.Params[at]), gotype.Name(given.params[at]))
	case s.Gives == Returned && given.emitter != nil:
		return "a function that emits records goes to FlatMap"
	case s.Gives == Emitted && len(given.results) > 0:
		return "call emit for each record instead of returning it, or use Map"
	case s.Windowed:
		return "it may also take a *stream.RuntimeContext and a stream.Window first, and return an error last"
	default:
		return optionalParts
	}
}

func (s Shape) String() string {
	nameOf := func(t reflect.Type, otherwise string) string {
		if t == nil {
			return otherwise
		}
		return gotype.Name(t)
	}
	params, out := make([]string, len(s.Params)), nameOf(s.Out, "U")
	for i, t := range s.Params {
		params[i] = nameOf(t, "A")
	}
	plain := "func(" + strings.Join(params, ", ") + ")"
	emitting := "func(" + strings.Join(append(params, "func("+out+")"), ", ") + ")"
	switch s.Gives {
	case Nothing:
		return plain
	case Returned:
		return plain + " " + out
	case Emitted:
		return emitting
	default:
		return plain + " " + out + " or " + emitting
	}
}
