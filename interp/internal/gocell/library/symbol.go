package library

import (
	"go/types"
	"iter"
	"reflect"
	"slices"
)

// symbol is a function, a pointer to a variable, a nil pointer to a type, or a constant.
type symbol struct {
	name  string
	value any
}

func symbolsOf(importPath string) map[string]any {
	symbols := map[string]any{}
	for _, s := range slices.Concat(standardSymbols(importPath), engineSymbols(importPath)) {
		symbols[s.name] = s.value
	}
	if importPath == "iter" {
		symbols["pull"] = func(seq func(func(any) bool)) (func() (any, bool), func()) { return iter.Pull(seq) }
	}
	return symbols
}

// Symbol returns a package's function, or a pointer to its variable.
func Symbol(obj types.Object) (reflect.Value, bool) {
	u := unitOf(obj)
	if u == nil {
		return reflect.Value{}, false
	}
	value, ok := u.symbols[obj.Name()]
	return reflect.ValueOf(value), ok
}

// reached holds the named types that symbols lead to, by import path and name.
// It is the only way to the private and internal ones.
var reached = map[[2]string]reflect.Type{}

// Type returns the compiled type that a package declares under obj.
func Type(obj *types.TypeName) (reflect.Type, bool) {
	if pointer, ok := Symbol(obj); ok {
		return pointer.Type().Elem(), true
	}
	mu.Lock()
	defer mu.Unlock()
	key := [2]string{obj.Pkg().Path(), obj.Name()}
	loaded[key[0]].index()
	for _, u := range loaded {
		if reached[key] == nil {
			u.index()
		}
	}
	return reached[key], reached[key] != nil
}

func (u *unit) index() {
	if u == nil || u.indexed {
		return
	}
	u.indexed = true
	for _, value := range u.symbols {
		reach(reflect.TypeOf(value))
	}
}

func reach(t reflect.Type) {
	if t.Name() != "" {
		key := [2]string{t.PkgPath(), t.Name()}
		if reached[key] != nil {
			return
		}
		reached[key] = t
		reachMethods(reflect.PointerTo(t))
	}
	switch t.Kind() {
	case reflect.Map:
		reach(t.Key())
		reach(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		reach(t.Elem())
	case reflect.Interface:
		reachMethods(t)
	case reflect.Func:
		for in := range t.Ins() {
			reach(in)
		}
		for out := range t.Outs() {
			reach(out)
		}
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				reach(field.Type)
			}
		}
	}
}

func reachMethods(t reflect.Type) {
	for method := range t.Methods() {
		if method.IsExported() {
			reach(method.Type)
		}
	}
}
