package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// subquery is a query in an expression. The arguments of its pending value are
// its parameters, followed by the operands that its rows are compared with.
type subquery struct {
	*correlation
	rows *plan.Node
	// isScalar is set if it gives a value. Otherwise it tells whether operator
	// holds for any row, or without one, whether there is a row.
	isScalar bool
	operator string
}

func (b exprBinder) subquery(at syntax.Node, q syntax.Query) (*subquery, error) {
	if !b.takesSubqueries {
		return nil, diag.Errorf(at.Span(), diag.Invalid, "a subquery cannot stand in %s", b.clause).Hintf("move it to FROM, and join it")
	}
	inner := b.Binder
	inner.outer = &correlation{around: b}
	rows, err := inner.query(q, false)
	return &subquery{correlation: inner.outer, rows: rows}, err
}

func (b exprBinder) scalarSubquery(e *syntax.Subquery) (*expr.Expr, error) {
	sub, err := b.subquery(e, e.Query)
	if err != nil {
		return nil, err
	}
	if len(sub.rows.Columns) != 1 {
		return nil, diag.Errorf(e.Span(), diag.Type, "a subquery that stands for a value must have one column, not %d", len(sub.rows.Columns)).
			Hintf("select one, or move it to FROM")
	}
	sub.isScalar = true
	return pending(e, sub, sub.rows.Columns[0].Type.Optional(), sub.params), nil
}

var opposites = map[string]string{"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// anyOrAll binds ALL as: the opposite holds for none.
func (b exprBinder) anyOrAll(e *syntax.Quantified) (*expr.Expr, error) {
	if !e.All {
		return b.quantified(e, e.Expr, e.Op, e.Query)
	}
	violated, err := b.quantified(e, e.Expr, opposites[e.Op], e.Query)
	if err != nil {
		return nil, err
	}
	return b.build.Apply(e.Span(), "NOT", violated)
}

// quantified binds `operand operator ANY (q)`, or EXISTS (q) if operand is nil.
func (b exprBinder) quantified(at syntax.Node, operand syntax.Expr, operator string, q syntax.Query) (*expr.Expr, error) {
	sub, err := b.subquery(at, q)
	if err != nil {
		return nil, err
	}
	if operand == nil {
		return pending(at, sub, types.Boolean.Required(), sub.params), nil
	}
	sub.operator = operator
	list, width := []syntax.Expr{operand}, len(sub.rows.Columns)
	if row, ok := operand.(*syntax.Call); ok && row.Name == "ROW" && (width > 1 || sub.rows.Columns[0].Type.Kind != types.KindRow) {
		list = row.Args
	}
	if len(list) != width {
		return nil, diag.Errorf(q.Span(), diag.Type, "this subquery has %d columns, but is compared with %d", width, len(list)).
			Hintf("select as many as stand before it")
	}
	if width > 1 && operator != "=" && operator != "<>" {
		return nil, unsupported(at, "ordering several values against a subquery").Hintf("use EXISTS")
	}
	operands, err := b.exprs(list...)
	if err != nil {
		return nil, err
	}
	test, err := b.compare(at.Span(), operator, operands, sub.rows.Refs())
	if err != nil {
		return nil, err
	}
	return pending(at, sub, test.Type, slices.Concat(sub.params, operands)), nil
}

// compare applies an operator to operands and the columns of a subquery.
func (b Binder) compare(span diag.Span, operator string, operands, columns []*expr.Expr) (_ *expr.Expr, err error) {
	parts := make([]*expr.Expr, len(operands))
	for i, operand := range operands {
		if parts[i], err = b.build.Apply(span, operator, operand, columns[i]); err != nil {
			return nil, err
		}
	}
	if operator == "<>" {
		return expr.Or(parts...), nil
	}
	return expr.And(parts...), nil
}

func (p *placement) subquery(e *expr.Expr, sub *subquery) (*expr.Expr, error) {
	if sub.isScalar {
		return p.scalar(e, sub)
	}
	return p.verdict(e, sub)
}

// lifterFor makes the arguments of a pending subquery columns of the step.
func (p *placement) lifterFor(e *expr.Expr, sub *subquery) (l lifter, params, operands []int) {
	columns := p.hold(e.Args)
	params, operands = columns[:len(sub.params)], columns[len(sub.params):]
	// Taking the domain from the base keeps one subquery from repeating the
	// work of those before it.
	around := p.base
	if slices.ContainsFunc(params, func(c int) bool { return c >= len(p.base.Columns) }) {
		around = p.node
	}
	return p.lifter(sub.correlation, around, params), params, operands
}

// scalar joins each row with the one value that a subquery has for it.
func (p *placement) scalar(e *expr.Expr, sub *subquery) (*expr.Expr, error) {
	l, params, _ := p.lifterFor(e, sub)
	totals, value := sub.rows, sub.rows.Ref(0)
	for project, ok := totals.Op.(*plan.Project); ok; project, ok = totals.Op.(*plan.Project) {
		totals, value = totals.Inputs[0], value.Substitute(func(c *expr.Expr) *expr.Expr { return project.Exprs[c.Index] })
	}
	if op, ok := totals.Op.(*plan.Aggregate); !ok || len(op.Keys) > 0 || value.Volatile() {
		var err error
		if totals, value, err = p.onlyValue(e.Span, sub.rows); err != nil {
			return nil, err
		}
	}
	input, err := l.lift(totals.Inputs[0])
	if err != nil {
		return nil, err
	}
	joined, results, err := l.joinTotals(p.node, params, totals, input)
	if err != nil {
		return nil, err
	}
	p.node = joined
	return sub.supply(value.Substitute(func(c *expr.Expr) *expr.Expr { return results[c.Index] }), refs(joined, params)), nil
}

// onlyValue returns a keyless aggregate of rows, and over it their one value.
// Having several is an error only for the rows around that ask for the value.
func (b Binder) onlyValue(span diag.Span, rows *plan.Node) (*plan.Node, *expr.Expr, error) {
	count, _ := builtInAggregate("COUNT", rows)
	value, _ := builtInAggregate("FIRST_VALUE", rows, 0)
	value.Binding.Ordered = false // one row has no order
	totals := plan.New(span, &plan.Aggregate{Calls: []agg.Call{count, value}}, rows)
	several, err := b.build.Apply(span, ">", totals.Ref(0), expr.BigInt(1))
	if err != nil {
		return nil, nil, err
	}
	failure := expr.Failure(value.Binding.Result, diag.Errorf(span, diag.Data, "this subquery stands for one value, but gave several rows").
		Hintf("pick one with MAX or with ORDER BY and LIMIT 1, or compare with IN"))
	only, err := b.build.Case(span, []*expr.Expr{several}, []*expr.Expr{failure, totals.Ref(1)})
	return totals, only, err
}

func refs(n *plan.Node, columns []int) []*expr.Expr {
	values := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		values[i] = n.Ref(column)
	}
	return values
}
