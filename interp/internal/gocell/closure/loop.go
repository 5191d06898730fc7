package closure

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"unicode/utf8"
	"unsafe"
)

// loop emits a loop whose body and step are what the two functions emit.
func (c *compiler) loop(label string, test func(*frame) bool, emitBody, emitStep func()) {
	target := c.pushTarget(label, true)
	body := c.collect(emitBody)
	c.popTarget()
	step := c.collect(emitStep)
	c.emit(func(f *frame) flow {
		for th := f.thread; test(f); th.poll() {
			for _, s := range body {
				if to := s(f); to == target.resume {
					break
				} else if to != next {
					return target.absorb(to)
				}
			}
			for _, s := range step {
				s(f)
			}
		}
		return next
	})
}

func (c *compiler) forStatement(s *ast.ForStmt, label string) {
	c.statement(s.Init, "")
	test := always(true)
	if s.Cond != nil {
		test = c.condition(func() value { return c.whole(s.Cond) })
	}
	c.loop(label, test, func() { c.statement(s.Body, "") }, func() {
		if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE {
			for _, name := range init.Lhs {
				if v, ok := c.info.Defs[name.(*ast.Ident)].(*types.Var); ok {
					c.renewVariable(v)
				}
			}
		}
		c.statement(s.Post, "")
	})
}

// rangeBody emits one turn of a range loop over the given key and element.
func (c *compiler) rangeBody(s *ast.RangeStmt, turn ...value) {
	var (
		places []place
		values []value
	)
	for i, e := range []ast.Expr{s.Key, s.Value} {
		if e == nil {
			break
		}
		c.begin(e)
		c.noteAlias(e, s.X)
		if p := c.place(e); p != (place{}) {
			places, values = append(places, p), append(values, turn[i])
		}
	}
	if s.Tok == token.DEFINE { // new variables cannot disturb each other
		for i, p := range places {
			c.assignTo(p, values[i])
		}
	} else {
		c.assignAll(places, values)
	}
	c.statement(s.Body, "")
}

func (c *compiler) rangeStatement(s *ast.RangeStmt, label string) {
	x := c.whole(s.X)
	switch kind := x.rt.Kind(); {
	case kind == reflect.Func:
		c.rangeOverFunc(s, label, x)
	case kind == reflect.String:
		c.rangeOverString(s, label, c.snapshot(x))
	case kind == reflect.Map:
		more, key, elem := c.iterate(x, c.site(s.X))
		c.loop(label, read[bool](more), func() { c.rangeBody(s, key, elem) }, func() {})
	case kind == reflect.Chan:
		x = c.snapshot(x)
		var received []value
		test := c.condition(func() value {
			received = c.receive(x)
			return received[1]
		})
		c.loop(label, test, func() { c.rangeBody(s, received[0]) }, func() {})
	case isInteger(x.rt):
		c.count(label, c.snapshot(x), func(i value) { c.rangeBody(s, i) })
	default:
		if kind == reflect.Array && s.Value == nil && !c.lastEffect.IsValid() {
			c.count(label, c.constant(intType, constant.MakeInt64(int64(x.rt.Len()))), func(i value) { c.rangeBody(s, i) })
			return // without even reading the array
		}
		x = c.snapshot(x)
		length := c.snapshot(c.computed(intType, size(x, false)))
		c.count(label, length, func(i value) { c.rangeBody(s, i, c.element(x, i, c.site(s.X))) })
	}
}

// count emits a loop from zero up to n.
func (c *compiler) count(label string, n value, body func(i value)) {
	i := c.temporary(n.typ)
	c.assign(i, c.zero(n.typ))
	if counter := i.slot; n.rt.Kind() == reflect.Int {
		limit := c.temporary(n.typ)
		c.assign(limit, n)
		c.assign(i, c.constant(n.typ, constant.MakeInt64(-1)))
		c.loop(label, countUp(counter, limit.slot), func() { body(i) }, func() {})
		return
	}
	c.loop(label, read[bool](c.compare(token.LSS, i, n, nil)), func() { body(i) }, func() {
		c.assign(i, c.binary(token.ADD, i, c.constant(n.typ, constant.MakeInt64(1)), nil))
	})
}

