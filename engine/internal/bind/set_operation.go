package bind

import (
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

func (b Binder) setOp(q *syntax.SetOp) (*plan.Node, error) {
	inputs, err := b.setInputs(q)
	if err != nil {
		return nil, err
	}
	n := inputs[0]
	switch {
	case q.Op == syntax.Union:
		n = plan.New(q.Span(), &plan.Union{}, inputs...)
	case q.All:
		for _, other := range inputs[1:] {
			if n, err = b.countCopies(q, n, other); err != nil {
				return nil, err
			}
		}
	default:
		join := &plan.Join{Kind: plan.Semi, Keys: paramKeys(plan.Leading(len(n.Columns))), Condition: expr.And()}
		if q.Op == syntax.Except {
			join.Kind = plan.Anti
		}
		for _, other := range inputs[1:] {
			n = plan.New(q.Span(), join, n, other)
		}
	}
	if q.All {
		return n, nil
	}
	return n.Distinct(q.Span()), nil
}

// setInputs binds the inputs, and gives them the first one's names and common types.
func (b Binder) setInputs(q *syntax.SetOp) ([]*plan.Node, error) {
	inputs := make([]*plan.Node, len(q.Inputs))
	rows := make([][]*expr.Expr, len(q.Inputs))
	for i, input := range q.Inputs {
		var err error
		if inputs[i], err = b.query(input, false); err != nil {
			return nil, err
		}
		if got, want := len(inputs[i].Columns), len(inputs[0].Columns); got != want {
			return nil, diag.Errorf(input.Span(), diag.Invalid, "this part of the %s has %d columns, but the first has %d", q.Op, got, want).
				Hintf("select as many in each")
		}
		for _, column := range inputs[i].Refs() {
			rows[i] = append(rows[i], column.At(input.Span()))
		}
	}
	names := inputs[0].Names()
	if _, err := b.unifyColumns("the "+string(q.Op)+"'s inputs", names, rows); err != nil {
		return nil, err
	}
	for i, input := range inputs {
		inputs[i] = plan.New(input.Span, &plan.Project{Exprs: rows[i], Names: names}, input)
	}
	return inputs, nil
}

// countCopies computes INTERSECT ALL or EXCEPT ALL: it counts each row on both
// sides, and repeats it as often as the two counts say.
func (b Binder) countCopies(q *syntax.SetOp, left, right *plan.Node) (*plan.Node, error) {
	span, width := q.Span(), len(left.Columns)
	tagged := func(n *plan.Node, isLeft bool) *plan.Node {
		tags := []*expr.Expr{expr.Bool(isLeft), expr.Bool(!isLeft)}
		return plan.New(span, &plan.Project{Exprs: append(n.Refs(), tags...), Names: append(n.Names(), "is_left", "is_right")}, n)
	}
	both := plan.New(span, &plan.Union{}, tagged(left, true), tagged(right, false))
	counting := &plan.Aggregate{Keys: plan.Leading(width)}
	for side := range 2 {
		call, _ := builtInAggregate("COUNT", both)
		call.Filter = width + side
		counting.Calls = append(counting.Calls, call)
	}
	counts := plan.New(span, counting, both)
	combine := "-"
	if q.Op == syntax.Intersect {
		combine = "LEAST"
	}
	copies, err := b.build.Apply(span, combine, counts.Ref(width), counts.Ref(width+1))
	if err != nil {
		return nil, err
	}
	repeated := plan.New(span, &plan.Unnest{}, counts.Computing(append(counts.Refs()[:width], expr.Copies(copies))...))
	return repeated.Without(width, width+1), nil
}
