// Package api_test holds go.txt and words.txt to the code. The other files here are compared by
// tests of the packages that they describe.
package api_test

import (
	"flag"
	"fmt"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/runnel/runnel/internal/testkit/promise"
)

const module = "github.com/runnel/runnel/"

var _ = flag.Bool("rewrite", false, "record the API as it is now")

func TestTheGoAPIIsAsPromised(t *testing.T) {
	r := recorder{publicNames: map[string]string{}}
	public := publicPackages(t)
	for _, pkg := range public {
		r.learnAliases(pkg)
	}
	for _, pkg := range public {
		for _, name := range pkg.Scope().Names() {
			if obj := pkg.Scope().Lookup(name); obj.Exported() {
				r.declaration(obj)
			}
		}
	}
	for _, line := range r.lines {
		if strings.Contains(line, "internal/") {
			t.Errorf("users cannot name an internal type, and would depend on it: %s", line)
		}
	}
	promise.Check(t, "go.txt", r.lines)
}

// publicPackages returns all that another module can import.
func publicPackages(t *testing.T) (public []*types.Package) {
	all, err := packages.Load(&packages.Config{Dir: "..", Mode: packages.NeedName | packages.NeedFiles}, "./...")
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, pkg := range all {
		if pkg.Name != "main" && len(pkg.GoFiles) > 0 && !strings.Contains(pkg.PkgPath+"/", "/internal/") {
			paths = append(paths, pkg.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Dir: "..", Mode: packages.NeedName | packages.NeedTypes}, paths...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load the packages: ", err)
	}
	for _, pkg := range loaded {
		public = append(public, pkg.Types)
	}
	return public
}

// recorder writes a line for each thing that a program can depend on.
type recorder struct {
	// publicNames holds the alias by which users know an internal type.
	publicNames map[string]string
	lines       []string
}

func shortPath(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) }

func (r *recorder) learnAliases(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		obj, isType := pkg.Scope().Lookup(name).(*types.TypeName)
		if !isType || !obj.Exported() || !obj.IsAlias() {
			continue
		}
		own, internal := shortPath(pkg)+"."+name, types.TypeString(types.Unalias(obj.Type()), shortPath)
		if known, ok := r.publicNames[internal]; !ok || own < known {
			r.publicNames[internal] = own
		}
	}
}

var qualifiedName = regexp.MustCompile(`[\w/]+\.\w+`)

func (r *recorder) add(format string, args ...any) {
	for i, arg := range args {
		if t, isType := arg.(types.Type); isType {
			args[i] = qualifiedName.ReplaceAllStringFunc(types.TypeString(t, shortPath), func(name string) string {
				if public, ok := r.publicNames[name]; ok {
					return public
				}
				return name
			})
		}
	}
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func (r *recorder) declaration(obj types.Object) {
	name := shortPath(obj.Pkg()) + "." + obj.Name()
	switch obj := obj.(type) {
	case *types.Const:
		r.add("%s const %s = %s", name, obj.Type(), obj.Val().ExactString())
	case *types.Var:
		r.add("%s var %s", name, obj.Type())
	case *types.Func:
		r.add("%s %s", name, withoutNames(obj.Signature()))
	default:
		r.definition(name, types.Unalias(obj.Type()))
	}
}

func (r *recorder) definition(name string, t types.Type) {
	methods := types.NewMethodSet(types.NewPointer(t))
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		r.add("%s struct", name)
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				r.add("%s.%s field %s%s", name, field.Name(), field.Type(), strings.TrimRight(" "+underlying.Tag(i), " "))
			}
		}
	case *types.Interface:
		// A further method would break those who implement it, so one line lists them all.
		methods = types.NewMethodSet(t)
		r.add("%s interface {%s}", name, namesOf(methods))
	default:
		r.add("%s type %s", name, underlying)
	}
	onValue := types.NewMethodSet(t)
	for method := range methods.Methods() {
		if f := method.Obj().(*types.Func); f.Exported() {
			receiver := "method"
			if onValue.Lookup(nil, f.Name()) == nil {
				receiver = "pointer method"
			}
			r.add("%s.%s %s %s", name, f.Name(), receiver, withoutNames(f.Signature()))
		}
	}
}

func namesOf(methods *types.MethodSet) string {
	var names []string
	for method := range methods.Methods() {
		if !method.Obj().Exported() {
			return "that only runnel implements"
		}
		names = append(names, method.Obj().Name())
	}
	return strings.Join(names, ", ")
}

// withoutNames drops those of parameters and results, on which no program depends.
func withoutNames(s *types.Signature) *types.Signature {
	unnamed := func(list *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for v := range list.Variables() {
			variables = append(variables, types.NewParam(v.Pos(), v.Pkg(), "", v.Type()))
		}
		return types.NewTuple(variables...)
	}
	return types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
}
