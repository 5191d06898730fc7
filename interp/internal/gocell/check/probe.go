package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// Candidates returns what could be named at the end of code, which is the start
// of a cell: the members of what precedes a final dot, or else all that is in scope.
func (s *Scope) Candidates(code string) []types.Object {
	c, name, around := s.probe(code, "_")
	if name == nil {
		return nil
	}
	return append(c.fieldsAt(name), c.candidates(name, around)...)
}

// fieldsAt returns the fields of the struct whose literal has name as a whole element.
func (c *Cell) fieldsAt(name *ast.Ident) (fields []types.Object) {
	for e, tv := range c.Info.Types {
		if literal, ok := e.(*ast.CompositeLit); ok && isStruct(tv.Type) && slices.Contains(literal.Elts, ast.Expr(name)) {
			for field := range tv.Type.Underlying().(*types.Struct).Fields() {
				if field.Exported() || InCell(field) {
					fields = append(fields, field)
				}
			}
		}
	}
	return fields
}

// Resolve returns what a name would mean at the end of code, or nil.
func (s *Scope) Resolve(code, name string) types.Object {
	c, ident, around := s.probe(code, name)
	if ident == nil {
		return nil
	}
	if obj := c.Info.ObjectOf(ident); obj != nil {
		return obj
	}
	candidates := c.candidates(ident, around)
	if i := slices.IndexFunc(candidates, func(obj types.Object) bool { return obj.Name() == name }); i >= 0 {
		return candidates[i]
	}
	return nil
}

// probe checks what it can of code followed by a name, and finds that name.
func (s *Scope) probe(code, name string) (c *Cell, ident *ast.Ident, around ast.Expr) {
	source := &diag.Source{Text: code + name + closers(code)}
	c = &Cell{Span: source.Whole(), Info: library.NewInfo(), scope: s}
	defer c.Abandon()
	for _, step := range c.steps() {
		_ = c.take(step) // unfinished code is full of mistakes
	}
	for _, file := range []*ast.File{c.declarations, c.statements} {
		if ident, around = c.nameAt(file.FileStart + token.Pos(len(statementsPrefix)+len(code))); ident != nil {
			break
		}
	}
	return c, ident, around
}

// closers returns text that closes the brackets that code leaves open, and
// gives a body to each statement that lacks one.
func closers(code string) string {
	var open []string
	for _, l := range scan(code) {
		awaitsBody := len(open) > 0 && open[len(open)-1] == "{}"
		switch {
		case l.token == token.IF, l.token == token.FOR, l.token == token.SWITCH:
			open = append(open, "{}")
		case l.token == token.LBRACE && awaitsBody:
			open[len(open)-1] = "}"
		case l.nesting() > 0:
			open = append(open, map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}[l.token])
		case l.nesting() < 0 && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	slices.Reverse(open)
	return strings.Join(open, "")
}

// OpenCall returns the offset of the innermost parenthesis that code leaves open, or 0.
func OpenCall(code string) int {
	open := []int{0}
	for _, l := range scan(code) {
		if l.token == token.LPAREN {
			open = append(open, l.offset)
		} else if l.token == token.RPAREN && len(open) > 1 {
			open = open[:len(open)-1]
		}
	}
	return open[len(open)-1]
}
