package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

func (c *Cell) addImports() error {
	for _, spec := range c.declarations.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		span := c.SpanOf(spec.Path.Pos(), spec.Path.End())
		if !slices.Contains(library.Paths(), path) {
			return unknownPackage(span, path)
		}
		pkg, err := library.Import(path)
		if err != nil {
			return diag.At(span, diag.Internal, err)
		}
		c.declared = append(c.declared, c.importedNames(spec, pkg)...)
	}
	for _, obj := range slices.Backward(c.declared) {
		c.outer.Insert(obj)
	}
	return nil
}

func (c *Cell) importedNames(spec *ast.ImportSpec, pkg *types.Package) []types.Object {
	name := pkg.Name()
	if spec.Name != nil {
		name = spec.Name.Name
	}
	switch name {
	case "_":
		return nil
	case ".":
		return Exports(pkg)
	}
	return []types.Object{types.NewPkgName(spec.Pos(), c.pkg, name, pkg)}
}

// Exports returns the exported objects of a package, in the order of their names.
func Exports(pkg *types.Package) (objects []types.Object) {
	for _, name := range pkg.Scope().Names() {
		if token.IsExported(name) {
			objects = append(objects, pkg.Scope().Lookup(name))
		}
	}
	return objects
}

func unknownPackage(span diag.Span, path string) error {
	err := diag.Errorf(span, diag.Unsupported, "package %q is not supported in cells", path).
		Hintf("cells have runnel's packages and most standard ones; for others, use runnel as a library in a compiled program")
	if full := library.Named(path); len(full) > 0 {
		return err.Hintf("did you mean %q?", full[0])
	}
	if strings.HasPrefix(path, library.Engine) || !strings.Contains(path, "/") {
		return err.Suggest(path, library.Paths())
	}
	return err
}

// addImpliedImports imports each package whose name the cell selects from,
// unless the name means something else.
func (c *Cell) addImpliedImports() error {
	selected := map[string][]string{}
	for _, file := range []*ast.File{c.declarations, c.statements} {
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if name, ok := selector.X.(*ast.Ident); ok && c.outer.Lookup(name.Name) == nil {
					selected[name.Name] = append(selected[name.Name], selector.Sel.Name)
				}
			}
		}
	}
	for name, members := range selected {
		pkg, err := bestPackage(name, members)
		if err != nil {
			return diag.At(c.Span, diag.Internal, err)
		}
		if pkg != nil {
			c.outer.Insert(types.NewPkgName(token.NoPos, c.pkg, name, pkg))
		}
	}
	return nil
}

// bestPackage returns the first package of a name that has all the members, or
// else the first of that name, or else nil.
func bestPackage(name string, members []string) (first *types.Package, err error) {
	for _, path := range library.Named(name) {
		pkg, err := library.Import(path)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(members, func(member string) bool { return pkg.Scope().Lookup(member) == nil }) {
			return pkg, nil
		}
		if first == nil {
			first = pkg
		}
	}
	return first, nil
}

// HasDotImport reports whether the cell gives later ones the names of a package.
func (c *Cell) HasDotImport() bool {
	return slices.ContainsFunc(c.declarations.Imports, func(spec *ast.ImportSpec) bool { return spec.Name != nil && spec.Name.Name == "." })
}
