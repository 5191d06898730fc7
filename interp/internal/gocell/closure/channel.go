package closure

import (
	"go/ast"
	"reflect"
	"runtime"
	"slices"

	"github.com/runnel/runnel/internal/gotype"
)

// await is reflect.Select, but ends the goroutine if its scope stops first.
func await(cases ...reflect.SelectCase) (chosen int, received reflect.Value, ok bool) {
	if slices.ContainsFunc(cases, func(c reflect.SelectCase) bool { return c.Dir == reflect.SelectDefault }) {
		return reflect.Select(cases)
	}
	stop := reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(gotype.CurrentScope().Done())}
	if chosen, received, ok = reflect.Select(append(cases, stop)); chosen == len(cases) {
		runtime.Goexit()
	}
	return chosen, received, ok
}

// reflectAt returns code that gives any value to package reflect.
func (c *compiler) reflectAt(v value) func(*frame) reflect.Value {
	rt, addr := v.rt, c.inMemory(v).address()
	return func(f *frame) reflect.Value { return reflect.NewAt(rt, addr(f)).Elem() }
}

// receive emits a receive, and returns the value and whether one was sent.
func (c *compiler) receive(ch value) []value {
	v, ok := c.temporary(elemOf(ch.typ)), c.temporary(boolType)
	channel, result := reflected(ch), c.reflectAt(v)
	c.emit(store(ok, func(f *frame) bool {
		from := channel(f)
		received, sent := from.TryRecv()
		if !received.IsValid() {
			_, received, sent = await(reflect.SelectCase{Dir: reflect.SelectRecv, Chan: from})
		}
		result(f).Set(received)
		return sent
	}))
	return []value{v, ok}
}

func (c *compiler) send(s *ast.SendStmt) {
	ch := c.expr(s.Chan)
	channel, message, site := reflected(ch), c.reflectAt(c.convert(c.expr(s.Value), elemOf(ch.typ))), c.site(s)
	c.do(func(f *frame) {
		to, v := channel(f), message(f)
		if f.mark(site); !to.TrySend(v) {
			await(reflect.SelectCase{Dir: reflect.SelectSend, Chan: to, Send: v})
		}
	})
}

// selectCase is a compiled clause of a select statement.
type selectCase struct {
	direction        reflect.SelectDir
	channel, message func(*frame) reflect.Value
	received, ok     value
	result           func(*frame) reflect.Value
	body             stmt
}

func (c *compiler) selectStatement(s *ast.SelectStmt, label string) {
	cases, site := make([]selectCase, len(s.Body.List)), c.span(s.Pos(), s.Body.Lbrace)
	for i, clause := range s.Body.List {
		cases[i] = c.selectCase(clause.(*ast.CommClause).Comm)
	}
	target := c.pushTarget(label, false)
	for i, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		cases[i].body = c.block(func() {
			if assign, ok := clause.Comm.(*ast.AssignStmt); ok {
				places := c.places(assign.Lhs)
				c.assignAll(places, []value{cases[i].received, cases[i].ok}[:len(places)])
			}
			c.statements(clause.Body, nil)
		})
	}
	c.popTarget()
	c.emit(func(f *frame) flow {
		ready := make([]reflect.SelectCase, len(cases), len(cases)+1)
		for i := range cases {
			ready[i] = cases[i].prepare(f)
		}
		f.mark(site)
		i, received, ok := await(ready...)
		chosen := &cases[i]
		if chosen.direction == reflect.SelectRecv {
			chosen.result(f).Set(received)
			*(*bool)(f.at(chosen.ok.slot)) = ok
		}
		return target.absorb(chosen.body(f))
	})
}

// selectCase emits the evaluation of a clause's channel and message.
func (c *compiler) selectCase(comm ast.Stmt) selectCase {
	var receive ast.Expr
	switch comm := comm.(type) {
	case nil:
		return selectCase{direction: reflect.SelectDefault}
	case *ast.SendStmt:
		c.begin(comm)
		ch := c.snapshot(c.expr(comm.Chan))
		message := c.snapshot(c.convert(c.expr(comm.Value), elemOf(ch.typ)))
		return selectCase{direction: reflect.SelectSend, channel: reflected(ch), message: c.reflectAt(message)}
	case *ast.ExprStmt:
		receive = comm.X
	case *ast.AssignStmt:
		receive = comm.Rhs[0]
	}
	c.begin(receive)
	ch := c.snapshot(c.expr(ast.Unparen(receive).(*ast.UnaryExpr).X))
	received := c.temporary(elemOf(ch.typ))
	return selectCase{direction: reflect.SelectRecv, channel: reflected(ch), received: received, ok: c.temporary(boolType), result: c.reflectAt(received)}
}

func (s *selectCase) prepare(f *frame) reflect.SelectCase {
	prepared := reflect.SelectCase{Dir: s.direction}
	if s.channel != nil {
		prepared.Chan = s.channel(f)
	}
	if s.message != nil {
		prepared.Send = s.message(f)
	}
	return prepared
}
