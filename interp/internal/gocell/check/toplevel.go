package check

import (
	"go/ast"
	"go/token"
	"slices"
)

// TopLevel returns the cell's declarations but for imports, and then its statements.
// Of a program, those are only the calls of init and main.
func (c *Cell) TopLevel() (nodes []ast.Node) {
	for _, decl := range c.declarations.Decls {
		if general, ok := decl.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
			nodes = append(nodes, decl)
		}
	}
	for _, statement := range c.Statements {
		if _, isCall := c.StartUpCall(statement); isCall || !c.program {
			nodes = append(nodes, statement)
		}
	}
	return nodes
}

// StartUpCall returns the name of init or main, if node is the call of it that no text has.
func (c *Cell) StartUpCall(node ast.Node) (*ast.Ident, bool) {
	if statement, ok := node.(*ast.ExprStmt); ok {
		if call, ok := statement.X.(*ast.CallExpr); ok {
			name, ok := call.Fun.(*ast.Ident)
			return name, ok && slices.ContainsFunc(c.Funcs, func(f Func) bool { return f.Decl.Name.Pos() == name.Pos() })
		}
	}
	return nil, false
}
