package closure

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// callee is something to call.
type callee struct {
	// signature has no receiver.
	signature *types.Signature
	// Either static or fn is set. The value fn must be read before the receiver.
	static   *function
	fn       value
	receiver []value // none or one
	// object is the declared function or method, if that is known.
	object *types.Func
}

// callSite is what a call needs to know of its place in the code.
type callSite struct {
	span  *diag.Span
	depth int32
	// watched calls are reported to the hooks, and so are the results of checked ones.
	watched, checked bool
}

func (c *compiler) call(e *ast.CallExpr) []value {
	switch fun := c.info.Types[e.Fun]; {
	case fun.IsType():
		return []value{c.conversion(e)}
	case fun.IsBuiltin():
		return c.builtin(e)
	}
	if selector, ok := e.Fun.(*ast.SelectorExpr); ok && selector.Sel.Name == "Err" {
		c.unchecked[ast.Unparen(selector.X)] = true
	}
	target := c.callee(e.Fun)
	args := c.arguments(e, target)
	return c.invoke(target, args, c.callSite(e, target))
}

func (c *compiler) callSite(e *ast.CallExpr, target callee) callSite {
	site := callSite{span: c.callSpan(e), depth: callDepth + 2*c.nesting}
	site.watched = site.span != nil && isWatched(target.object)
	site.checked = site.watched && !c.unchecked[e]
	c.noteCall(e, target)
	return site
}

// callee compiles the function of a call, or a function that is used as a value.
func (c *compiler) callee(e ast.Expr) callee {
	signature := c.typeOf(e).Underlying().(*types.Signature)
	if name := c.functionName(e); name != nil {
		return c.function(name, signature)
	}
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		if selection := c.info.Selections[selector]; selection != nil && selection.Kind() == types.MethodVal {
			return c.selectedMethod(c.expr(selector.X), selector, signature)
		}
	}
	return callee{signature: signature, fn: c.expr(e)}
}

// functionName returns the name in e if e is a declared function, perhaps with
// a package and type arguments.
func (c *compiler) functionName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if _, ok := c.info.Uses[e].(*types.Func); ok {
			return e
		}
	case *ast.SelectorExpr:
		if c.info.Selections[e] == nil {
			return c.functionName(e.Sel)
		}
	case *ast.IndexExpr:
		return c.functionName(e.X)
	case *ast.IndexListExpr:
		return c.functionName(e.X)
	}
	return nil
}

func (c *compiler) function(name *ast.Ident, signature *types.Signature) callee {
	obj := c.info.Uses[name].(*types.Func)
	instance, generic := c.info.Instances[name]
	if generic {
		signature = c.subst.apply(instance.Type).(*types.Signature)
	}
	target := callee{signature: signature, object: obj}
	if _, ok := c.bodyOf(obj); ok {
		target.static = c.declared(obj, signature, c.subst.applyAll(instance.TypeArgs))
		c.noteFunction(target.static)
	} else {
		target.fn = c.compiledFunction(obj, nil)
	}
	return target
}

func (c *compiler) compiledFunction(obj *types.Func, receiver types.Type) value {
	word, ok := c.symbol(obj, receiver)
	if !ok {
		c.refuse("the generic function "+obj.Pkg().Name()+"."+obj.Name(), "write it out for the types that you need")
	}
	return c.funcValue(pointerType, word)
}

// symbol returns a compiled function, or a method that takes its receiver first.
func (u *Unit) symbol(obj *types.Func, receiver types.Type) (word unsafe.Pointer, ok bool) {
	var fn reflect.Value
	if receiver == nil {
		fn, ok = library.Symbol(obj)
	} else if obj == obj.Origin() {
		var method reflect.Method
		method, ok = u.Type(receiver).MethodByName(obj.Name())
		fn = method.Func
	}
	if !ok {
		return nil, false
	}
	replacement, replaced := u.overrides[obj.FullName()]
	if !replaced {
		return funcWord(fn.Interface()), true
	}
	if reflect.TypeOf(replacement) != fn.Type() {
		u.fail(diag.Errorf(u.at, diag.Internal, "%s is replaced by a %T", obj.FullName(), replacement))
	}
	return funcWord(replacement), true
}

// selectedMethod is method for a selector that was checked with a signature.
func (c *compiler) selectedMethod(receiver value, selector *ast.SelectorExpr, signature *types.Signature) callee {
	target := c.method(receiver, c.info.Selections[selector].Obj().Pkg(), selector.Sel.Name, c.site(selector.Sel))
	if !types.Identical(target.signature, signature) {
		c.fail(diag.Errorf(c.at, diag.Type, "method %s has another signature than when this was declared", selector.Sel.Name).
			Hintf("declare this again"))
	}
	return target
}

