package closure

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"unsafe"
)

// place is the left side of an assignment. With no field set, it is the blank identifier.
type place struct {
	declares *types.Var
	entry    *entry
	memory   *value
}

func (c *compiler) places(list []ast.Expr) []place {
	places := make([]place, len(list))
	for i, e := range list {
		places[i] = c.place(e)
	}
	return places
}

func (c *compiler) place(e ast.Expr) place {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok {
		if v, declares := c.info.Defs[name].(*types.Var); name.Name == "_" {
			return place{}
		} else if declares {
			return place{declares: v}
		}
	}
	c.noteWrite(e, false)
	if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && is[*types.Map](c.typeOf(index.X)) {
		entry := c.entry(c.expr(index.X), index)
		return place{entry: &entry}
	}
	memory := c.expr(e)
	return place{memory: &memory}
}

// pin finds v's memory now.
func (c *compiler) pin(v value) value {
	if v.slot != 0 || v.cheap {
		return v
	}
	return c.located(v.typ, read[unsafe.Pointer](c.snapshot(c.computed(pointerType, v.addr))))
}

// assignAll evaluates all places and values before it stores any.
func (c *compiler) assignAll(places []place, values []value) {
	if len(places) > 1 {
		for i, p := range places {
			if p.entry != nil {
				p.entry.m, p.entry.key = c.snapshot(p.entry.m), c.snapshot(p.entry.key)
			} else if p.memory != nil {
				*p.memory = c.pin(*p.memory)
			}
			values[i] = c.snapshot(values[i])
		}
	}
	for i, p := range places {
		c.assignTo(p, values[i])
	}
}

func (c *compiler) assignTo(p place, v value) {
	switch {
	case p.declares != nil:
		c.initialize(p.declares, v)
	case p.entry != nil:
		// The value may lie in the same map, which adding a key can move.
		c.assign(c.inserted(*p.entry), c.snapshot(c.convert(v, elemOf(p.entry.m.typ))))
	case p.memory != nil:
		c.assign(*p.memory, c.convert(v, p.memory.typ))
	default:
		c.snapshot(v) // it may panic
	}
}

func (c *compiler) assignment(s *ast.AssignStmt) {
	places := c.places(s.Lhs)
	values := c.valueList(s.Rhs, len(places))
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		c.update(places[0], s.Tok-token.ADD_ASSIGN+token.ADD, values[0], s)
		return
	}
	for i, e := range s.Rhs {
		c.noteAlias(s.Lhs[i], e)
	}
	c.assignAll(places, values)
}

func (c *compiler) increment(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	c.update(c.place(s.X), op, c.constant(c.typeOf(s.X), constant.MakeInt64(1)), s)
}

// update compiles p op= v.
func (c *compiler) update(p place, op token.Token, v value, at ast.Node) {
	var target value
	if p.entry != nil && op != token.ADD && op != token.SUB { // it may panic, and must not have added the key
		p.entry.m, p.entry.key = c.snapshot(p.entry.m), c.snapshot(p.entry.key)
		c.assignTo(p, c.binary(op, c.lookup(*p.entry), v, c.site(at)))
		return
	}
	if p.entry != nil {
		v = c.snapshot(v)
		target = c.pin(c.inserted(*p.entry))
	} else {
		target = c.pin(*p.memory)
	}
	c.assign(target, c.binary(op, target, v, c.site(at)))
}

func (c *compiler) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		c.begin(spec)
		values := c.valueList(spec.Values, len(spec.Names))
		places := make([]place, len(spec.Names))
		for i, name := range spec.Names {
			places[i] = c.place(name)
			if len(spec.Values) == 0 {
				values = append(values, c.zero(c.typeOf(spec.Type)))
			} else if i < len(spec.Values) {
				c.noteAlias(name, spec.Values[i])
			}
		}
		c.assignAll(places, values)
	}
}

// returnValues sets the function's results.
func (c *compiler) returnValues(values []value) {
	places := make([]place, len(values))
	for i := range values {
		places[i].memory = &c.results[i]
	}
	c.assignAll(places, values)
}
