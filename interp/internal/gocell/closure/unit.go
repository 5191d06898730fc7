package closure

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// Unit is the compiled code of one cell. Its exported methods compile pieces of
// the cell's statements to ordinary Go values, which must be used within Run.
type Unit struct {
	*Machine
	source    source
	instances map[*types.Func][]instance
	queue     []func() // bodies that are still to be compiled
	err       error
	at        diag.Span // where in a cell the compiler is
	root      *frame    // stands for the caller of the cell's statements
}

// instance is a declared function, compiled for some type arguments.
type instance struct {
	args []types.Type
	fn   *function
}

// maxInstances stops a generic function that calls itself with ever larger types.
const maxInstances = 200

func (m *Machine) newUnit() *Unit {
	root := &frame{thread: new(thread), fn: new(function), foreground: true}
	return &Unit{Machine: m, instances: map[*types.Func][]instance{}, root: root}
}

// build calls start, and then compiles all that it has led to.
func (u *Unit) build(start func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			u.fail(diag.Errorf(u.at, diag.Internal, "this code is not supported: compiling it failed: %v", r).
				Hintf("this is a bug in runnel; until it is mended, write the code in another way"))
		}
		u.types.settle(u.err == nil)
		err = u.err
	}()
	start()
	for u.err == nil && len(u.queue)+len(u.types.unbound) > 0 {
		if n := len(u.queue) - 1; n >= 0 {
			next := u.queue[n]
			u.queue = u.queue[:n]
			next()
			continue
		}
		unbound := u.types.unbound
		u.types.unbound = nil
		for _, method := range unbound {
			u.bind(method)
		}
	}
	return nil
}

// fail records the first reason why the cell cannot be compiled.
func (u *Unit) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

func (u *Unit) refuse(what, wayRound string) {
	u.fail(diag.Errorf(u.at, diag.Unsupported, "%s is not supported in cells", what).Hintf("%s", wayRound))
}

// Type returns the run-time form of t.
func (u *Unit) Type(t types.Type) reflect.Type {
	rt := u.types.of(t)
	if err := u.types.err; err != nil {
		u.fail(diag.At(u.at, diag.Unsupported, err))
	}
	return rt
}

// declared returns the code of a function or method that has source. A method
// takes its receiver first.
func (u *Unit) declared(obj *types.Func, signature *types.Signature, args []types.Type) *function {
	for _, known := range u.instances[obj] {
		if slices.EqualFunc(known.args, args, types.Identical) {
			return known.fn
		}
	}
	if len(u.instances[obj]) == maxInstances {
		u.refuse("a generic function with so many instances", "see that "+obj.Name()+" does not call itself with ever larger types")
	}
	b, _ := u.bodyOf(obj)
	c := u.newCompiler(b.source, flatten(signature))
	c.subst, c.fn.site = newSubstitution(b, args), c.site(b.decl.Name)
	c.fn.origin.path = u.history.instancePath(obj, args)
	u.instances[obj] = append(u.instances[obj], instance{args, c.fn})
	at := u.at
	u.queue = append(u.queue, func() {
		u.at = at
		c.compileBody(b.signature, b.decl.Body)
	})
	return c.fn
}

func (u *Unit) bodyOf(obj *types.Func) (body, bool) {
	if decl, info, ok := library.Source(obj); ok {
		return body{decl, obj.Signature(), source{info: info}}, true
	}
	b, ok := u.bodies[obj]
	return b, ok
}

// bind gives code to an entry in a type's table of methods.
func (u *Unit) bind(m unboundMethod) {
	c := u.newCompiler(source{}, withReceiver(m.receiver, m.method.Signature()))
	c.forward(callSite{}, func(params []value) (callee, []value) {
		return c.method(params[0], m.method.Pkg(), m.method.Name(), nil), params[1:]
	})
	if b, ok := u.bodies[m.method.Origin()]; ok {
		c.fn.site = b.source.span(b.decl.Name.Pos(), b.decl.Name.End())
	}
	if base := check.Receiver(m.method); base != nil {
		u.history.methods[base] = append(u.history.methods[base], c.fn)
	}
	m.entry.Set(newClosure(c.fn, nil).word())
}

// Variable returns a pointer to a variable that is declared at most once in a
// run of the cell.
func (u *Unit) Variable(v *types.Var) reflect.Value {
	rt := u.Type(v.Type())
	if u.globals[v] == nil {
		u.globals[v] = rtype.Of(rt).New()
	}
	return reflect.NewAt(rt, u.globals[v])
}

// Constant returns a pointer to the value of a constant expression.
func (u *Unit) Constant(e ast.Expr) reflect.Value {
	tv := u.source.info.Types[e]
	return constantValue(tv.Value, u.Type(tv.Type)).Addr()
}

