package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// pushSemiJoins moves a test for matching rows into the side of an inner join
// that it reads, if fewer rows are tested there. It keeps or drops a row by that
// row's own values, as a filter does.
//
// One whose condition may fail stays: the join may remove the rows that it fails on.
func (p *pass) pushSemiJoins(root *plan.Node) *plan.Node {
	if !p.mayReorder() {
		return root
	}
	return bottomUp(root, func(n *plan.Node) *plan.Node {
		op, ok := n.Op.(*plan.Join)
		if !ok || !isMovableTest(op) {
			return n
		}
		left := n.Inputs[plan.Left]
		read := columnSet(expr.Columns(op.Condition)).with(op.KeyColumns(plan.Left)...)
		read = read[:read.place(len(left.Columns))]
		test := func(rows *plan.Node, columns []int) *plan.Node { return retarget(n, read, rows, columns) }
		if moved := p.testBelow(left, read, p.Estimate(left).Rows, test); moved != nil {
			return moved
		}
		return n
	})
}

func isMovableTest(op *plan.Join) bool {
	return (op.Kind == plan.Semi || op.Kind == plan.Anti) && op.Timing == plan.Regular && isHarmless(op.Condition)
}

// testBelow returns n with a test of some of its columns applied beneath a join,
// where the rows are fewest; or nil if they are nowhere within most.
func (p *pass) testBelow(n *plan.Node, columns []int, most float64, test func(*plan.Node, []int) *plan.Node) *plan.Node {
	side, below, ok := providerOf(n, columns)
	if !ok {
		return nil
	}
	rows := p.Estimate(n.Inputs[side]).Rows
	inputs := slices.Clone(n.Inputs)
	if inputs[side] = p.testBelow(n.Inputs[side], below, min(most, rows), test); inputs[side] != nil {
		return n.With(inputs...)
	}
	if join, isJoin := n.Op.(*plan.Join); !isJoin || !join.IsInner() || rows > most {
		return nil
	}
	inputs[side] = test(n.Inputs[side], below)
	return n.With(inputs...)
}

// providerOf returns the input from which n passes on all of some columns, and
// their numbers there, if a filter of that input is a filter of n.
func providerOf(n *plan.Node, columns []int) (side int, below []int, ok bool) {
	if picked, ok := picks(n); ok {
		return 0, placesOf(columns, func(c int) int { return picked[c] }), true
	}
	op, ok := n.Op.(*plan.Join)
	if !ok || len(columns) == 0 || op.Timing != plan.Regular || !op.IsInner() && !isMovableTest(op) {
		return 0, nil, false
	}
	width := len(n.Inputs[plan.Left].Columns)
	if slices.Max(columns) < width {
		return plan.Left, columns, true
	}
	return plan.Right, placesOf(columns, func(c int) int { return c - width }), slices.Min(columns) >= width
}

// retarget returns the join n over other left rows, whose columns stand for those that it reads.
func retarget(n *plan.Node, read columnSet, rows *plan.Node, columns []int) *plan.Node {
	join, width := *n.Op.(*plan.Join), len(n.Inputs[plan.Left].Columns)
	moved := func(c int) int {
		if c >= width {
			return c - width + len(rows.Columns)
		}
		return columns[read.place(c)]
	}
	join.Keys, join.Condition = slices.Clone(join.Keys), join.Condition.Renumber(moved)
	for i, key := range join.Keys {
		join.Keys[i].Columns[plan.Left] = moved(key.Columns[plan.Left])
	}
	return plan.New(n.Span, &join, rows, n.Inputs[plan.Right])
}
