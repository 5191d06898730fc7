package closure

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// statements compiles a block. If the last statement is an expression, final
// compiles that instead, unless it is nil.
func (c *compiler) statements(list []ast.Stmt, final func(*ast.ExprStmt)) {
	labels := map[flow]int{}
	c.nesting++
	code := c.collect(func() {
		for i, s := range list {
			label := ""
			for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = s.(*ast.LabeledStmt) {
				label, s = labeled.Label.Name, labeled.Stmt
				labels[c.label(label)] = len(c.code)
			}
			if last, ok := s.(*ast.ExprStmt); ok && final != nil && i == len(list)-1 {
				c.begin(last)
				final(last)
			} else {
				c.statement(s, label)
			}
		}
	})
	c.nesting--
	if len(labels) == 0 {
		c.code = append(c.code, code...)
	} else {
		c.emit(withLabels(code, labels))
	}
}

// withLabels runs code in which a goto may lead to another statement.
func withLabels(code []stmt, labels map[flow]int) stmt {
	return func(f *frame) flow {
		for i := 0; i < len(code); {
			to := code[i](f)
			if i++; to == next {
				continue
			}
			var here bool
			if i, here = labels[to]; !here {
				return to
			}
			f.thread.poll()
		}
		return next
	}
}

func (c *compiler) statement(s ast.Stmt, label string) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		c.statements(s.List, nil)
	case *ast.DeclStmt:
		c.declaration(s.Decl.(*ast.GenDecl))
	case *ast.IfStmt:
		c.ifStatement(s)
	case *ast.ForStmt:
		c.forStatement(s, label)
	case *ast.RangeStmt:
		c.rangeStatement(s, label)
	case *ast.SwitchStmt:
		c.switchStatement(s, label)
	case *ast.TypeSwitchStmt:
		c.typeSwitch(s, label)
	case *ast.SelectStmt:
		c.selectStatement(s, label)
	case *ast.BranchStmt:
		c.branch(s)
	default:
		c.begin(s)
		c.simpleStatement(s)
	}
}

func (c *compiler) simpleStatement(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		for _, v := range c.values(s.X) {
			c.snapshot(v)
		}
	case *ast.AssignStmt:
		c.assignment(s)
	case *ast.IncDecStmt:
		c.increment(s)
	case *ast.SendStmt:
		c.send(s)
	case *ast.DeferStmt:
		c.deferStatement(s)
	case *ast.GoStmt:
		c.goStatement(s)
	case *ast.ReturnStmt:
		c.returnValues(c.valueList(s.Results, len(c.results)))
		c.jump(returned)
	default:
		panic(fmt.Sprintf("unknown statement %T", s))
	}
}

// condition compiles a test together with its calls.
func (c *compiler) condition(compile func() value) (test func(*frame) bool) {
	calls := c.collect(func() { test = read[bool](compile()) })
	return after(calls, test)
}

// whole compiles an expression that is evaluated on its own.
func (c *compiler) whole(e ast.Expr) value {
	c.begin(e)
	return c.expr(e)
}

func (c *compiler) ifStatement(s *ast.IfStmt) {
	c.statement(s.Init, "")
	test := read[bool](c.whole(s.Cond))
	then := c.block(func() { c.statement(s.Body, "") })
	if s.Else == nil {
		c.emit(func(f *frame) flow {
			if test(f) {
				return then(f)
			}
			return next
		})
		return
	}
	c.nesting++
	otherwise := c.block(func() { c.statement(s.Else, "") })
	c.nesting--
	c.emit(func(f *frame) flow {
		if test(f) {
			return then(f)
		}
		return otherwise(f)
	})
}

// jumpTarget is a statement that break, and perhaps continue, can refer to.
type jumpTarget struct {
	label        string
	exit, resume flow // resume is next unless it is a loop
}

// absorb returns where to go on after the target, given where its body went.
func (t jumpTarget) absorb(to flow) flow {
	if to == t.exit {
		return next
	}
	return to
}

func (c *compiler) newJump() flow {
	c.lastJump++
	return c.lastJump
}