// Statements returns a function that runs some statements. If the last is an
// expression, its values are stored in the variables results.
func (u *Unit) Statements(list []ast.Stmt, results []*types.Var) func() {
	c := u.newCompiler(u.source, signatureOf(nil, nil))
	c.fn.origin.path = u.root.fn.pathWithin()
	c.findBoxed(&ast.BlockStmt{List: list})
	c.finish(func() {
		c.statements(list, func(last *ast.ExprStmt) {
			for i, v := range c.values(last.X)[:len(results)] {
				c.assign(c.variable(results[i]), c.convert(v, results[i].Type()))
			}
		})
	})
	return func() { u.root.call(newClosure(c.fn, nil)) }
}

// Expression returns a function that evaluates e and converts its values to
// the given types.
func (u *Unit) Expression(e ast.Expr, to []types.Type) reflect.Value {
	c := u.newCompiler(u.source, signatureOf(nil, to))
	c.fn.origin.path = u.root.fn.pathWithin()
	c.findBoxed(e)
	c.finish(func() {
		c.begin(e)
		c.returnValues(c.valueList([]ast.Expr{e}, len(to)))
	})
	return reflect.MakeFunc(c.fn.layout.signature, func([]reflect.Value) []reflect.Value {
		out := c.fn.layout.newResults()
		u.root.callValues(&closure{fn: c.fn}, nil, out)
		return out
	})
}

// Call is a call of a compiled function.
type Call struct {
	// Func takes the receiver of a method first.
	Func reflect.Value
	// Receiver is nil for a function.
	Receiver types.Type
	// Before must run just before Func, and After just after it, with pointers
	// to its results.
	Before func()
	After  func(results []reflect.Value)
}

// Call prepares a call of a compiled function or method. It fails for other
// calls, and for those that need more than passing their arguments.
func (u *Unit) Call(call *ast.CallExpr, checked bool) (Call, bool) {
	obj, receiver := u.compiledCallee(call)
	if obj == nil || startsGoroutine(obj) {
		return Call{}, false
	}
	span := u.source.callSpan(call)
	u.at = *span
	signature := obj.Signature()
	if receiver != nil {
		signature = withReceiver(receiver, signature)
	}
	fn, ok := u.symbol(obj, receiver)
	if !ok {
		return Call{}, false
	}
	watched := library.InEngine(obj)
	return Call{
		Func:     rtype.FuncValue(u.Type(flatten(signature)), fn),
		Receiver: receiver,
		Before: func() {
			u.root.thread.site = span
			if watched {
				u.beforeCall(span)
			}
		},
		After: func(results []reflect.Value) {
			u.root.thread.poll()
			for _, result := range results {
				if watched && checked {
					u.afterCall(span, result.Elem().Interface())
				}
			}
		},
	}, true
}

func (u *Unit) compiledCallee(call *ast.CallExpr) (obj *types.Func, receiver types.Type) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil, nil
	}
	obj, ok = u.source.info.Uses[selector.Sel].(*types.Func)
	if !ok || check.InCell(obj) || obj.Signature().TypeParams().Len() > 0 || obj != obj.Origin() {
		return nil, nil
	}
	if selection := u.source.info.Selections[selector]; selection != nil {
		receiver = obj.Signature().Recv().Type()
		if selection.Kind() != types.MethodVal || types.IsInterface(receiver) || !types.Identical(selection.Recv(), receiver) {
			return nil, nil
		}
	}
	return obj, receiver
}

// Run calls run, which uses the unit's pieces, and returns its panic as an error.
func (u *Unit) Run(run func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = u.root.thread.caught(r).explain()
		}
	}()
	run()
	return nil
}

func (s source) span(start, end token.Pos) *diag.Span {
	if s.cell == nil {
		return nil
	}
	span := s.cell.SpanOf(start, end)
	return &span
}

// callSpan runs from the name of the function to the closing parenthesis.
func (s source) callSpan(call *ast.CallExpr) *diag.Span {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		return s.span(selector.Sel.Pos(), call.End())
	}
	return s.span(call.Pos(), call.End())
}

func (m *Machine) beforeCall(site *diag.Span) {
	if m.options.BeforeCall != nil {
		m.options.BeforeCall(*site)
	}
}

func (m *Machine) afterCall(site *diag.Span, result any) {
	if m.options.AfterCall == nil {
		return
	}
	if err := m.options.AfterCall(result); err != nil {
		panic(&Panic{site: site, value: err, fatal: true})
	}
}

// isWatched reports whether calls of obj are reported to the hooks.
func isWatched(obj *types.Func) bool { return obj != nil && library.InEngine(obj) }

// startsGoroutine reports whether obj calls its last argument on a new goroutine.
func startsGoroutine(obj *types.Func) bool {
	return obj != nil && slices.Contains([]string{"time.AfterFunc", "context.AfterFunc", "(*sync.WaitGroup).Go"}, obj.FullName())
}
