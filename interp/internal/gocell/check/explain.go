package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// forgiven reports whether the checker's complaint is no mistake in a cell.
func (c *Cell) forgiven(problem types.Error) bool {
	message := problem.Msg
	switch {
	case strings.Contains(message, "declared and not used"), strings.HasPrefix(message, "\t"):
		return true
	case strings.HasSuffix(message, " is not used"):
		return slices.ContainsFunc(c.Statements, func(s ast.Stmt) bool {
			bare, ok := s.(*ast.ExprStmt)
			return ok && (bare.Pos() == problem.Pos || ast.Unparen(bare.X).Pos() == problem.Pos)
		})
	}
	return false
}

const redeclaredHint = "rename one, or put them in separate cells"

// explain turns the checker's complaint into an error with a span and a hint.
func (c *Cell) explain(problem types.Error) error {
	raw, _, _ := strings.Cut(problem.Msg, "\n\tother declaration")
	raw = strings.NewReplacer(" in assignment to _ identifier", "", " in this block", "").Replace(raw)
	message := strings.Join(strings.Fields(raw), " ")
	err := diag.Errorf(c.spanOfProblem(problem), diag.Type, "%s", message)
	if name, selector := c.nameAt(problem.Pos); name != nil && (strings.Contains(message, "undefined") || strings.HasPrefix(message, "unknown field")) {
		err.Code = diag.UnknownName
		return c.suggest(err, name, selector)
	}
	if strings.Contains(message, "redeclared") || strings.Contains(message, "already declared") {
		return err.Hintf(redeclaredHint)
	}
	for name := range c.scope.redefined {
		if strings.Count(message, name) > 1 {
			err.Hint = "type " + name + " has been declared again, and older values and functions keep the earlier one; run their cells again"
		}
	}
	return err
}

func (c *Cell) spanOfProblem(problem types.Error) diag.Span {
	if !problem.Pos.IsValid() {
		return c.Span
	}
	// The checker records where the faulty code ends, for tools that ask by reflection.
	if end := reflect.ValueOf(problem).FieldByName("go116end"); end.IsValid() && token.Pos(end.Int()) > problem.Pos {
		return c.SpanOf(problem.Pos, token.Pos(end.Int()))
	}
	start := c.offset(problem.Pos)
	return c.Span.Slice(start, c.wordEnd(start))
}

// nameAt returns the identifier that starts at pos. If it names a member, it
// also returns the selector or composite literal around it.
func (c *Cell) nameAt(pos token.Pos) (name *ast.Ident, around ast.Expr) {
	for _, file := range []*ast.File{c.declarations, c.statements} {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				if node.Sel.Pos() == pos {
					return node.Sel, node
				}
			case *ast.CompositeLit:
				for _, element := range node.Elts {
					if pair, ok := element.(*ast.KeyValueExpr); ok && pair.Pos() == pos && isStruct(c.Info.TypeOf(node)) {
						name, _ = pair.Key.(*ast.Ident)
						return name, node
					}
				}
			case *ast.Ident:
				if node.Pos() == pos {
					return node, nil
				}
			}
		}
	}
	return nil, nil
}

func isStruct(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

func (c *Cell) suggest(err *diag.Error, name *ast.Ident, around ast.Expr) *diag.Error {
	var names []string
	isQualifier := strings.HasPrefix(c.Span.Text()[c.offset(name.End()):], ".")
	for _, candidate := range c.candidates(name, around) {
		if _, isPackage := candidate.(*types.PkgName); candidate.Name() != name.Name && (isQualifier || !isPackage) {
			names = append(names, candidate.Name())
		}
	}
	err = err.Suggest(name.Name, names)
	if selector, ok := around.(*ast.SelectorExpr); ok && err.Hint == "" {
		if owner, ok := selector.X.(*ast.Ident); ok && len(library.Named(owner.Name)) > 0 {
			if _, isVar := c.Info.Uses[owner].(*types.Var); isVar {
				return err.Hintf("the variable %s hides the package; to have that back, run: import %q", owner.Name, library.Named(owner.Name)[0])
			}
		}
	}
	return err
}

// candidates returns what could stand in the place of a name.
func (c *Cell) candidates(name *ast.Ident, around ast.Expr) []types.Object {
	owner := around
	if selector, ok := around.(*ast.SelectorExpr); ok {
		owner = selector.X
	}
	if qualifier, ok := owner.(*ast.Ident); ok {
		if pkg, ok := c.Info.Uses[qualifier].(*types.PkgName); ok {
			return Exports(pkg.Imported())
		}
	}
	if owner == nil {
		return c.visibleAt(name.Pos())
	}
	if t := c.Info.TypeOf(owner); t != nil {
		return Members(t)
	}
	return nil
}

// visibleAt returns the objects that can be named at pos, innermost first. The
// packages among them that the cell does not use are empty.
func (c *Cell) visibleAt(pos token.Pos) (objects []types.Object) {
	seen := map[string]bool{"_": true}
	add := func(obj types.Object) {
		if !seen[obj.Name()] {
			seen[obj.Name()] = true
			objects = append(objects, obj)
		}
	}
	innermost := c.own
	for file := range c.own.Children() {
		if inner := file.Innermost(pos); inner != nil {
			innermost = inner
		}
	}
	for scope := innermost; scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			obj := scope.Lookup(name)
			if _, isVar := obj.(*types.Var); !isVar || scope == c.outer || scope == c.variables || c.offset(obj.Pos()) < c.offset(pos) {
				add(obj)
			}
		}
	}
	for _, path := range library.Paths() {
		add(types.NewPkgName(token.NoPos, c.pkg, library.Name(path), types.NewPackage(path, library.Name(path))))
	}
	return objects
}
