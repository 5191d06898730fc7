// Package library holds the compiled packages that cells may use: their
// declarations for the type checker, and their symbols for running.
//
// The folder api holds generated declarations. A compiled program has no
// generic functions, only instances of them, so the folder generic holds source
// for those, which is compiled as a cell's own is.
package library

//go:generate go run ./gen

import (
	"embed"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"
)

const (
	module = "github.com/runnel/runnel"
	// Engine is the import path at and under which the engine's packages lie.
	Engine = module + "/engine"
)

//go:embed api generic
var sources embed.FS

// Files gives positions to the declarations of the library and of all cells.
var Files = token.NewFileSet()

var (
	mu     sync.Mutex
	loaded = map[string]*unit{}
)

// unit is a loaded package.
type unit struct {
	types   *types.Package
	info    *types.Info // nil if there is no generic source
	bodies  map[*types.Func]*ast.FuncDecl
	symbols map[string]any
	indexed bool // the types that its symbols lead to are in reached
}

// Paths returns the import paths that cells may use.
func Paths() []string { return slices.Concat(enginePaths, standardPaths) }

// Name returns the name of the package with an import path.
func Name(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }

// Named returns the import paths of the packages with a name, best first.
func Named(name string) []string {
	return slices.DeleteFunc(Paths(), func(importPath string) bool { return Name(importPath) != name })
}

// InEngine reports whether obj belongs to one of the engine's packages.
func InEngine(obj types.Object) bool {
	return obj.Pkg() != nil && strings.HasPrefix(obj.Pkg().Path()+"/", Engine+"/")
}

// Import returns the declarations of a package. Beyond Paths, it knows the
// packages that those lead to.
func Import(importPath string) (*types.Package, error) {
	mu.Lock()
	defer mu.Unlock()
	return importer{}.Import(importPath)
}

// importer loads packages while mu is held.
type importer struct{}

func (importer) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	if loaded[importPath] == nil {
		u, err := load(importPath)
		if err != nil {
			return nil, fmt.Errorf("loading package %s: %w", importPath, err)
		}
		loaded[importPath] = u
	}
	return loaded[importPath].types, nil
}

func load(importPath string) (*unit, error) {
	u := &unit{symbols: symbolsOf(importPath), bodies: map[*types.Func]*ast.FuncDecl{}}
	name := strings.ReplaceAll(strings.TrimPrefix(importPath, module+"/"), "/", ".") + ".txt"
	declarations, err := sources.ReadFile("api/" + name)
	if err != nil {
		return nil, err
	}
	texts := [][]byte{append(declarations, u.systemConstants()...)}
	if generic, err := sources.ReadFile("generic/" + name); err == nil {
		texts = append(texts, generic)
		u.info = NewInfo()
	}
	files := make([]*ast.File, len(texts))
	for i, text := range texts {
		if files[i], err = parser.ParseFile(Files, importPath, text, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	return u, u.check(importPath, files)
}

func (u *unit) check(importPath string, files []*ast.File) error {
	var problems []error
	config := types.Config{Importer: importer{}, Error: func(err error) {
		if !strings.Contains(err.Error(), "missing function body") {
			problems = append(problems, err)
		}
	}}
	u.types, _ = config.Check(importPath, Files, files, u.info)
	for _, file := range files[1:] {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				u.bodies[u.info.Defs[fn.Name].(*types.Func)] = fn
			}
		}
	}
	return errors.Join(problems...)
}

// systemConstants declares the constants that differ between systems.
func (u *unit) systemConstants() (text []byte) {
	for name, value := range u.symbols {
		switch value.(type) {
		case string, rune:
			text = fmt.Appendf(text, "const %s = %q\n", name, value)
		case int:
			text = fmt.Appendf(text, "const %s int = %d\n", name, value)
		}
	}
	return text
}

// NewInfo returns an Info that records all that compiling needs.
func NewInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
}

// Source returns the declaration of a function that is supplied as source.
func Source(fn *types.Func) (*ast.FuncDecl, *types.Info, bool) {
	u := unitOf(fn)
	if u == nil || u.bodies[fn] == nil {
		return nil, nil, false
	}
	return u.bodies[fn], u.info, true
}

func unitOf(obj types.Object) *unit {
	if obj.Pkg() == nil {
		return nil
	}
	mu.Lock()
	defer mu.Unlock()
	return loaded[obj.Pkg().Path()]
}
