package closure

import (
	"go/ast"
	"go/token"
	"go/types"
	"unsafe"

	"github.com/runnel/runnel/interp/internal/gocell/check"
	"github.com/runnel/runnel/interp/internal/gocell/library"
	"github.com/runnel/runnel/interp/internal/gocell/rtype"
)

// findBoxed marks the variables that need memory of their own: those that a
// function literal captures, and those whose address is taken.
func (c *compiler) findBoxed(root ast.Node) {
	ast.PreorderStack(root, nil, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if v, ok := c.info.Uses[node].(*types.Var); ok && isCaptured(v, stack) {
				c.boxed[v] = true
			}
		case *ast.UnaryExpr:
			if node.Op == token.AND {
				c.boxOwner(node.X)
			}
		case *ast.SliceExpr:
			if is[*types.Array](c.typeOf(node.X)) {
				c.boxOwner(node.X)
			}
		case *ast.SelectorExpr:
			if selection := c.info.Selections[node]; selection != nil && selection.Kind() == types.MethodVal {
				if t := c.typeOf(node.X); types.NewMethodSet(t).Lookup(selection.Obj().Pkg(), node.Sel.Name) == nil {
					c.boxOwner(node.X)
				}
			}
		}
		return true
	})
}

func isCaptured(v *types.Var, stack []ast.Node) bool {
	for _, node := range stack {
		if literal, ok := node.(*ast.FuncLit); ok && (v.Pos() < literal.Pos() || v.Pos() >= literal.End()) {
			return true
		}
	}
	return false
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// boxOwner marks the variable that e is a part of.
func (c *compiler) boxOwner(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := c.info.Uses[e].(*types.Var); ok {
			c.boxed[v] = true
		}
	case *ast.SelectorExpr:
		if selection := c.info.Selections[e]; selection != nil && !is[*types.Pointer](c.typeOf(e.X)) {
			c.boxOwner(e.X)
		}
	case *ast.IndexExpr:
		if is[*types.Array](c.typeOf(e.X)) {
			c.boxOwner(e.X)
		}
	}
}

// maxInFrame is the size above which a variable is boxed, since a frame is
// cleared after every call.
const maxInFrame = 1024

// initialize emits the declaration of a variable with a first value. Each run of
// it makes a new variable.
func (c *compiler) initialize(v *types.Var, first value) {
	t := c.subst.apply(v.Type())
	first = c.convert(first, t)
	switch {
	case c.globals[v] != nil:
		c.assign(c.variable(v), first)
	case c.boxed[v] || first.rt.Size() > maxInFrame:
		box := c.temporary(pointerType).slot
		c.emit(store(value{slot: box}, onHeap(first)))
		variable := c.located(t, func(f *frame) unsafe.Pointer { return *(*unsafe.Pointer)(f.at(box)) })
		variable.cheap = true
		c.vars[v], c.boxes[v] = variable, box
	default:
		variable := c.temporary(t)
		variable.settled = false
		c.vars[v] = variable
		c.assign(variable, first)
	}
}

// renewVariable gives a loop's variable new memory for the next turn, if code
// could tell the difference.
func (c *compiler) renewVariable(v *types.Var) {
	if box, ok := c.boxes[v]; ok {
		c.emit(store(value{slot: box}, onHeap(c.vars[v])))
	}
}

func (c *compiler) use(v *types.Var) value {
	found := c.variable(v)
	if is[*types.Signature](found.typ) {
		c.noteFuncVariable(v)
	}
	return found
}

func (c *compiler) variable(v *types.Var) value {
	if known, ok := c.vars[v]; ok {
		return known
	}
	if p := c.globals[v]; p != nil {
		found := c.fixed(v.Type(), p)
		c.noteGlobal(v, found, p)
		return found
	}
	if !check.InCell(v) && v.Parent() == v.Pkg().Scope() {
		symbol, _ := library.Symbol(v)
		return c.fixed(v.Type(), symbol.UnsafePointer())
	}
	outer := c.parent.variable(v)
	c.captured[v] = len(c.captures)
	c.vars[v] = c.capture(v, outer.typ, outer.address())
	return c.vars[v]
}

// capture returns a variable of the closure. It is found in the parent's frame
// when the closure is made.
func (c *compiler) capture(declared *types.Var, t types.Type, find func(*frame) unsafe.Pointer) value {
	i := len(c.captures)
	c.captures = append(c.captures, find)
	v := c.located(t, func(f *frame) unsafe.Pointer { return f.closure.captured[i] })
	v.cheap = true
	c.fn.origin.captured = append(c.fn.origin.captured, usedVariable{v: declared, rt: v.rt, site: c.at})
	return v
}

// captureCopy returns what a value of the parent was when the closure was made.
func (c *compiler) captureCopy(outer value) value {
	if outer.constant {
		return outer
	}
	return c.capture(nil, outer.typ, onHeap(outer))
}

// closureValue returns the function that an inner compiler has compiled.
func (c *compiler) closureValue(t types.Type, in *compiler) value {
	fn, captures := in.fn, in.captures
	c.history.addValue(fn)
	if len(captures) == 0 {
		return c.funcValue(t, newClosure(fn, nil).word())
	}
	return c.computed(t, func(f *frame) unsafe.Pointer {
		captured := make([]unsafe.Pointer, len(captures))
		for i, find := range captures {
			captured[i] = find(f)
		}
		return newClosure(fn, captured).word()
	})
}

func (c *compiler) funcValue(t types.Type, word unsafe.Pointer) value {
	v := c.computed(t, always(word))
	v.constant, v.settled = true, true
	return v
}

func (c *compiler) literal(e *ast.FuncLit) value {
	t := c.typeOf(e)
	in := c.inner(t.(*types.Signature))
	in.fn.site = c.site(e.Type)
	in.compileBody(c.info.TypeOf(e).(*types.Signature), e.Body)
	return c.closureValue(t, in)
}

// funcWord returns the content of a func variable that holds fn.
func funcWord(fn any) unsafe.Pointer { return rtype.Words(fn).Data }
