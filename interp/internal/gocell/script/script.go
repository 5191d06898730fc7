// Package script runs a cell's statements on yaegi.
//
// Yaegi gets much ordinary Go wrong without a word, so it never sees a cell as
// it was typed. It gets a rewritten one, in which each variable, constant and
// function is a symbol that already has its exact type, and each call is a
// statement of its own. What is not on the short list of constructs that it
// gets right is compiled to closures, and called from the rewritten cell.
package script

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/traefik/yaegi/interp"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/closure"
)

// Script is a cell that is ready to run.
type Script struct {
	unit    *closure.Unit
	info    *types.Info
	lines   []string
	symbols map[string]reflect.Value
	run     func()
	// Results point to the values of the cell's final expression, once it has run.
	Results []Result

	lastEffect token.Pos // of the statement in hand
}

// Result is a value of a cell's final expression.
type Result struct {
	Type    types.Type
	Pointer reflect.Value
}

// Compile prepares a cell.
func Compile(m *closure.Machine, cell *check.Cell) (*Script, error) {
	s := &Script{info: cell.Info, symbols: map[string]reflect.Value{}}
	err := m.Compile(cell, func(u *closure.Unit) {
		s.unit = u
		s.rewrite(cell.Statements)
	})
	if err != nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		return nil, diag.Errorf(cell.Span, diag.Internal, "this cell is not supported: yaegi refused it: %w", err).
			Hintf("put its statements in a function, and call that")
	}
	return s, nil
}

// source returns the cell as yaegi gets it.
func (s *Script) source() string {
	return "package script\n\nimport \"cell\"\n\nfunc Run() {\n" + strings.Join(s.lines, "\n") + "\n}\n"
}

// load gives each cell an interpreter of its own. All that lasts is in the
// symbols, so a new cell shares nothing with one that is still running.
func (s *Script) load() error {
	if len(s.lines) == 0 {
		s.run = func() {}
		return nil
	}
	yaegi := interp.New(interp.Options{Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, Args: []string{}})
	if err := yaegi.Use(interp.Exports{"cell/cell": s.symbols}); err != nil {
		return err
	}
	if _, err := yaegi.Eval(s.source()); err != nil {
		return err
	}
	run, err := yaegi.Eval("script.Run")
	if err == nil {
		s.run = run.Interface().(func())
	}
	return err
}

// Run runs the cell, and returns a panic in it as an error.
func (s *Script) Run() error { return s.unit.Run(s.run) }

func (s *Script) emit(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

// bind returns the name under which yaegi knows v.
func (s *Script) bind(v reflect.Value) string {
	name := fmt.Sprint("S", len(s.symbols))
	s.symbols[name] = v
	return "cell." + name
}

// place returns an expression for what p points to. Yaegi would take a variable
// that held a nil pointer for a type, if it were bound itself.
func (s *Script) place(p reflect.Value) string { return "*" + s.bind(p) }

func (s *Script) rewrite(list []ast.Stmt) {
	results := s.declareResults(list)
	if slices.ContainsFunc(list, leavesItself) {
		s.compiled(list, results)
		return
	}
	if len(results) == 0 {
		s.statements(list)
		return
	}
	s.statements(list[:len(list)-1])
	last := list[len(list)-1].(*ast.ExprStmt)
	if !s.try(last, func() bool { return s.assign(results, []ast.Expr{last.X}) }) {
		s.compiled([]ast.Stmt{last}, results)
	}
}

// declareResults returns a variable for each value of a final expression.
func (s *Script) declareResults(list []ast.Stmt) (results []*types.Var) {
	if len(list) == 0 {
		return nil
	}
	last, ok := list[len(list)-1].(*ast.ExprStmt)
	if !ok || prints(s.info, last.X) {
		return nil
	}
	for _, t := range closure.TypesOf(s.typeOf(last.X)) {
		v := types.NewVar(token.NoPos, nil, "result", t)
		results, s.Results = append(results, v), append(s.Results, Result{t, s.unit.Variable(v)})
	}
	return results
}

func (s *Script) typeOf(e ast.Expr) types.Type { return types.Default(s.info.TypeOf(e)) }

// prints reports whether e is a call whose results only count what it wrote.
func prints(info *types.Info, e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return false
	}
	name, _ := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	fn, ok := info.Uses[name].(*types.Func)
	if !ok {
		return false
	}
	return slices.ContainsFunc([]string{"fmt.Print", "fmt.Fprint", "io.WriteString", "(*os.File).Write"}, func(prefix string) bool {
		return strings.HasPrefix(fn.FullName(), prefix)
	})
}

// leavesItself reports whether a statement can pass control to anything but the
// next one, or leaves something to be done at the end of the cell.
func leavesItself(statement ast.Stmt) (leaves bool) {
	ast.Inspect(statement, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt, *ast.DeferStmt:
			leaves = true
		case *ast.BranchStmt:
			leaves = leaves || node.Tok == token.GOTO
		}
		return true
	})
	return leaves
}

// compiled emits a call of the statements, compiled to closures.
func (s *Script) compiled(list []ast.Stmt, results []*types.Var) {
	for _, statement := range list {
		for _, name := range check.DeclaredBy(statement) {
			if v, ok := s.info.Defs[name].(*types.Var); ok {
				s.unit.Variable(v)
			}
		}
	}
	s.emit("%s()", s.bind(reflect.ValueOf(s.unit.Statements(list, results))))
}
