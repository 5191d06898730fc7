package export

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// The starts of the names of the engine's methods that change their receiver, and
// of those that change a catalog.
var (
	setters    = []string{"Set", "Enable", "Disable", "Register", "Name", "UID", "SlotSharingGroup", "StartNewChain", "WithForwarded"}
	registrars = []string{"Register", "Create", "Drop", "Use"}
	// outsideChanges starts the functions of package os that later code may depend on.
	outsideChanges = []string{"Write", "Create", "OpenFile", "Mkdir", "Remove", "Rename", "Ch", "Setenv", "Unsetenv", "Copy", "Symlink", "Link", "Truncate"}
)

func startsWithAny(name string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
}

// inspect finds what a unit of Go uses and does.
func (h *history) inspect(u *unit) {
	if decl, ok := u.node.(*ast.FuncDecl); ok && decl.Recv != nil {
		at := slices.IndexFunc(u.Go.Funcs, func(f check.Func) bool { return f.Decl == decl })
		if named := check.Receiver(u.Go.Funcs[at].Object); named != nil && h.symbols[named.Obj()] != nil {
			u.method = &method{h.symbols[named.Obj()], decl.Name.Name}
			u.method.receiver.methods = append(u.method.receiver.methods, u)
		}
	}
	ast.PreorderStack(u.node, nil, func(n ast.Node, stack []ast.Node) bool {
		into := &u.now
		if slices.ContainsFunc(stack, isFunction) {
			into = &u.later
		}
		switch n := n.(type) {
		case *ast.Ident:
			if s := h.symbolOf(u, n); s != nil && u.Go.Info.Uses[n] != nil {
				if u.uses = append(u.uses, s); mayChange(u.Go.Info, s, n, stack) {
					into.changes = append(into.changes, s)
				}
			}
		case *ast.BasicLit:
			if text, err := strconv.Unquote(n.Value); err == nil && n.Kind == token.STRING && !isDefinition(u.Go.Info, n, stack) {
				into.addWords(text)
			}
		case *ast.AssignStmt:
			into.isGeneral = into.isGeneral || slices.ContainsFunc(n.Lhs, func(target ast.Expr) bool { return namesPackage(u.Go.Info, target) })
		case *ast.CallExpr:
			h.inspectCall(u, n, into)
		}
		return true
	})
}

// namesPackage finds the package of a variable such as time.Local, on which any code may depend.
func namesPackage(info *types.Info, target ast.Expr) bool {
	for n := range ast.Preorder(target) {
		if name, ok := n.(*ast.Ident); ok {
			_, isPackage := info.Uses[name].(*types.PkgName)
			return isPackage
		}
	}
	return false
}

// isDefinition reports whether a literal is the SQL or the name that inspectCall looks into.
func isDefinition(info *types.Info, literal ast.Expr, stack []ast.Node) bool {
	call, ok := stack[len(stack)-1].(*ast.CallExpr)
	if !ok || len(call.Args) == 0 || call.Args[0] != literal {
		return false
	}
	callee := calleeOf(info, call)
	return callee != nil && library.InEngine(callee) && startsWithAny(callee.Name(), []string{"Register", "ExecuteSQL", "SQLUpdate"})
}

func isFunction(n ast.Node) bool {
	_, isLiteral := n.(*ast.FuncLit)
	_, isDeclared := n.(*ast.FuncDecl)
	return isLiteral || isDeclared
}

// calleeOf returns the declared function or method that is called, or nil.
func calleeOf(info *types.Info, call *ast.CallExpr) *types.Func {
	var name *ast.Ident
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		name = fun
	case *ast.SelectorExpr:
		name = fun.Sel
	}
	callee, _ := info.Uses[name].(*types.Func)
	return callee
}

func packageOf(object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	return object.Pkg().Path()
}

func isEngineType(t types.Type, name string) bool {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && library.InEngine(named.Obj()) && (name == "" || named.Obj().Name() == name)
}

func (h *history) inspectCall(u *unit, call *ast.CallExpr, into *effects) {
	info := u.Go.Info
	callee := calleeOf(info, call)
	if callee == nil {
		return
	}
	name, from := callee.Name(), packageOf(callee)
	if from == "os" && callee.Signature().Recv() == nil && startsWithAny(name, outsideChanges) || from == "os/exec" || name == "Seed" {
		into.isGeneral = true
	}
	if !library.InEngine(callee) {
		return
	}
	var first string
	var isConstant bool
	if len(call.Args) > 0 {
		if value := info.Types[call.Args[0]].Value; value != nil && value.Kind() == constant.String {
			first, isConstant = constant.StringVal(value), true
		}
	}
	ofTables := path.Base(from) == "table"
	for _, arg := range call.Args {
		into.buildsSQL = into.buildsSQL || ofTables && info.Types[arg].Value == nil && types.Identical(info.TypeOf(arg), types.Typ[types.String])
	}
	into.addsSinks = into.addsSinks || name == "SQLUpdate" || isEngineType(info.TypeOf(call), "Sink")
	into.executes = into.executes || strings.HasPrefix(name, "Execute") || name == "Collect" || name == "Preview"
	switch runsSQL := name == "SQLUpdate" || strings.HasPrefix(name, "ExecuteSQL"); {
	case runsSQL && isConstant:
		into.addSQL(first)
	case runsSQL:
		into.isGeneral = into.isGeneral || !u.Ran
	case ofTables && strings.HasPrefix(name, "Register") && isConstant && !strings.Contains(name, "Catalog"):
		into.catalog = append(into.catalog, registered(first, map[bool]string{true: "FUNCTION", false: "TABLE"}[name == "RegisterFunction"]))
	case ofTables && startsWithAny(name, registrars):
		into.isGeneral = true
	case startsWithAny(name, setters):
		h.inspectSetter(u, call, into)
	}
}

