package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/runnel/runnel/internal/diag"
)

// DeclaredAt returns the cell's own variable or constant that a name means at
// the call that ends where site does, or nil. It is local unless it will outlive
// the cell.
func (c *Cell) DeclaredAt(name string, site diag.Span) (found types.Object, local bool) {
	at := c.endOfCall(site)
	for ident, obj := range c.Info.Defs {
		if obj == nil || ident.Name != name || obj.Parent() == nil || found != nil && obj.Pos() < found.Pos() {
			continue
		}
		v, isVariable := obj.(*types.Var)
		lasts := isVariable && slices.Contains(c.Globals, v) || slices.Contains(c.declared, obj)
		_, visible := obj.Parent().LookupParent(name, at)
		if lasts && (!isVariable || c.isDeclaredBefore(v, at)) || !lasts && at.IsValid() && visible == obj && obj.Parent().Contains(at) {
			found, local = obj, !lasts
		}
	}
	return found, local
}

func (c *Cell) endOfCall(site diag.Span) (end token.Pos) {
	visit := func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			if span := c.SpanOf(call.Pos(), call.End()); span.Source == site.Source && span.End == site.End {
				end = call.Rparen
			}
		}
		return true
	}
	for _, statement := range c.Statements {
		ast.Inspect(statement, visit)
	}
	for _, function := range c.Funcs {
		ast.Inspect(function.Decl, visit)
	}
	return end
}

// isDeclaredBefore holds too for a call in a function, which may run at any time.
func (c *Cell) isDeclaredBefore(v *types.Var, at token.Pos) bool {
	holding := func(pos token.Pos) int {
		return slices.IndexFunc(c.Statements, func(s ast.Stmt) bool { return s.Pos() <= pos && pos < s.End() })
	}
	return holding(at) < 0 || holding(v.Pos()) < holding(at)
}
