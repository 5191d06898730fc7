package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/runnel/runnel/internal/diag"
)

func (c *Cell) checkStatements() error {
	if c.program {
		c.startProgram()
		return nil
	}
	wrapper := *c.statements.Decls[0].(*ast.FuncDecl)
	list := slices.DeleteFunc(slices.Clone(wrapper.Body.List), func(s ast.Stmt) bool {
		_, empty := s.(*ast.EmptyStmt)
		return empty
	})
	c.callAll("init")
	c.Statements = append(c.Statements, list...)
	wrapper.Body = nest(list, wrapper.Body)
	err := c.pass(c.statements, []ast.Decl{&wrapper})
	return earliest([]error{err, c.collectGlobals(list)})
}

// nest returns the statements as the checker should see them. A statement that
// declares a name again opens a new block, and a bare value counts as used.
func nest(list []ast.Stmt, within *ast.BlockStmt) *ast.BlockStmt {
	block := &ast.BlockStmt{Lbrace: within.Lbrace, Rbrace: within.Rbrace}
	declared := map[string]bool{}
	for i, statement := range list {
		if redeclares(statement, declared) {
			inner := &ast.BlockStmt{Lbrace: statement.Pos(), Rbrace: within.Rbrace}
			block.List = append(block.List, nest(list[i:], inner))
			break
		}
		for _, name := range DeclaredBy(statement) {
			declared[name.Name] = true
		}
		if bare, ok := statement.(*ast.ExprStmt); ok {
			if _, isCall := ast.Unparen(bare.X).(*ast.CallExpr); !isCall {
				sink := &ast.Ident{NamePos: bare.Pos(), Name: "_"}
				statement = &ast.AssignStmt{Lhs: []ast.Expr{sink}, TokPos: bare.Pos(), Tok: token.ASSIGN, Rhs: []ast.Expr{bare.X}}
			}
		}
		block.List = append(block.List, statement)
	}
	return block
}

// redeclares reports whether Go would refuse the statement for names that its
// block already has.
func redeclares(statement ast.Stmt, declared map[string]bool) bool {
	names := DeclaredBy(statement)
	old := len(slices.DeleteFunc(slices.Clone(names), func(name *ast.Ident) bool { return !declared[name.Name] }))
	_, short := statement.(*ast.AssignStmt)
	return old > 0 && (!short || old == len(names))
}

// DeclaredBy lists the names on the left of a := or in a var declaration.
func DeclaredBy(statement ast.Stmt) (names []*ast.Ident) {
	switch s := statement.(type) {
	case *ast.LabeledStmt:
		return DeclaredBy(s.Stmt)
	case *ast.AssignStmt:
		for _, target := range s.Lhs {
			if name, ok := target.(*ast.Ident); ok && s.Tok == token.DEFINE {
				names = append(names, name)
			}
		}
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				names = append(names, spec.Names...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// collectGlobals finds the variables that the statements declare.
func (c *Cell) collectGlobals(list []ast.Stmt) (err error) {
	for _, statement := range list {
		for _, name := range DeclaredBy(statement) {
			if v, ok := c.Info.Defs[name].(*types.Var); ok {
				c.Globals = append(c.Globals, v)
			}
			if c.own.Lookup(name.Name) != nil && err == nil {
				err = diag.Errorf(c.SpanOf(name.Pos(), name.End()), diag.Invalid, "%s is declared twice in this cell", name.Name).
					Hintf(redeclaredHint)
			}
		}
	}
	return err
}

// startProgram writes the statements that start a Go program.
func (c *Cell) startProgram() {
	for _, name := range c.own.Names() {
		if v, ok := c.own.Lookup(name).(*types.Var); ok {
			c.Globals = append(c.Globals, v)
		}
	}
	for _, initializer := range c.Info.InitOrder {
		assign := &ast.AssignStmt{Tok: token.ASSIGN, Rhs: []ast.Expr{initializer.Rhs}}
		for _, v := range initializer.Lhs {
			assign.Lhs = append(assign.Lhs, c.refer(v))
		}
		c.Statements = append(c.Statements, assign)
	}
	c.callAll("init")
	c.callAll("main")
}

func (c *Cell) callAll(name string) {
	for _, fn := range c.Funcs {
		if fn.Object.Name() == name && fn.Decl.Recv == nil {
			call := &ast.CallExpr{Fun: c.refer(fn.Object), Lparen: fn.Decl.Name.End(), Rparen: fn.Decl.Name.End() + 1}
			c.Info.Types[call] = types.TypeAndValue{Type: fn.Signature.Results()}
			c.Statements = append(c.Statements, &ast.ExprStmt{X: call})
		}
	}
}

func (c *Cell) refer(obj types.Object) *ast.Ident {
	name := &ast.Ident{NamePos: obj.Pos(), Name: obj.Name()}
	c.Info.Uses[name] = obj
	c.Info.Types[name] = types.TypeAndValue{Type: obj.Type()}
	return name
}
