// Package check parses a cell and checks its types against earlier cells.
//
// All cells belong to one package, whose scope is emptied for each. The names
// of earlier cells lie in a scope around that, so a new declaration shadows an
// old one, and code that was checked against the old one keeps it.
package check

import (
	"go/types"
	"maps"
	"slices"
	"unicode"
)

// path is the import path and name of the cells' package.
const path = "main"

// Scope holds the names that cells have committed.
type Scope struct {
	pkg       *types.Package
	objects   map[string]types.Object
	redefined map[string]bool // names of types that have had several versions
	// uses lists what the code of each function, method, type, or variable that
	// was set to a function literal refers to.
	uses map[types.Object][]types.Object
}

// NewScope returns an empty scope.
func NewScope() *Scope {
	return &Scope{
		pkg:       types.NewPackage(path, path),
		objects:   map[string]types.Object{},
		redefined: map[string]bool{},
		uses:      map[types.Object][]types.Object{},
	}
}

// Package returns the package of all cells.
func (s *Scope) Package() *types.Package { return s.pkg }

// Lookup returns the object with a name, or nil.
func (s *Scope) Lookup(name string) types.Object { return s.objects[name] }

// Names returns the names in order.
func (s *Scope) Names() []string { return slices.Sorted(maps.Keys(s.objects)) }

// Insert binds obj's name to it.
func (s *Scope) Insert(obj types.Object) {
	if _, ok := s.objects[obj.Name()].(*types.TypeName); ok {
		s.redefined[obj.Name()] = true
	}
	s.objects[obj.Name()] = obj
}

// InCell reports whether a cell declared obj.
func InCell(obj types.Object) bool { return obj.Pkg() != nil && obj.Pkg().Path() == path }

// Qualify names a package as a cell would.
func Qualify(pkg *types.Package) string {
	if pkg.Path() == path {
		return ""
	}
	return pkg.Name()
}

// TypeString returns t as a cell would write it.
func TypeString(t types.Type) string { return types.TypeString(t, Qualify) }

// IsNameRune reports whether r may be part of an identifier.
func IsNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Members returns the fields and methods that a cell can select from a variable of type t.
func Members(t types.Type) (members []types.Object) {
	names := map[string]bool{}
	collectMembers(t, names, map[types.Type]bool{})
	pkg := types.NewPackage(path, path)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if member, _, _ := types.LookupFieldOrMethod(t, true, pkg, name); member != nil {
			members = append(members, member)
		}
	}
	return members
}

func collectMembers(t types.Type, names map[string]bool, seen map[types.Type]bool) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if seen[t] {
		return
	}
	seen[t] = true
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for method := range named.Origin().Methods() {
			names[method.Name()] = true
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for method := range t.Methods() {
			names[method.Name()] = true
		}
	case *types.Struct:
		for field := range t.Fields() {
			names[field.Name()] = true
			if field.Embedded() {
				collectMembers(field.Type(), names, seen)
			}
		}
	}
}

// Walk calls visit for t and for each type that it is made of, once each. It
// does not look inside the types of compiled packages.
func Walk(t types.Type, seen map[types.Type]bool, visit func(types.Type)) {
	if t = types.Unalias(t); t == nil || seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	for _, part := range parts(t) {
		Walk(part, seen, visit)
	}
}

func parts(t types.Type) (list []types.Type) {
	switch t := t.(type) {
	case *types.Named:
		list = slices.Collect(t.TypeArgs().Types())
		if !InCell(t.Obj()) {
			break
		}
		list = append(list, t.Underlying())
		for method := range t.Origin().Methods() {
			list = append(list, method.Type())
		}
	case *types.Map:
		list = append(list, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		list = append(list, t.Elem())
	case *types.Signature:
		list = append(list, t.Params(), t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			list = append(list, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			list = append(list, field.Type())
		}
	case *types.Interface:
		for method := range t.Methods() {
			list = append(list, method.Type())
		}
	}
	return list
}
