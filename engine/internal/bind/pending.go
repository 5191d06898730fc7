package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
)

// Subqueries and OVER stand in expressions, but are computed by steps of the
// plan. They are bound as expr.OpPending, whose arguments are all that they read
// of the row. Once the rows are known, place adds the steps.

func pending(at syntax.Node, owner any, t types.Type, args []*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpPending, Type: t, Span: at.Span(), Name: at.Span().Text(), Owner: owner, Args: args}
}

func isPending[Owner any](e *expr.Expr) bool {
	_, owned := e.Owner.(Owner)
	return owned && e.Op == expr.OpPending
}

// placement is a step that gains columns as pending values are computed.
type placement struct {
	Binder
	node *plan.Node
	// base is the step that node started as. It has at least the same rows.
	base *plan.Node
	// results holds what has been computed, by owner.
	results map[any]*expr.Expr
}

func (b Binder) placement(n *plan.Node) *placement {
	return &placement{Binder: b, node: n, base: n, results: map[any]*expr.Expr{}}
}

// place returns n with further columns, and values with nothing pending.
func (b Binder) place(n *plan.Node, values ...*expr.Expr) (*plan.Node, []*expr.Expr, error) {
	p := b.placement(n)
	if err := p.overs(values); err != nil {
		return nil, nil, err
	}
	values, err := p.resolveAll(values)
	return p.node, values, err
}

func (b Binder) placeOne(n *plan.Node, value *expr.Expr) (*plan.Node, *expr.Expr, error) {
	p := b.placement(n)
	value, err := p.resolve(value)
	return p.node, value, err
}

func (p *placement) resolveAll(values []*expr.Expr) (_ []*expr.Expr, err error) {
	values = slices.Clone(values)
	for i, value := range values {
		if values[i], err = p.resolve(value); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (p *placement) resolve(e *expr.Expr) (*expr.Expr, error) {
	if known, ok := p.results[e.Owner]; ok {
		return known, nil
	}
	args, err := p.resolveAll(e.Args)
	if err != nil {
		return nil, err
	}
	if e = e.WithArgs(args); e.Op != expr.OpPending {
		return e, nil
	}
	if isPending[groupWindow](e) {
		return nil, strayGroupWindow(e)
	}
	result, err := p.subquery(e, e.Owner.(*subquery))
	if err != nil {
		return nil, err
	}
	p.results[e.Owner] = result.At(e.Span)
	return p.results[e.Owner], nil
}

// hold makes values columns of the step.
func (p *placement) hold(values []*expr.Expr) (columns []int) {
	p.node, columns = p.node.Holding(values...)
	return columns
}

// filter returns the rows of n that meet a condition, which may be nil. The
// parts without subqueries come first, so that the others see fewer rows.
func (b Binder) filter(n *plan.Node, condition *expr.Expr) (*plan.Node, error) {
	if condition == nil {
		return n, nil
	}
	if !condition.Any(isPending[*subquery]) {
		return n.Where(condition), nil
	}
	var early, late []*expr.Expr
	for _, part := range condition.Conjuncts() {
		// A part that may fail must not overtake one that may be its guard.
		if part.Any(isPending[*subquery]) || len(late) > 0 && part.MayFail() {
			late = append(late, part)
		} else {
			early = append(early, part)
		}
	}
	p := b.placement(n.Where(early...))
	for _, part := range late {
		if err := p.keep(part); err != nil {
			return nil, err
		}
	}
	return p.node.Without(len(n.Columns), len(p.node.Columns)), nil
}

// keep drops the rows that do not meet a condition.
func (p *placement) keep(condition *expr.Expr) error {
	test, wanted := condition, true
	for test.Op == expr.OpCall && test.Name == "NOT" {
		test, wanted = test.Args[0], !wanted
	}
	if sub, ok := test.Owner.(*subquery); ok && !sub.isScalar {
		args, err := p.resolveAll(test.Args)
		if err != nil {
			return err
		}
		return p.keepByMatch(test.WithArgs(args), sub, wanted)
	}
	condition, err := p.resolve(condition)
	if err == nil {
		p.node = p.node.Where(condition)
	}
	return err
}
