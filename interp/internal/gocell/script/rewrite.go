package script

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/runnel/runnel/interp/internal/gocell/closure"
)

func (s *Script) statements(list []ast.Stmt) {
	for _, statement := range list {
		if statement != nil && !s.try(statement, func() bool { return s.statement(statement) }) {
			s.compiled([]ast.Stmt{statement}, nil)
		}
	}
}

// try takes back what rewrite has emitted, if it fails.
func (s *Script) try(node ast.Node, rewrite func() bool) bool {
	s.lastEffect = closure.LastEffect(s.info, node)
	before := len(s.lines)
	if rewrite() {
		return true
	}
	s.lines = s.lines[:before]
	return false
}

// statement rewrites a statement, or reports that it is not one for yaegi. No
// loop is, so each of the variables here is declared at most once.
func (s *Script) statement(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.BlockStmt:
		s.statements(statement.List)
		return true
	case *ast.IfStmt:
		return s.ifStatement(statement)
	case *ast.ExprStmt:
		call, ok := ast.Unparen(statement.X).(*ast.CallExpr)
		if ok {
			_, ok = s.call(call, true)
		}
		return ok
	case *ast.AssignStmt:
		targets, ok := s.variables(statement.Lhs)
		return ok && (statement.Tok == token.ASSIGN || statement.Tok == token.DEFINE) && s.assign(targets, statement.Rhs)
	}
	return false
}

func (s *Script) ifStatement(statement *ast.IfStmt) bool {
	s.statements([]ast.Stmt{statement.Init})
	s.lastEffect = closure.LastEffect(s.info, statement.Cond)
	test, ok := s.operand(statement.Cond, types.Typ[types.Bool])
	if !ok {
		return false
	}
	s.emit("if %s {", s.store(test, types.Typ[types.Bool]))
	s.statements(statement.Body.List)
	s.emit("} else {")
	s.statements([]ast.Stmt{statement.Else})
	s.emit("}")
	return true
}

// variables returns the variables that the expressions name, with nil for a blank.
func (s *Script) variables(list []ast.Expr) (vars []*types.Var, ok bool) {
	for _, e := range list {
		name, ok := e.(*ast.Ident)
		if !ok {
			return nil, false
		}
		v, _ := s.info.ObjectOf(name).(*types.Var)
		if name.Name == "_" {
			v = nil
		} else if !isOwn(v) {
			return nil, false
		}
		vars = append(vars, v)
	}
	return vars, true
}

// isOwn tells a cell's variable from one that a dot import has brought in.
func isOwn(v *types.Var) bool { return v != nil && v.Pkg().Name() == "main" }

// assign rewrites the assignment of one expression to some variables.
func (s *Script) assign(targets []*types.Var, list []ast.Expr) bool {
	if len(list) != 1 || len(targets) == 1 && targets[0] == nil {
		return false
	}
	var values []string
	if len(targets) == 1 {
		value, ok := s.operand(list[0], targets[0].Type())
		if !ok {
			return false
		}
		values = append(values, value)
	} else if call, ok := ast.Unparen(list[0]).(*ast.CallExpr); !ok || !s.fits(call, targets) {
		return false
	} else if values, ok = s.call(call, true); !ok {
		return false
	}
	for i, target := range targets {
		if target != nil {
			s.set(values[i], s.place(s.unit.Variable(target)))
		}
	}
	return true
}

// fits reports whether the results of a call need no conversion.
func (s *Script) fits(call *ast.CallExpr, targets []*types.Var) bool {
	for i, t := range closure.TypesOf(s.typeOf(call)) {
		if targets[i] != nil && !types.Identical(t, targets[i].Type()) {
			return false
		}
	}
	return true
}

// set emits the evaluation of an expression into a place for each of its values.
// Yaegi loses some values unless they go to new variables first.
func (s *Script) set(expression string, places ...string) {
	if len(places) == 0 {
		s.emit("%s", expression)
		return
	}
	names := make([]string, len(places))
	for i := range names {
		names[i] = fmt.Sprint("v", i)
	}
	s.emit("{ %s := %s", strings.Join(names, ", "), expression)
	for i, place := range places {
		s.emit("%s = %s", place, names[i])
	}
	s.emit("}")
}

// store emits the evaluation of an expression into a new variable, and returns that.
func (s *Script) store(expression string, t types.Type) string {
	variable := s.place(reflect.New(s.unit.Type(t)))
	s.set(expression, variable)
	return variable
}

// operand returns an expression of type t that has no effects, after emitting
// the calls of e.
func (s *Script) operand(e ast.Expr, t types.Type) (string, bool) {
	if types.Identical(s.typeOf(e), t) {
		if text, ok := s.plain(e); ok {
			return text, true
		}
	}
	evaluate := s.bind(s.unit.Expression(e, []types.Type{t})) + "()"
	_, isCall := ast.Unparen(e).(*ast.CallExpr)
	switch {
	case e.End() < s.lastEffect && !isSimple(s.info, e) && (!isCall || closure.LastEffect(s.info, e) != e.End()):
		return "", false // some of it is evaluated before the later call, and some after
	case closure.LastEffect(s.info, e) != token.NoPos:
		return s.store(evaluate, t), true
	}
	return evaluate, true
}

