package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// Cell is a cell that has been checked. It must be committed or abandoned.
type Cell struct {
	Span diag.Span
	Info *types.Info
	// Funcs holds the functions and methods that the cell declares.
	Funcs []Func
	// Globals holds the variables that outlive the cell.
	Globals []*types.Var
	// Statements are to be run in order.
	Statements []ast.Stmt
	// Extended lists the types of earlier cells whose methods this one changes.
	Extended []*types.Named

	scope                    *Scope
	pkg                      *types.Package
	own                      *types.Scope // what the cell declares
	outer                    *types.Scope // earlier cells' names, and imports
	checker                  *types.Checker
	declarations, statements *ast.File
	program                  bool
	imports                  []types.Object
	problems                 []types.Error
	undo                     []func()
}

// Func is a function or method with its code.
type Func struct {
	Object *types.Func
	Decl   *ast.FuncDecl
	// Signature holds the parameters and type parameters that the body uses.
	Signature *types.Signature
}

// Check checks a cell. Its errors are of type *diag.Error.
func (s *Scope) Check(span diag.Span) (*Cell, error) {
	c := &Cell{Span: span, Info: library.NewInfo(), scope: s}
	for _, step := range c.steps() {
		if err := step(); err != nil {
			c.Abandon()
			return nil, err
		}
	}
	return c, nil
}

// steps lists the stages of checking. Statements need the signatures of the
// cell's functions, and the functions' bodies need the types of the statements'
// variables, so bodies come last.
func (c *Cell) steps() []func() error {
	return []func() error{c.parse, c.enterScope, c.checkDeclarations, c.extendTypes, c.checkStatements, c.checkBodies}
}

func (c *Cell) enterScope() error {
	c.pkg = c.scope.pkg
	*c.pkg = *types.NewPackage(path, path)
	c.outer = types.NewScope(types.Universe, token.NoPos, token.NoPos, "earlier cells")
	c.own = c.pkg.Scope()
	*c.own = *types.NewScope(c.outer, token.NoPos, token.NoPos, "cell")
	config := &types.Config{Error: func(err error) {
		c.problems = append(c.problems, err.(types.Error)) //nolint:errorlint // the checker passes no other
	}}
	c.checker = types.NewChecker(config, library.Files, c.pkg, c.Info)

	err := c.addImports()
	for _, obj := range c.scope.objects {
		c.outer.Insert(obj)
	}
	return earliest([]error{err, c.addImpliedImports()})
}

// pass checks some declarations and returns the first mistake in them.
func (c *Cell) pass(source *ast.File, decls []ast.Decl) error {
	file := *source
	file.Decls, file.Imports = decls, nil
	c.problems = nil
	_ = c.checker.Files([]*ast.File{&file}) // its errors are in c.problems
	var problems []error
	for _, problem := range c.problems {
		if !c.forgiven(problem) {
			problems = append(problems, c.explain(problem))
		}
	}
	return earliest(problems)
}

func (c *Cell) checkDeclarations() error {
	var decls []ast.Decl
	for _, decl := range c.declarations.Decls {
		switch decl := decl.(type) {
		case *ast.GenDecl:
			if decl.Tok != token.IMPORT {
				decls = append(decls, decl)
			}
		case *ast.FuncDecl:
			head := *decl
			if !c.program && decl.Body != nil {
				forever := &ast.ForStmt{For: decl.Body.Lbrace, Body: &ast.BlockStmt{Lbrace: decl.Body.Lbrace, Rbrace: decl.Body.Rbrace}}
				head.Body = &ast.BlockStmt{Lbrace: decl.Body.Lbrace, List: []ast.Stmt{forever}, Rbrace: decl.Body.Rbrace}
			}
			decls = append(decls, &head)
		}
	}
	err := c.pass(c.declarations, decls)
	for _, decl := range c.declarations.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok {
			if fn, ok := c.Info.Defs[decl.Name].(*types.Func); ok && fn.Type() != nil {
				c.Funcs = append(c.Funcs, Func{Object: fn, Decl: decl, Signature: fn.Signature()})
			}
		}
	}
	return err
}

// checkBodies checks each function again, with its body and without its name.
func (c *Cell) checkBodies() error {
	if c.program {
		return nil
	}
	decls := make([]ast.Decl, len(c.Funcs))
	for i, fn := range c.Funcs {
		nameless := *fn.Decl
		nameless.Name = &ast.Ident{NamePos: fn.Decl.Name.Pos(), Name: "_"}
		decls[i] = &nameless
	}
	if err := c.pass(c.declarations, decls); err != nil {
		return err
	}
	for i, decl := range decls {
		c.Funcs[i].Signature = c.Info.Defs[decl.(*ast.FuncDecl).Name].Type().(*types.Signature)
	}
	return nil
}

// Commit binds the names that the cell declares, and returns notes on earlier
// declarations that still use what those names meant before.
func (c *Cell) Commit() (notes []string) {
	declared := slices.Clone(c.imports)
	for _, name := range c.own.Names() {
		declared = append(declared, c.own.Lookup(name))
	}
	var replaced []types.Object
	for _, obj := range declared {
		if old := c.scope.Lookup(obj.Name()); old != nil {
			replaced = append(replaced, old)
		}
		c.scope.Insert(obj)
	}
	c.recordUses()
	return c.scope.outdated(replaced)
}

// Abandon takes back what checking the cell has done to earlier cells' types.
func (c *Cell) Abandon() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
	c.undo = nil
}