// inspectSetter finds the variable whose stream, sink or settings a call changes.
func (h *history) inspectSetter(u *unit, call *ast.CallExpr, into *effects) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return
	}
	receiver := u.Go.Info.TypeOf(selector.X)
	name, isVariable := selector.X.(*ast.Ident)
	switch {
	case receiver == nil:
	case isVariable && h.symbolOf(u, name) != nil && h.symbolOf(u, name).definer != nil && !isEngineType(receiver, "Config"):
		into.changes = append(into.changes, h.symbolOf(u, name))
	case isEngineType(receiver, "Environment") || strings.HasSuffix(receiver.String(), "Config"):
		into.isGeneral = true
	}
}

// mayChange reports whether a use of a variable could change its value, or what that
// refers to. Stack holds the nodes around the use.
func mayChange(info *types.Info, s *symbol, use *ast.Ident, stack []ast.Node) bool {
	if _, isVariable := s.object.(*types.Var); !isVariable {
		return false
	}
	part, around := partOf(info, use, stack)
	switch around := around.(type) {
	case *ast.AssignStmt:
		if slices.Contains(around.Lhs, part) {
			return true
		}
	case *ast.RangeStmt:
		if around.X != part {
			return true
		}
		if container, ok := info.TypeOf(part).Underlying().(interface{ Elem() types.Type }); ok {
			_, isChannel := container.(*types.Chan)
			return isChannel || isShared(container.Elem(), map[types.Type]bool{})
		}
	case *ast.IncDecStmt:
		return true
	case *ast.UnaryExpr:
		return around.Op == token.AND || around.Op == token.ARROW
	case *ast.SelectorExpr: // a method
		receiver := info.Uses[around.Sel].(*types.Func).Signature().Recv().Type()
		_, isPointer := receiver.(*types.Pointer)
		return !isEngineType(info.TypeOf(part), "") && (isPointer || isShared(info.TypeOf(part), map[types.Type]bool{}))
	case *ast.CallExpr:
		if around.Fun == part && s.definer.isInert() || around.Fun != part && onlyReads(info, around) {
			return false
		}
	case *ast.ExprStmt, *ast.BinaryExpr:
		return false
	}
	return isShared(info.TypeOf(part), map[types.Type]bool{})
}

// partOf follows a variable to the field or element of it that is used, and returns
// the node around that too.
func partOf(info *types.Info, part ast.Expr, stack []ast.Node) (ast.Expr, ast.Node) {
	for _, around := range slices.Backward(stack) {
		var whole ast.Expr
		switch around := around.(type) {
		case *ast.SelectorExpr:
			if _, isMethod := info.Uses[around.Sel].(*types.Func); !isMethod {
				whole = around.X
			}
		case *ast.IndexExpr:
			whole = around.X
		case *ast.SliceExpr:
			whole = around.X
		case *ast.StarExpr:
			whole = around.X
		case *ast.ParenExpr:
			whole = around.X
		}
		if whole != part {
			return part, around
		}
		part = around.(ast.Expr)
	}
	return part, nil
}

func onlyReads(info *types.Info, call *ast.CallExpr) bool {
	if name, ok := call.Fun.(*ast.Ident); ok && info.Uses[name] == types.Universe.Lookup(name.Name) {
		return name.Name == "len" || name.Name == "cap"
	}
	callee := calleeOf(info, call)
	return callee != nil && (library.InEngine(callee) || packageOf(callee) == "strings" ||
		packageOf(callee) == "fmt" && startsWithAny(callee.Name(), []string{"Print", "Sprint", "Errorf"}))
}

// isShared reports whether whoever gets a copy of a value could change the original.
// The engine's values change only through their setters.
func isShared(t types.Type, seen map[types.Type]bool) bool {
	if t == nil || seen[t] || isEngineType(t, "") || t.String() == "time.Time" || t.String() == "error" {
		return false
	}
	seen[t] = true
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Array:
		return isShared(t.Elem(), seen)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return isShared(f.Type(), seen) })
	default:
		return true
	}
}