// countUp is both the step and the test of the commonest loop.
//
//go:noinline
func countUp(counter, limit uintptr) func(*frame) bool {
	return func(f *frame) bool {
		i := (*int)(f.at(counter))
		*i++
		return *i < *(*int)(f.at(limit))
	}
}

func (c *compiler) rangeOverString(s *ast.RangeStmt, label string, x value) {
	start, end, r := c.temporary(intType), c.temporary(intType), c.temporary(types.Typ[types.Rune])
	c.assign(end, c.zero(intType))
	text, startSlot, endSlot, runeSlot := read[string](x), start.slot, end.slot, r.slot
	test := func(f *frame) bool {
		i := *(*int)(f.at(endSlot))
		decoded, width := utf8.DecodeRuneInString(text(f)[i:])
		*(*int)(f.at(startSlot)), *(*int)(f.at(endSlot)), *(*rune)(f.at(runeSlot)) = i, i+width, decoded
		return width > 0
	}
	c.loop(label, test, func() { c.rangeBody(s, start, r) }, func() {})
}

// iteration is the state of a range over a function.
type iteration struct {
	frame   *frame // in which the loop's body runs
	outcome flow
	refusal runtimeError // why yield may not be called again
}

// rangeOverFunc passes the iterator a function that runs the loop's body in the
// enclosing frame. So return, defer and jumps out of the body need no care.
func (c *compiler) rangeOverFunc(s *ast.RangeStmt, label string, seq value) {
	signature := seq.typ.Underlying().(*types.Signature)
	yieldType := signature.Params().At(0).Type()
	yield := c.inner(yieldType.Underlying().(*types.Signature))
	l := yield.fn.layout
	block := l.reserve(&c.frame)

	seq = c.snapshot(seq)
	target := c.pushTarget(label, true)
	c.nesting += 2 * callDepth
	body := c.block(func() { c.rangeBody(s, slotsOf(l.params, block)...) })
	c.nesting -= 2 * callDepth
	c.popTarget()
	yield.finish(func() {
		yield.emit(store(yield.results[0], func(g *frame) bool {
			it := (*iteration)(g.closure.captured[0])
			if it.refusal != "" {
				panic(it.refusal)
			}
			for _, param := range l.params {
				param.move(it.frame.at(block+param.offset), unsafe.Add(g.block(), param.offset))
			}
			return it.turn(g.thread, body, target)
		}))
	})

	state := c.temporary(pointerType)
	current := func(f *frame) *iteration { return *(**iteration)(f.at(state.slot)) }
	c.emit(store(state, func(f *frame) *iteration { return &iteration{frame: f} }))
	yield.capture(nil, pointerType, read[unsafe.Pointer](state))
	site := callSite{span: c.site(s.X), depth: callDepth + 2*c.nesting}
	c.invoke(callee{signature: signature, fn: seq}, []value{c.closureValue(yieldType, yield)}, site)
	c.emit(func(f *frame) flow {
		it := current(f)
		it.refusal = "runtime error: range function continued iteration after whole loop exit"
		return it.outcome
	})
}

// turn runs the loop's body once, on the thread that called yield.
func (it *iteration) turn(th *thread, body stmt, target jumpTarget) bool {
	f := it.frame
	if own := f.thread; own != th {
		f.thread = th
		defer func() { f.thread = own }()
	}
	it.refusal = "runtime error: range function continued iteration after loop body panic"
	if to := body(f); to != next && to != target.resume {
		it.outcome = target.absorb(to)
		it.refusal = "runtime error: range function continued iteration after function for loop body returned false"
		return false
	}
	it.refusal = ""
	return true
}
