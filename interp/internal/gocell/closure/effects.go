package closure

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unsafe"

	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// effects records what a function may change outside itself. The engine runs a
// function that changes a variable on one goroutine only. Where it is unsure,
// the analysis says that it does, which costs only speed.
type effects struct {
	writes string // the name of such a variable
	// callsFrom names an outer variable that holds a function which it calls.
	callsFrom string
	// writesArguments is set if it changes what a parameter points to.
	writesArguments bool
	calls           []effectCall
	// engineMethods lists those that it calls, such as "RuntimeContext.Key".
	engineMethods []string
	// funcVariables finds the outer func variables that it uses.
	funcVariables []func(*closure) unsafe.Pointer
}

// effectCall is a use of a declared function.
type effectCall struct {
	fn *function
	// shared names an outer variable whose memory the arguments lead to.
	shared string
	// passesOn is set if they lead to what the caller's own parameters do.
	passesOn bool
}

// anyParameter stands for whatever the function's parameters lead to.
var anyParameter = types.NewVar(token.NoPos, nil, "", nil)

// Writes names an outer variable that the closure may change, or returns "".
func (cl *closure) Writes() string {
	name := cl.writes(map[any]bool{}, true)
	if name != "" {
		cl.fn.machine.concurrent.Store(true) // cells may use it while a job does
	}
	return name
}

// writes, if it is cautious, suspects every function that is kept in a field or element.
func (cl *closure) writes(seen map[any]bool, cautious bool) string {
	if seen[cl] {
		return ""
	}
	seen[cl] = true
	e := &cl.fn.effects
	if e.writes != "" {
		return e.writes
	}
	if cautious && e.callsFrom != "" {
		return e.callsFrom
	}
	for _, call := range e.calls {
		if call.shared != "" && call.fn.writesArguments(map[*function]bool{}) {
			return call.shared
		}
		if !seen[call.fn] {
			seen[call.fn] = true
			if name := (&closure{fn: call.fn}).writes(seen, cautious); name != "" {
				return name
			}
		}
	}
	for _, find := range e.funcVariables {
		if word := *(*unsafe.Pointer)(find(cl)); word != nil && closureOf(word) != nil {
			if name := closureOf(word).writes(seen, cautious); name != "" {
				return name
			}
		}
	}
	return ""
}

// Uses reports whether the closure, or what it calls, calls a method of the engine's.
func (cl *closure) Uses(method string) bool { return cl.uses(method, map[*function]bool{}) }

func (cl *closure) uses(method string, seen map[*function]bool) bool {
	if seen[cl.fn] {
		return false
	}
	seen[cl.fn] = true
	e := &cl.fn.effects
	return slices.Contains(e.engineMethods, method) ||
		slices.ContainsFunc(e.calls, func(call effectCall) bool { return (&closure{fn: call.fn}).uses(method, seen) }) ||
		slices.ContainsFunc(e.funcVariables, func(find func(*closure) unsafe.Pointer) bool {
			word := *(*unsafe.Pointer)(find(cl))
			return word != nil && closureOf(word) != nil && closureOf(word).uses(method, seen)
		})
}

func (fn *function) writesArguments(seen map[*function]bool) bool {
	if seen[fn] {
		return false
	}
	seen[fn] = true
	return fn.effects.writesArguments || slices.ContainsFunc(fn.effects.calls, func(call effectCall) bool {
		return call.passesOn && call.fn.writesArguments(seen)
	})
}

// root returns the variable that e is reached from, and whether a pointer, slice
// or map lies on the way.
func (c *compiler) root(e ast.Expr) (v *types.Var, indirect bool) {
	for {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			return c.rootOfResult(call), true
		}
		switch x := ast.Unparen(e).(type) {
		case *ast.Ident:
			v, _ = c.info.ObjectOf(x).(*types.Var)
			return v, indirect
		case *ast.SelectorExpr:
			selection := c.info.Selections[x]
			if selection == nil {
				return nil, false
			}
			e, indirect = x.X, indirect || selection.Indirect()
		case *ast.IndexExpr:
			e, indirect = x.X, indirect || !is[*types.Array](c.info.TypeOf(x.X))
		case *ast.StarExpr:
			e, indirect = x.X, true
		case *ast.SliceExpr:
			e = x.X
		case *ast.TypeAssertExpr:
			e = x.X
		case *ast.UnaryExpr:
			e = x.X
		default:
			return nil, false
		}
	}
}

// rootOfResult returns the variable that a cell's function or method may return
// a part of: its receiver, or a variable of the session that it names in a return.
func (c *compiler) rootOfResult(call *ast.CallExpr) (v *types.Var) {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if selection := c.info.Selections[selector]; selection != nil && check.InCell(selection.Obj()) {
			v, _ = c.root(selector.X)
		}
		return v
	}
	fn, _ := c.info.Uses[c.functionName(call.Fun)].(*types.Func)
	b, ok := c.bodies[fn]
	if !ok {
		return nil
	}
	ast.PreorderStack(b.decl, nil, func(node ast.Node, stack []ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && slices.ContainsFunc(stack, isReturn) {
			if used, _ := b.source.info.Uses[name].(*types.Var); c.globals[used] != nil && !is[*types.Basic](used.Type()) {
				v = used
			}
		}
		return v == nil
	})
	return v
}

func isReturn(node ast.Node) bool {
	_, ok := node.(*ast.ReturnStmt)
	return ok
}

func (c *compiler) owns(v *types.Var) bool {
	_, known := c.vars[v]
	_, captured := c.captured[v]
	return known && !captured
}