// isSimple reports whether it makes no difference when e's parts are evaluated,
// so long as e is evaluated late.
func isSimple(info *types.Info, e ast.Expr) bool {
	switch e.(type) {
	case *ast.Ident, *ast.FuncLit:
		return true
	}
	return info.Types[e].Value != nil
}

// plain rewrites the expressions that yaegi itself evaluates.
func (s *Script) plain(e ast.Expr) (text string, ok bool) {
	if s.info.Types[e].Value != nil {
		return s.place(s.unit.Constant(e)), true
	}
	before := len(s.lines)
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, isVar := s.info.Uses[e].(*types.Var); isVar && isOwn(v) {
			return s.place(s.unit.Variable(v)), true
		}
	case *ast.CallExpr:
		if results, ok := s.call(e, true); ok {
			return results[0], true
		}
	case *ast.BinaryExpr:
		if text, ok = s.binary(e); ok {
			return text, true
		}
	}
	s.lines = s.lines[:before]
	return "", false
}

// binary rewrites the operators that cannot panic, for the common types.
func (s *Script) binary(e *ast.BinaryExpr) (string, bool) {
	t := s.typeOf(e.X)
	common := t == types.Typ[types.Int] || t == types.Typ[types.Float64] || t == types.Typ[types.String]
	if !common || t != s.typeOf(e.Y) || s.typeOf(e) != t && s.typeOf(e) != types.Typ[types.Bool] {
		return "", false
	}
	switch e.Op {
	case token.ADD, token.SUB, token.MUL, token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		x, xOK := s.operand(e.X, t)
		y, yOK := s.operand(e.Y, t)
		return fmt.Sprintf("((%s) %s (%s))", x, e.Op, y), xOK && yOK
	}
	return "", false
}

// call emits a call of a compiled function, and returns its results. They are
// checked for errors unless the cell does that itself.
func (s *Script) call(e *ast.CallExpr, checked bool) (results []string, ok bool) {
	call, ok := s.unit.Call(e, checked)
	if !ok {
		return nil, false
	}
	args, ok := s.arguments(e, call)
	if !ok {
		return nil, false
	}
	var pointers []reflect.Value
	for out := range call.Func.Type().Outs() {
		pointers = append(pointers, reflect.New(out))
		results = append(results, s.place(pointers[len(pointers)-1]))
	}
	s.emit("%s()", s.bind(reflect.ValueOf(call.Before)))
	s.set(fmt.Sprintf("%s(%s)", s.bind(call.Func), strings.Join(args, ", ")), results...)
	s.emit("%s()", s.bind(reflect.ValueOf(func() { call.After(pointers) })))
	return results, true
}

// arguments emits the evaluation of a call's receiver and arguments, and returns
// variables that hold them.
func (s *Script) arguments(e *ast.CallExpr, call closure.Call) (args []string, ok bool) {
	signature := s.typeOf(e.Fun).(*types.Signature)
	params := closure.TypesOf(signature.Params())
	fixed := len(params)
	if signature.Variadic() && !e.Ellipsis.IsValid() {
		fixed--
		elem := params[fixed].(*types.Slice).Elem()
		for params = params[:fixed]; len(params) < len(e.Args); {
			params = append(params, elem)
		}
	}
	if len(e.Args) == 1 && len(closure.TypesOf(s.typeOf(e.Args[0]))) > 1 {
		return nil, false
	}
	if call.Receiver != nil {
		receiver, ok := s.receiver(e.Fun.(*ast.SelectorExpr), call.Receiver)
		if !ok {
			return nil, false
		}
		args, params, fixed = append(args, receiver), append([]types.Type{call.Receiver}, params...), fixed+1
	}
	for _, arg := range e.Args {
		operand, ok := s.operand(arg, params[len(args)])
		if !ok {
			return nil, false
		}
		args = append(args, operand)
	}
	return s.pass(args, call.Func.Type(), fixed), true
}

func (s *Script) receiver(selector *ast.SelectorExpr, t types.Type) (string, bool) {
	if inner, ok := ast.Unparen(selector.X).(*ast.CallExpr); ok && selector.Sel.Name == "Err" {
		results, ok := s.call(inner, false)
		if !ok {
			return "", false
		}
		return results[0], true
	}
	return s.operand(selector.X, t)
}

// pass emits the storing of arguments in variables. Those after the fixed ones
// go into one slice.
func (s *Script) pass(args []string, fn reflect.Type, fixed int) (variables []string) {
	var rest reflect.Value
	for i := range fn.NumIn() {
		pointer := reflect.New(fn.In(i))
		variables = append(variables, s.place(pointer))
		if i < fixed {
			s.set(args[i], variables[i])
		} else if n := len(args) - fixed; n > 0 {
			rest = pointer.Elem()
			rest.Set(reflect.MakeSlice(fn.In(i), n, n))
		}
	}
	for i, arg := range args[fixed:] {
		s.set(arg, s.place(rest.Index(i).Addr()))
	}
	return variables
}
