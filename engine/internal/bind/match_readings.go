package bind

import (
	"cmp"
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// matchBinder binds a MATCH_RECOGNIZE.
//
// Its expressions are first bound over the input's columns, once for the whole
// match and once for each variable, followed by the readings. FIRST, LAST and the
// aggregates turn columns into readings; those that remain read the last row.
type matchBinder struct {
	input scope
	op    *plan.Match
	// operands are the columns of the step's input, as values of the table's.
	operands []*expr.Expr
}

func (m *matchBinder) width() int        { return len(m.input.node.Columns) }
func (m *matchBinder) firstReading() int { return (len(m.op.Pattern) + 1) * m.width() }

func (m *matchBinder) operand(e *expr.Expr) int { return intern(&m.operands, e) }

func (m *matchBinder) in(b Binder, clause string) exprBinder {
	s := scope{node: m.input.node}
	for v, name := range append([]string{""}, m.variableNames()...) {
		for _, column := range m.input.unqualified() {
			value := column.value.Substitute(func(c *expr.Expr) *expr.Expr { return expr.Column(v*m.width()+c.Index, c.Type.Optional()) })
			s.columns = append(s.columns, scopeColumn{table: name, name: column.name, value: value, qualifiedOnly: v > 0})
		}
	}
	binder := b.in(clause, s)
	binder.match = m
	return binder
}

func (m *matchBinder) read(r plan.Reading) *expr.Expr {
	at := slices.IndexFunc(m.op.Readings, func(known plan.Reading) bool {
		return r.Aggregate == known.Aggregate && r.Variable == known.Variable && r.Column == known.Column &&
			r.Offset == known.Offset && r.First == known.First && r.IsTime == known.IsTime
	})
	if at < 0 {
		at, m.op.Readings = len(m.op.Readings), append(m.op.Readings, r)
	}
	return expr.Column(m.firstReading()+at, r.Type)
}

// navigate makes each column in e a reading of the row at an offset.
func (m *matchBinder) navigate(e *expr.Expr, first bool, offset int) *expr.Expr {
	return e.Substitute(func(c *expr.Expr) *expr.Expr {
		if c.Index >= m.firstReading() {
			return c
		}
		column := m.operand(m.input.node.Ref(c.Index % m.width()))
		return m.read(plan.Reading{Variable: c.Index/m.width() - 1, Column: column, First: first, Offset: offset, Type: c.Type}).At(c.Span)
	})
}

func (m *matchBinder) overReadings(e *expr.Expr) *expr.Expr {
	return m.navigate(e, false, 0).Shift(0, -m.firstReading())
}

var matchFunctions = []string{"FIRST", "LAST", "PREV", "NEXT", "RUNNING", "FINAL", "MATCH_ROWTIME", "MATCH_PROCTIME", "CLASSIFIER", "MATCH_NUMBER"}

func (m *matchBinder) claims(b exprBinder, call *syntax.Call) bool {
	_, isAggregate := b.aggregateFunction(call)
	return call.Over == nil && (isAggregate || slices.Contains(matchFunctions, call.Name))
}

func (m *matchBinder) call(b exprBinder, call *syntax.Call) (*expr.Expr, error) {
	if function, ok := b.aggregateFunction(call); ok {
		return m.aggregate(b, call, function)
	}
	switch name := call.Name; {
	case name == "FIRST" || name == "LAST" || name == "PREV":
		return m.navigation(b, call)
	case name == "RUNNING" && len(call.Args) == 1, name == "FINAL" && len(call.Args) == 1 && b.clause == "MEASURES":
		return b.expr(call.Args[0])
	case name == "MATCH_PROCTIME" && len(call.Args) == 0:
		return b.build.Apply(call.Span(), "PROCTIME")
	case name == "MATCH_ROWTIME" && len(call.Args) <= 1:
		return m.rowTime(b, call)
	default:
		return nil, unsupported(call, "this use of "+name).Hintf("read the rows of a match with FIRST, LAST and aggregates")
	}
}

func (m *matchBinder) rowTime(b exprBinder, call *syntax.Call) (*expr.Expr, error) {
	column := m.op.Order[0].Column
	args, err := b.exprs(call.Args...)
	if err != nil {
		return nil, err
	}
	if len(args) == 1 && (args[0].Op != expr.OpColumn || args[0].Index%m.width() != m.operands[column].Index) {
		return nil, diag.Errorf(args[0].Span, diag.Invalid, "MATCH_ROWTIME takes the time that the rows are ordered by").Hintf("write MATCH_ROWTIME()")
	}
	return m.read(plan.Reading{Variable: plan.WholeMatch, Column: column, IsTime: true, Type: m.operands[column].Type}), nil
}

func (m *matchBinder) navigation(b exprBinder, call *syntax.Call) (*expr.Expr, error) {
	args, err := b.exprs(call.Args...)
	if err = cmp.Or(err, checkPlainCall(call)); err != nil {
		return nil, err
	}
	if len(args) == 1 && call.Name != "PREV" {
		args = append(args, expr.BigInt(0))
	}
	switch hasOffset := len(args) == 2 && isConstant(args[1]) && args[1].Type.IsInteger() && args[1].Value.Ints[0] >= 0; {
	case call.Name == "PREV" && (!hasOffset || args[1].Value.Ints[0] > 0):
		return nil, unsupported(call, "PREV").Hintf("LAST(A.price, 1) reads the row of A before its last")
	case !hasOffset:
		return nil, wrongArgs(call, args).Hintf("write %s(value[, offset]), with a constant from 0 up", call.Name)
	}
	if _, err := m.variableOf(call, args[0]); err != nil {
		return nil, err
	}
	return m.navigate(args[0], call.Name == "FIRST", int(min(args[1].Value.Ints[0], math.MaxInt32))), nil
}

// variableOf returns the one variable whose rows the arguments of a call read.
func (m *matchBinder) variableOf(call *syntax.Call, args ...*expr.Expr) (int, error) {
	columns := expr.Columns(args...)
	if len(columns) == 0 {
		return plan.WholeMatch, nil
	}
	first, last := columns[0], columns[len(columns)-1]
	if last >= m.firstReading() || first/m.width() != last/m.width() {
		return 0, diag.Errorf(call.Span(), diag.Invalid, "%s must read plain columns of one pattern variable", call.Name).
			Hintf("apply it to each variable, and combine the results")
	}
	return first/m.width() - 1, nil
}

func (m *matchBinder) aggregate(b exprBinder, call *syntax.Call, function *agg.Function) (*expr.Expr, error) {
	var fault error
	value, err := b.aggregateCalls(call, function, func(bound aggregateCall) *expr.Expr {
		variable, err := m.variableOf(call, bound.operands...)
		fault = cmp.Or(fault, err)
		over := bound.Renumber(func(operand int) int {
			return m.operand(bound.operands[operand].Renumber(func(c int) int { return c % m.width() }))
		})
		return m.read(plan.Reading{Variable: variable, Aggregate: &over, Type: over.Binding.Result})
	})
	return value, cmp.Or(err, fault)
}