// reach calls visit for this function and each enclosing one, with the outer
// variable or parameter whose memory e may be.
func (c *compiler) reach(e ast.Expr, indirect bool, visit func(*effects, *types.Var)) {
	v, throughPointer := c.root(e)
	indirect = indirect || throughPointer
	for in := c; in != nil && v != nil; in = in.parent {
		for steps := 0; in.owns(v) && steps <= len(in.aliases); steps++ {
			if v = in.aliases[v]; !indirect || v == nil {
				return
			}
		}
		if visit(&in.fn.effects, v); v == anyParameter {
			return
		}
	}
}

// noteWrite records an assignment to e, or to what e points to.
func (c *compiler) noteWrite(e ast.Expr, indirect bool) {
	c.reach(e, indirect, func(e *effects, v *types.Var) {
		if v == anyParameter {
			e.writesArguments = true
		} else {
			e.writes = v.Name()
		}
	})
}

func (c *compiler) noteStoredCall(fun ast.Expr) {
	c.reach(fun, true, func(e *effects, v *types.Var) {
		if v == anyParameter {
			e.writesArguments = true
		} else {
			e.callsFrom = v.Name()
		}
	})
}

// noteAlias records that a local variable may lead to the same memory as e.
func (c *compiler) noteAlias(local, e ast.Expr) {
	to, _ := c.root(local)
	if from, _ := c.root(e); from != nil && to != nil && from != to && c.aliases[to] == nil {
		c.aliases[to] = from
	}
}

// noteCall records what a call may do to the memory that its operands lead to.
func (c *compiler) noteCall(e *ast.CallExpr, target callee) {
	if len(target.receiver) > 0 {
		c.noteBound(ast.Unparen(e.Fun).(*ast.SelectorExpr).X, target)
	}
	switch ast.Unparen(e.Fun).(type) {
	case *ast.SelectorExpr, *ast.IndexExpr:
		if target.object == nil { // a function kept in a field or element might do anything
			c.noteStoredCall(e.Fun)
		}
	}
	if isLibrary(target.object) && library.InEngine(target.object) && strings.HasPrefix(target.object.Name(), "Load") {
		c.noteWrite(e.Args[len(e.Args)-1], true) // state is loaded through a pointer
	}
	if isLibrary(target.object) && !changesArguments(target.object) {
		return
	}
	for _, operand := range e.Args {
		if t := c.info.TypeOf(operand); is[*types.Pointer](t) || is[*types.Map](t) || is[*types.Slice](t) || target.static != nil {
			c.noteShared(operand, target)
		}
		if isLibrary(target.object) && target.object.Pkg().Name() != "json" {
			return // only the first is changed
		}
	}
}

// noteBound records what a method may do to its receiver.
func (c *compiler) noteBound(receiver ast.Expr, target callee) {
	if isLibrary(target.object) && library.InEngine(target.object) && check.Receiver(target.object) != nil {
		method := check.Receiver(target.object).Obj().Name() + "." + target.object.Name()
		for in := c; in != nil; in = in.parent {
			in.fn.effects.engineMethods = append(in.fn.effects.engineMethods, method)
		}
	}
	if !isLibrary(target.object) || changesReceiver(target.object) {
		c.noteShared(receiver, target)
	}
}

func (c *compiler) noteShared(operand ast.Expr, target callee) {
	if target.static == nil || isLibrary(target.object) {
		c.noteWrite(operand, true)
		return
	}
	c.reach(operand, true, func(e *effects, v *types.Var) {
		e.calls = append(e.calls, effectCall{fn: target.static, shared: v.Name(), passesOn: v == anyParameter})
	})
}

// noteFunction records a use of a declared function.
func (c *compiler) noteFunction(fn *function) {
	for in := c; in != nil; in = in.parent {
		in.fn.effects.calls = append(in.fn.effects.calls, effectCall{fn: fn})
	}
}

// noteFuncVariable records a use of a func variable, which may be called.
func (c *compiler) noteFuncVariable(v *types.Var) {
	for in := c; in != nil; in = in.parent {
		e := &in.fn.effects
		if p := c.globals[v]; p != nil {
			e.funcVariables = append(e.funcVariables, func(*closure) unsafe.Pointer { return p })
		} else if i, ok := in.captured[v]; ok {
			e.funcVariables = append(e.funcVariables, func(cl *closure) unsafe.Pointer { return cl.captured[i] })
		}
	}
}

// changesReceiver reports whether a compiled method is unsafe for concurrent use.
func changesReceiver(method *types.Func) bool {
	base := check.Receiver(method)
	if base == nil || base.Obj().Pkg() == nil || library.InEngine(method) {
		return false
	}
	name := base.Obj().Pkg().Path() + "." + base.Obj().Name()
	if types.IsInterface(base) {
		return strings.HasPrefix(name, "io.") || strings.HasPrefix(name, "hash.")
	}
	shareable := []string{"regexp.", "sync.", "sync/atomic.", "time.", "log.", "os.", "net.", "net/", "text/template.", "encoding/base", "strings.Replacer"}
	return is[*types.Pointer](method.Signature().Recv().Type()) &&
		!slices.ContainsFunc(shareable, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// changesArguments reports whether a compiled function writes to an argument.
func changesArguments(fn *types.Func) bool {
	changing := []string{
		"sort.S", "sort.Ints", "sort.Float64s", "container/heap.", "fmt.Fprint", "io.Copy", "io.WriteString", "encoding/json.Unmarshal",
		"slices.Sort", "slices.Reverse", "slices.Delete", "slices.Compact", "maps.Copy", "maps.Insert", "maps.Delete",
	}
	name := fn.FullName()
	return !strings.Contains(name, "Sorted") && !strings.Contains(name, "Search") &&
		slices.ContainsFunc(changing, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
