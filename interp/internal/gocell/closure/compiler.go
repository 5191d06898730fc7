package closure

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// compiler compiles one function.
type compiler struct {
	*Unit
	source
	subst  *substitution
	parent *compiler // of the enclosing function
	fn     *function
	frame  record
	code   []stmt // of the block in hand

	params, results []value
	vars            map[*types.Var]value
	boxes           map[*types.Var]uintptr // the slots that point to boxed variables
	boxed           map[*types.Var]bool
	// captures finds, in the parent's frame, the variables that a closure holds.
	captures []func(*frame) unsafe.Pointer
	captured map[*types.Var]int
	aliases  map[*types.Var]*types.Var
	defers   bool

	targets  []jumpTarget // the enclosing loops, switches and selects
	labels   map[string]flow
	lastJump flow
	// preset holds expressions that have been evaluated already.
	preset map[ast.Expr]value
	// unchecked holds the calls that .Err() follows.
	unchecked map[ast.Expr]bool
	// lastEffect is the end of the last call or receive in the statement in hand.
	lastEffect token.Pos
	nesting    int32 // of statements
}

func (u *Unit) newCompiler(from source, flat *types.Signature) *compiler {
	c := &compiler{
		Unit: u, source: from,
		fn:   &function{machine: u.Machine, id: functionIDs.Add(1), layout: u.newLayout(flat), origin: origin{cell: u.history.compiling}},
		vars: map[*types.Var]value{}, boxes: map[*types.Var]uintptr{}, boxed: map[*types.Var]bool{},
		captured: map[*types.Var]int{}, aliases: map[*types.Var]*types.Var{},
		labels: map[string]flow{}, lastJump: firstJump,
		preset: map[ast.Expr]value{}, unchecked: map[ast.Expr]bool{},
	}
	c.frame.add(reflect.TypeFor[frame]())
	c.fn.layout.reserve(&c.frame)
	c.params, c.results = slotsOf(c.fn.layout.params, blockOffset), slotsOf(c.fn.layout.results, blockOffset)
	return c
}

func slotsOf(fields []field, block uintptr) []value {
	values := make([]value, len(fields))
	for i, f := range fields {
		values[i] = value{typ: f.typ, rt: f.rt, slot: block + f.offset}
	}
	return values
}

// inner returns a compiler for a function that is made within c's.
func (c *compiler) inner(signature *types.Signature) *compiler {
	in := c.newCompiler(c.source, signatureOf(TypesOf(signature.Params()), TypesOf(signature.Results())))
	in.parent, in.subst, in.boxed, in.fn.origin.path = c, c.subst, c.boxed, c.fn.pathWithin()
	return in
}

// finish makes the function's body of what compile emits.
func (c *compiler) finish(compile func()) {
	c.fn.body = c.block(compile)
	if c.defers {
		c.fn.body = deferring(c.fn.body)
	}
	c.fn.frame = rtype.Of(structWith(c.frame.fields))
}

// compileBody compiles a declared function or a literal.
func (c *compiler) compileBody(signature *types.Signature, body *ast.BlockStmt) {
	if c.parent == nil {
		c.findBoxed(body)
	}
	params := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		params = slices.Insert(params, 0, signature.Recv())
	}
	passed := slices.Clone(c.results)
	c.finish(func() {
		for i, param := range params {
			c.adopt(param, c.params[i])
			c.aliases[param] = anyParameter
		}
		for i := range c.results {
			c.results[i] = c.adopt(signature.Results().At(i), passed[i])
		}
		c.statements(body.List, nil)
	})
	for i, result := range c.results {
		if result.slot != passed[i].slot {
			body, unbox := c.fn.body, classOf(result.rt).assign(passed[i], result)
			c.fn.body = func(f *frame) flow {
				body(f)
				return unbox(f)
			}
		}
	}
}

// adopt makes a parameter or result into a variable.
func (c *compiler) adopt(v *types.Var, passed value) value {
	if !c.boxed[v] {
		c.vars[v] = passed
		return passed
	}
	c.initialize(v, passed)
	return c.vars[v]
}

func (c *compiler) emit(s stmt) { c.code = append(c.code, s) }

// do emits code that does not jump.
func (c *compiler) do(run func(*frame)) {
	c.emit(func(f *frame) flow {
		run(f)
		return next
	})
}

// collect returns what compile emits, instead of emitting it.
func (c *compiler) collect(compile func()) []stmt {
	outer := c.code
	c.code = nil
	compile()
	inner := c.code
	c.code = outer
	return inner
}

func (c *compiler) block(compile func()) stmt { return sequence(c.collect(compile)) }

func sequence(list []stmt) stmt {
	switch len(list) {
	case 0:
		return func(*frame) flow { return next }
	case 1:
		return list[0]
	case 2:
		first, second := list[0], list[1]
		return func(f *frame) flow {
			if to := first(f); to != next {
				return to
			}
			return second(f)
		}
	}
	return func(f *frame) flow {
		for _, s := range list {
			if to := s(f); to != next {
				return to
			}
		}
		return next
	}
}

// begin starts on a statement or a part of one that is evaluated as a whole.
func (c *compiler) begin(node ast.Node) {
	c.lastEffect = LastEffect(c.info, node)
	if site := c.site(node); site != nil {
		c.at = *site
	}
}

// LastEffect returns the end of the last call or receive that evaluating node
// makes, or 0 if it makes none that could change a variable.
func LastEffect(info *types.Info, node ast.Node) (end token.Pos) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.BlockStmt:
			return false
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				end = max(end, n.End())
			}
		case *ast.CallExpr:
			if callee := info.Types[n.Fun]; !callee.IsType() && (!callee.IsBuiltin() || hasEffect(n)) {
				end = max(end, n.End())
			}
		}
		return true
	})
	return end
}

func (c *compiler) site(node ast.Node) *diag.Span { return c.span(node.Pos(), node.End()) }

func (c *compiler) typeOf(e ast.Expr) types.Type {
	t := c.subst.apply(types.Default(c.info.TypeOf(e)))
	c.noteType(t)
	return t
}

// temporary returns a new slot. It keeps its content from one turn of a loop to the next.
func (c *compiler) temporary(t types.Type) value {
	rt := c.Type(t)
	return value{typ: t, rt: rt, slot: c.frame.add(rt), settled: true}
}

// assign emits dst = v, for values of the same layout.
func (c *compiler) assign(dst, v value) { c.emit(classOf(dst.rt).assign(dst, v)) }

// snapshot evaluates v now.
func (c *compiler) snapshot(v value) value {
	if v.settled {
		return v
	}
	held := c.temporary(v.typ)
	c.assign(held, v)
	return held
}

// ordered evaluates v now if a call follows e in the same statement.
func (c *compiler) ordered(e ast.Expr, v value) value {
	if e.End() < c.lastEffect {
		return c.snapshot(v)
	}
	return v
}

// inMemory returns v as a value that has an address.
func (c *compiler) inMemory(v value) value {
	if v.slot != 0 || v.addr != nil {
		return v
	}
	slot := c.temporary(v.typ).slot
	write := v.writer(slot)
	return c.located(v.typ, func(f *frame) unsafe.Pointer {
		write(f, unsafe.Pointer(f))
		return f.at(slot)
	})
}

// onHeap returns code that allocates a copy of v.
func onHeap(v value) func(*frame) unsafe.Pointer {
	t, write := rtype.Of(v.rt), v.writer(0)
	return func(f *frame) unsafe.Pointer {
		p := t.New()
		write(f, p)
		return p
	}
}