// method finds a method by name, following embedded fields to its receiver.
func (c *compiler) method(x value, pkg *types.Package, name string, site *diag.Span) callee {
	found, path, _ := types.LookupFieldOrMethod(x.typ, true, pkg, name)
	obj := found.(*types.Func)
	for _, i := range path[:len(path)-1] {
		x = c.field(x, i, site)
	}
	signature := obj.Signature()
	target := callee{object: obj, signature: types.NewSignatureType(nil, nil, nil, signature.Params(), signature.Results(), signature.Variadic())}
	if types.IsInterface(x.typ) {
		return c.interfaceMethod(target, x, site)
	}
	switch wantsPointer := is[*types.Pointer](signature.Recv().Type()); {
	case wantsPointer && !is[*types.Pointer](x.typ):
		x = c.addressOf(x)
	case !wantsPointer && is[*types.Pointer](x.typ):
		x = c.dereference(x, site)
	}
	target.receiver = []value{x}
	if _, ok := c.bodyOf(obj.Origin()); ok {
		target.static = c.declared(obj.Origin(), withReceiver(x.typ, signature), typeArguments(x.typ))
		c.noteFunction(target.static)
	} else {
		target.fn = c.compiledFunction(obj, x.typ)
	}
	return target
}

func typeArguments(receiver types.Type) []types.Type {
	if pointer, ok := receiver.Underlying().(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	return slices.Collect(types.Unalias(receiver).(*types.Named).TypeArgs().Types())
}

func (c *compiler) interfaceMethod(target callee, x value, site *diag.Span) callee {
	method, _ := x.rt.MethodByName(target.object.Name())
	index, iface, data := method.Index, read[rtype.Interface](x), c.temporary(pointerType)
	slot := data.slot
	target.fn = c.computed(pointerType, func(f *frame) unsafe.Pointer {
		i := iface(f)
		if i.Table == nil {
			f.panicNil(site)
		}
		*(*unsafe.Pointer)(f.at(slot)) = i.Data
		return rtype.MethodOf(i.Table, index)
	})
	target.receiver = []value{data}
	return target
}

// arguments returns one value for each parameter.
func (c *compiler) arguments(e *ast.CallExpr, target callee) []value {
	args := c.valueList(e.Args, 1)
	params := TypesOf(target.signature.Params())
	if last := len(params) - 1; target.signature.Variadic() && !e.Ellipsis.IsValid() {
		args = append(args[:last:last], c.pack(params[last], args[last:]))
	}
	for i := range args {
		args[i] = c.convert(args[i], params[i])
	}
	if startsGoroutine(target.object) {
		args[len(args)-1] = c.detach(args[len(args)-1])
	}
	return args
}

// detach returns a func() that is fit to be the start of a goroutine.
func (c *compiler) detach(fn value) value {
	m, word := c.Machine, read[unsafe.Pointer](fn)
	m.concurrent.Store(true)
	return c.computed(fn.typ, func(f *frame) unsafe.Pointer {
		run := word(f)
		return funcWord(gotype.Carry(func() { m.detached(*(*func())(unsafe.Pointer(&run))) }))
	})
}

// invoke emits a call and returns its results.
func (c *compiler) invoke(target callee, args []value, site callSite) []value {
	args = slices.Concat(target.receiver, args)
	params := make([]types.Type, len(args))
	for i, arg := range args {
		params[i] = arg.typ
	}
	l := c.newLayout(signatureOf(params, TypesOf(target.signature.Results())))
	writers := make([]writer, len(args))
	for i, arg := range args {
		writers[i] = arg.writer(l.params[i].offset)
	}
	call := &invocation{callSite: site, machine: c.Machine, layout: l, args: writers, block: l.reserve(&c.frame)}
	if fn := target.static; fn != nil {
		c.emit(func(f *frame) flow { return call.interpreted(f, fn, nil) })
	} else {
		call.caller = l.caller()
		c.emit(call.dynamic(read[unsafe.Pointer](target.fn)))
	}
	results := slotsOf(l.results, call.block)
	for i := range results {
		results[i].settled = true
	}
	return results
}

// invocation is a compiled call. Its results go to a block in the caller's frame.
type invocation struct {
	callSite
	machine *Machine
	layout  *layout
	caller  *rtype.Caller
	args    []writer
	block   uintptr
}

//go:noinline
func (call *invocation) dynamic(fn func(*frame) unsafe.Pointer) stmt {
	return func(f *frame) flow {
		word := fn(f)
		if word == nil {
			f.panicNil(call.span)
		}
		if cl := closureOf(word); cl != nil {
			return call.interpreted(f, cl.fn, cl)
		}
		return call.compiled(f, word)
	}
}

func (call *invocation) interpreted(f *frame, fn *function, cl *closure) flow {
	f.mark(call.span)
	g := f.enter(fn, call.depth)
	g.closure = cl
	for _, write := range call.args {
		write(f, g.block())
	}
	fn.body(g)
	call.layout.moveResults(f.at(call.block), g.block())
	g.leave()
	return next
}

func (call *invocation) compiled(f *frame, word unsafe.Pointer) flow {
	block := f.at(call.block)
	for _, write := range call.args {
		write(f, block)
	}
	f.mark(call.span)
	if call.watched && f.foreground {
		call.machine.beforeCall(call.span)
	}
	if receive := gotype.Receiver(word); receive != nil {
		receive(unsafe.Add(block, call.layout.params[0].offset))
	} else {
		call.caller.Call(word, block)
	}
	f.thread.pollUnlessLeaving()
	if call.checked && f.foreground {
		for _, result := range call.layout.results {
			call.machine.afterCall(call.span, reflect.NewAt(result.rt, unsafe.Add(block, result.offset)).Elem().Interface())
		}
	}
	return next
}

// forward compiles a function that passes its parameters on to another.
func (c *compiler) forward(site callSite, find func(params []value) (callee, []value)) {
	c.fn.wrapper = true
	site.depth = callDepth
	c.finish(func() {
		target, args := find(c.params)
		if results := c.invoke(target, args, site); len(c.results) > 0 {
			c.returnValues(results)
		}
	})
}

// hold returns the parent's callee as it was when the closure was made.
func (c *compiler) hold(target callee) callee {
	if target.static == nil {
		target.fn = c.captureCopy(target.fn)
	}
	if len(target.receiver) > 0 {
		target.receiver = []value{c.captureCopy(target.receiver[0])}
	}
	return target
}

// functionValue returns a function or a bound method as a value.
func (c *compiler) functionValue(e ast.Expr) value {
	target := c.callee(e)
	t := types.Type(target.signature)
	if len(target.receiver) == 0 && target.static != nil {
		c.history.addValue(target.static)
		return c.funcValue(t, newClosure(target.static, nil).word())
	}
	if len(target.receiver) == 0 {
		return c.retype(target.fn, t)
	}
	in := c.inner(target.signature)
	in.forward(callSite{span: c.site(e)}, func(params []value) (callee, []value) {
		if target.static != nil {
			in.noteFunction(target.static)
		}
		return in.hold(target), params
	})
	in.noteBound(e.(*ast.SelectorExpr).X, target)
	return c.closureValue(t, in)
}

// methodExpression compiles T.Method.
func (c *compiler) methodExpression(e *ast.SelectorExpr) value {
	signature := c.typeOf(e).(*types.Signature)
	in := c.inner(signature)
	in.forward(callSite{}, func(params []value) (callee, []value) {
		return in.method(params[0], c.info.Selections[e].Obj().Pkg(), e.Sel.Name, c.site(e)), params[1:]
	})
	return c.closureValue(signature, in)
}

// postponed evaluates the operands of a deferred call or a go statement, and
// returns code that makes a closure to finish the call.
func (c *compiler) postponed(e *ast.CallExpr) func(*frame) unsafe.Pointer {
	signature := signatureOf(nil, nil)
	in := c.inner(signature)
	if c.info.Types[e.Fun].IsBuiltin() {
		for _, arg := range e.Args {
			in.preset[arg] = in.captureCopy(c.expr(arg))
		}
		in.fn.wrapper = true
		in.finish(func() { in.builtin(e) })
	} else {
		target := c.callee(e.Fun)
		args := c.arguments(e, target)
		in.forward(c.callSite(e, target), func([]value) (callee, []value) {
			target = in.hold(target)
			for i, arg := range args {
				args[i] = in.captureCopy(arg)
			}
			return target, args
		})
	}
	return read[unsafe.Pointer](c.closureValue(signature, in))
}

func (c *compiler) deferStatement(s *ast.DeferStmt) {
	c.defers = true
	call := c.postponed(s.Call)
	c.do(func(f *frame) { f.defers.calls = append(f.defers.calls, closureOf(call(f))) })
}

func (c *compiler) goStatement(s *ast.GoStmt) {
	m, call := c.Machine, c.postponed(s.Call)
	m.concurrent.Store(true)
	c.do(func(f *frame) {
		cl := closureOf(call(f))
		go m.detached(func() { cl.Call(nil, nil) })
	})
}

// isLibrary reports whether a compiled package declares obj.
func isLibrary(obj *types.Func) bool { return obj != nil && !check.InCell(obj) }
