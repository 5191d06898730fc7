package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// writer gives the needed units of a history one set of names.
type writer struct {
	history *history
	units   []*unit
	// symbolList holds the needed symbols, and names what the program calls each.
	symbolList []*symbol
	names      map[*symbol]string
	// mentioned holds each identifier of the units, and taken the names at the top level.
	mentioned, taken map[string]bool
	// own holds the names of what the program adds, and helpers the functions among those.
	own     map[string]string
	helpers map[string]bool
	// imports holds the program's name for each package under each name that cells use.
	imports map[importKey]string
	// isRead holds the variables whose value some code reads.
	isRead map[types.Object]bool
	// waits is set if jobs run in the background.
	waits bool
}

type importKey struct{ name, path string }

// addedPackages lists those that the program's own code may import.
var addedPackages = []string{"context", "dataset", "engine", "errors", "fmt", "io", "log", "stream", "strings", "table"}

func newWriter(h *history) *writer {
	w := &writer{
		history: h, names: map[*symbol]string{}, mentioned: map[string]bool{}, taken: map[string]bool{"main": true, "init": true},
		own: map[string]string{}, helpers: map[string]bool{}, imports: map[importKey]string{}, isRead: map[types.Object]bool{},
	}
	for _, u := range h.units {
		if u.needed {
			w.units, w.waits = append(w.units, u), w.waits || u.Background && u.Ran && u.Wanted && !u.isQuery()
			w.survey(u)
		}
	}
	// Of several declarations of a name, the last keeps it.
	for _, s := range slices.Backward(w.symbolList) {
		if w.names[s] = s.name; w.taken[s.name] || slices.Contains(addedPackages, s.name) {
			w.names[s] = w.unused(s.name)
		}
		w.taken[w.names[s]] = true
	}
	return w
}

func (u *unit) isQuery() bool {
	word := sqlWord().FindString(u.Span.Text())
	return u.Go == nil && u.Execute == "" && slices.Contains([]string{"SELECT", "WITH", "VALUES", "TABLE"}, strings.ToUpper(word))
}

// survey finds which names a unit takes, and which variables it reads.
func (w *writer) survey(u *unit) {
	_, isDeclaration := u.node.(ast.Decl)
	for _, s := range slices.Concat(u.uses, u.defines) {
		if !slices.Contains(w.symbolList, s) {
			w.symbolList = append(w.symbolList, s)
		}
		_, isVariable := s.object.(*types.Var)
		var isDeclared bool
		if s.definer != nil {
			_, isDeclared = s.definer.node.(ast.Decl)
		}
		s.isGlobal = s.isGlobal || isDeclaration && !isDeclared && (isVariable || s.object == nil)
		w.mentioned[s.name] = true
	}
	for _, s := range w.history.variables[u] {
		s.isRead = true
	}
	if u.node == nil {
		return
	}
	ast.PreorderStack(u.node, nil, func(n ast.Node, stack []ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			object := u.Go.Info.Uses[name]
			_, isPackage := object.(*types.PkgName)
			w.mentioned[name.Name] = true
			w.taken[name.Name] = w.taken[name.Name] || isPackage || object != nil && object.Parent() == types.Universe
			w.isRead[object] = w.isRead[object] || len(stack) == 0 || !isAssigned(name, stack[len(stack)-1])
		}
		return true
	})
}

// isAssigned reports whether a use of a variable only sets it.
func isAssigned(name *ast.Ident, around ast.Node) bool {
	switch around := around.(type) {
	case *ast.AssignStmt:
		return (around.Tok == token.ASSIGN || around.Tok == token.DEFINE) && slices.Contains(around.Lhs, ast.Expr(name))
	case *ast.RangeStmt:
		return around.X != name
	default:
		return false
	}
}

// unused returns a name like the given one that nothing has.
func (w *writer) unused(name string) string {
	free := name
	for n := 1; w.mentioned[free] || w.taken[free]; n++ {
		free = fmt.Sprint(name, n)
	}
	w.taken[free] = true
	return free
}

// name returns what the program calls something that it adds.
func (w *writer) name(wanted string) string {
	if w.own[wanted] == "" {
		w.own[wanted] = w.unused(wanted)
	}
	return w.own[wanted]
}

func (w *writer) helper(name string) string {
	w.helpers[name] = true
	return w.name(name)
}

// imported returns the name of a package, which it imports.
func (w *writer) imported(path string) string { return w.importedAs(library.Name(path), path) }

func (w *writer) importedAs(name, path string) string {
	key := importKey{name, path}
	if w.imports[key] == "" {
		own := name
		if slices.Contains(slices.Collect(maps.Values(w.imports)), name) || slices.Contains(slices.Collect(maps.Values(w.names)), name) {
			own = w.unused(name)
		}
		w.imports[key] = own
	}
	return w.imports[key]
}

func (w *writer) importBlock() string {
	var groups [2][]string
	for key, name := range w.imports {
		line, group := strconv.Quote(key.path), 0
		if name != library.Name(key.path) {
			line = name + " " + line
		}
		if strings.HasPrefix(key.path, library.Engine) {
			group = 1
		}
		groups[group] = append(groups[group], line)
	}
	return "import (\n" + strings.Join(groups[0], "\n") + "\n\n" + strings.Join(groups[1], "\n") + "\n)" // gofmt sorts them
}

// typeName writes a type under the program's names.
func (w *writer) typeName(t types.Type) string {
	var renamed []string
	check.Walk(t, map[types.Type]bool{}, func(part types.Type) {
		if named, ok := part.(*types.Named); ok && w.names[w.history.symbols[named.Obj()]] != "" {
			renamed = append(renamed, named.Obj().Name(), w.names[w.history.symbols[named.Obj()]])
		}
	})
	const ofCells = "cells·"
	text := types.TypeString(t, func(pkg *types.Package) string {
		if check.Qualify(pkg) == "" {
			return ofCells
		}
		return w.imported(pkg.Path())
	})
	return regexp.MustCompile(ofCells+`\.[\pL\pN_]+`).ReplaceAllStringFunc(text, func(name string) string {
		name = strings.TrimPrefix(name, ofCells+".")
		for pair := range slices.Chunk(renamed, 2) {
			if pair[0] == name {
				return pair[1]
			}
		}
		return name
	})
}
