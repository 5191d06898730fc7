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
	// Number is set by whoever compiles it, and rises from one cell to the next.
	Number int
	Span   diag.Span
	Info   *types.Info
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
	variables                *types.Scope // what its statements declare, for its functions to see
	outer                    *types.Scope // earlier cells' names, and imports
	checker                  *types.Checker
	declarations, statements *ast.File
	program                  bool
	declared                 []types.Object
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
		if err := c.take(step); err != nil {
			c.Abandon()
			return nil, err
		}
	}
	for _, scope := range []*types.Scope{c.own, c.variables} {
		for _, name := range scope.Names() {
			c.declared = append(c.declared, scope.Lookup(name))
		}
	}
	return c, nil
}

func (c *Cell) take(step func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = diag.Errorf(c.Span, diag.Internal, "this cell is not supported: checking it failed: %v", r).
				Hintf("this is a bug in runnel; until it is mended, write the code in another way")
		}
	}()
	return step()
}

// steps lists the stages of checking. Statements need the signatures of the
// cell's functions, and the functions' bodies need the types of the statements'
// variables, so bodies come last.
func (c *Cell) steps() []func() error {
	return []func() error{c.parse, c.enterScope, c.checkDeclarations, c.extendTypes, c.checkStatements, c.checkBodies}
}

func (c *Cell) enterScope() error {
	c.pkg = c.scope.pkg
	c.outer = types.NewScope(types.Universe, token.NoPos, token.NoPos, "earlier cells")
	c.own = c.pkg.Scope()
	c.variables = types.NewScope(c.outer, token.NoPos, token.NoPos, "variables")
	*c.own = *types.NewScope(c.variables, token.NoPos, token.NoPos, "cell")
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
	return earliest([]error{c.refuseEarlyUse(decls), err})
}

// refuseEarlyUse finds a declaration that names a variable of the cell's
// statements, as in len(array). Declarations are checked first, so they would
// see an earlier cell's variable or none.
func (c *Cell) refuseEarlyUse(decls []ast.Decl) error {
	declaredAt := map[string]int{}
	for _, statement := range slices.Backward(c.statements.Decls[0].(*ast.FuncDecl).Body.List) {
		for _, name := range DeclaredBy(statement) {
			declaredAt[name.Name] = c.offset(name.Pos())
		}
	}
	for node := range ast.Preorder(&ast.File{Name: c.declarations.Name, Decls: decls}) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		for node := range ast.Preorder(call) {
			name, ok := node.(*ast.Ident)
			if !ok {
				continue
			}
			at, declared := declaredAt[name.Name]
			if obj := c.Info.ObjectOf(name); declared && at < c.offset(name.Pos()) && (obj == nil || obj == c.outer.Lookup(name.Name)) {
				return diag.Errorf(c.SpanOf(name.Pos(), name.End()), diag.Unsupported,
					"a constant or type that uses a variable of the same cell is not supported").Hintf("declare it in a later cell")
			}
		}
	}
	return nil
}

// checkBodies checks each function again, with its body and without its name.
func (c *Cell) checkBodies() error {
	if c.program {
		return nil
	}
	var problems []error
	for i, fn := range c.Funcs {
		c.showVariables(c.offset(fn.Decl.Pos()))
		nameless := *fn.Decl
		nameless.Name = &ast.Ident{NamePos: fn.Decl.Name.Pos(), Name: "_"}
		problems = append(problems, c.pass(c.declarations, []ast.Decl{&nameless}))
		c.Funcs[i].Signature, _ = c.Info.Defs[nameless.Name].Type().(*types.Signature)
	}
	c.showVariables(len(c.Span.Text()))
	return earliest(problems)
}

// showVariables lets functions see the statements' variables. Of several with
// one name, they see the last that is declared before an offset, or else the first.
func (c *Cell) showVariables(offset int) {
	*c.variables = *types.NewScope(c.outer, token.NoPos, token.NoPos, "variables")
	for _, v := range slices.Backward(c.Globals) {
		if c.offset(v.Pos()) < offset {
			c.variables.Insert(v)
		}
	}
	for _, v := range c.Globals {
		c.variables.Insert(v)
	}
}

// Commit binds the names that the cell declares, and returns notes on earlier
// declarations that still use what those names meant before.
func (c *Cell) Commit() (notes []string) {
	var replaced []types.Object
	for _, obj := range c.declared {
		if old := c.scope.Lookup(obj.Name()); old != nil {
			replaced = append(replaced, old)
		}
		c.scope.Insert(obj)
	}
	c.recordUses()
	return append(c.scope.outdated(replaced), c.holdersOfEarlierMethods()...)
}

// Abandon takes back what checking the cell has done to earlier cells' types.
func (c *Cell) Abandon() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
	c.undo = nil
}