func (c *compiler) label(name string) flow {
	if c.labels[name] == next {
		c.labels[name] = c.newJump()
	}
	return c.labels[name]
}

func (c *compiler) pushTarget(label string, loop bool) jumpTarget {
	t := jumpTarget{label: label, exit: c.newJump()}
	if loop {
		t.resume = c.newJump()
	}
	c.targets = append(c.targets, t)
	return t
}

func (c *compiler) popTarget() { c.targets = c.targets[:len(c.targets)-1] }

func (c *compiler) jump(to flow) { c.emit(func(*frame) flow { return to }) }

// fallThrough is the flow of a fallthrough statement.
const fallThrough = firstJump

func (c *compiler) branch(s *ast.BranchStmt) {
	switch s.Tok {
	case token.GOTO:
		c.jump(c.label(s.Label.Name))
		return
	case token.FALLTHROUGH:
		c.jump(fallThrough)
		return
	}
	for _, t := range slices.Backward(c.targets) {
		to := t.exit
		if s.Tok == token.CONTINUE {
			to = t.resume
		}
		if to != next && (s.Label == nil || s.Label.Name == t.label) {
			c.jump(to)
			return
		}
	}
}

// clause is a compiled case of a switch.
type clause struct {
	tests []func(*frame) bool // none for the default
	body  stmt
}

func (c *compiler) switchStatement(s *ast.SwitchStmt, label string) {
	c.statement(s.Init, "")
	tag := c.constant(boolType, constant.MakeBool(true))
	if s.Tag != nil {
		tag = c.snapshot(c.whole(s.Tag))
	}
	c.clauses(s.Body, label, func(cases *ast.CaseClause) (tests []func(*frame) bool, _ func()) {
		for _, e := range cases.List {
			tests = append(tests, c.condition(func() value {
				if s.Tag == nil && !types.IsInterface(c.typeOf(e)) {
					return c.whole(e)
				}
				return c.compare(token.EQL, tag, c.whole(e), c.site(e))
			}))
		}
		return tests, func() {}
	})
}

func (c *compiler) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	c.statement(s.Init, "")
	var guard ast.Expr
	if assign, ok := s.Assign.(*ast.AssignStmt); ok {
		guard = assign.Rhs[0]
	} else {
		guard = s.Assign.(*ast.ExprStmt).X
	}
	x := c.snapshot(c.whole(ast.Unparen(guard).(*ast.TypeAssertExpr).X))
	c.clauses(s.Body, label, func(cases *ast.CaseClause) (tests []func(*frame) bool, start func()) {
		bound := x
		for _, e := range cases.List {
			if c.info.Types[e].IsNil() {
				tests = append(tests, c.equal(x, c.expr(e), nil))
				continue
			}
			asserted, test := c.tryAssert(x, c.typeOf(e))
			if tests = append(tests, test); len(cases.List) == 1 {
				bound = asserted
			}
		}
		return tests, func() {
			if v, ok := c.info.Implicits[cases].(*types.Var); ok {
				c.initialize(v, bound)
			}
		}
	})
}

// clauses compiles the body of a switch. For each case, head returns its tests
// and a function that emits the start of its body.
func (c *compiler) clauses(body *ast.BlockStmt, label string, head func(*ast.CaseClause) ([]func(*frame) bool, func())) {
	target := c.pushTarget(label, false)
	clauses, fallback := make([]clause, len(body.List)), len(body.List)
	for i, s := range body.List {
		cases := s.(*ast.CaseClause)
		if cases.List == nil {
			fallback = i
		}
		tests, start := head(cases)
		clauses[i] = clause{tests, c.block(func() {
			start()
			c.statements(cases.Body, nil)
		})}
	}
	c.popTarget()
	c.emit(func(f *frame) flow {
		for i := choose(f, clauses, fallback); i < len(clauses); i++ {
			if to := clauses[i].body(f); to != fallThrough {
				return target.absorb(to)
			}
		}
		return next
	})
}

func choose(f *frame, clauses []clause, fallback int) int {
	for i := range clauses {
		for _, test := range clauses[i].tests {
			if test(f) {
				return i
			}
		}
	}
	return fallback
}
