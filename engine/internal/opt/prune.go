package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// pruner removes the columns that nobody reads, so that sources do not decode
// them and neither shuffles nor state hold them.
type pruner struct{ keepWatermarks bool }

// columnSet lists columns of a step, ascending.
type columnSet []int

func allColumns(n *plan.Node) columnSet { return plan.Leading(len(n.Columns)) }

func (s columnSet) with(columns ...int) columnSet {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, columns))))
}

// place returns the index that a column has when only those of s remain.
func (s columnSet) place(column int) int {
	at, _ := slices.BinarySearch(s, column)
	return at
}

func (s columnSet) places(columns []int) []int {
	places := make([]int, len(columns))
	for i, c := range columns {
		places[i] = s.place(c)
	}
	return places
}

// observesEventTime reports whether watermarks can affect the result, or be
// seen while the job runs.
func observesEventTime(root *plan.Node) (observes bool) {
	plan.Walk(func(n *plan.Node) {
		if n.WaitsForWatermark() || n.Unbounded || readsWatermark(n) {
			observes = true
		}
	}, root)
	return observes
}

// exact returns n with just the needed columns.
func (p pruner) exact(n *plan.Node, needed columnSet) *plan.Node {
	pruned, kept := p.prune(n, needed)
	if len(kept) == len(needed) {
		return pruned
	}
	return simplify(pruned.Pick(kept.places(needed)))
}

// prune returns n with fewer columns, and which: the needed ones at least.
func (p pruner) prune(n *plan.Node, needed columnSet) (*plan.Node, columnSet) {
	if n.HasRecords() {
		return n, allColumns(n)
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		return p.scan(n, *op, needed)
	case *plan.Filter:
		input, kept := p.prune(n.Inputs[0], needed.with(expr.Columns(op.Condition)...))
		return plan.New(n.Span, &plan.Filter{Condition: op.Condition.Renumber(kept.place)}, input), kept
	case *plan.Project:
		return p.project(n, op, needed), needed
	case *plan.Aggregate:
		return p.aggregate(n, op, needed)
	case *plan.Join:
		return p.join(n, op, needed)
	case *plan.Sort:
		return p.sort(n, *op, needed)
	case *plan.Over:
		return p.over(n, op, needed)
	case *plan.Rank:
		return p.rank(n, *op, needed)
	case *plan.AssignWindows:
		return p.windows(n, *op, needed)
	case *plan.Clock:
		read := needed.with(op.Time)
		return plan.New(n.Span, &plan.Clock{Time: read.place(op.Time)}, p.exact(n.Inputs[0], read)), read
	case *plan.Unnest:
		last := len(n.Inputs[0].Columns) - 1
		passed := needed[:needed.place(last)]
		return plan.New(n.Span, op, p.exact(n.Inputs[0], passed.with(last))), passed.with(allColumns(n)[last:]...)
	}
	_, isUnion := n.Op.(*plan.Union)
	if !isUnion {
		needed = allColumns(n)
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		if isUnion {
			inputs[i] = p.exact(input, needed)
		} else {
			inputs[i] = p.exact(input, allColumns(input))
		}
	}
	return plan.New(n.Span, n.Op, inputs...), needed
}

func (p pruner) scan(n *plan.Node, op plan.Scan, needed columnSet) (*plan.Node, columnSet) {
	if mark := op.Watermark; mark != nil && p.keepWatermarks {
		needed = needed.with(expr.Columns(mark.Time, mark.Mark)...)
		op.Watermark = &plan.Watermark{Column: mark.Column, Time: mark.Time.Renumber(needed.place), Mark: mark.Mark.Renumber(needed.place)}
	} else {
		op.Watermark = nil
	}
	read := make([]int, len(needed))
	for i, c := range needed {
		read[i] = op.Read[c]
	}
	op.Read = read
	return plan.New(n.Span, &op), needed
}

func (p pruner) project(n *plan.Node, op *plan.Project, needed columnSet) *plan.Node {
	project := &plan.Project{EventTime: op.EventTime}
	for _, c := range needed {
		project.Exprs, project.Names = append(project.Exprs, op.Exprs[c]), append(project.Names, op.Names[c])
	}
	input, kept := p.prune(n.Inputs[0], expr.Columns(project.Exprs...))
	for i, e := range project.Exprs {
		project.Exprs[i] = e.Renumber(kept.place)
	}
	return simplify(plan.New(n.Span, project, input))
}

func (p pruner) aggregate(n *plan.Node, op *plan.Aggregate, needed columnSet) (*plan.Node, columnSet) {
	kept := needed.with(allColumns(n)[:len(op.Keys)]...)
	read := columnSet{}.with(op.Keys...)
	var calls []agg.Call
	for _, c := range kept[len(op.Keys):] {
		call := op.Calls[c-len(op.Keys)]
		calls, read = append(calls, call), read.with(call.Columns()...)
	}
	for i, call := range calls {
		calls[i] = call.Renumber(read.place)
	}
	return plan.New(n.Span, &plan.Aggregate{Keys: read.places(op.Keys), Calls: calls, TTL: op.TTL}, p.exact(n.Inputs[0], read)), kept
}

func (p pruner) join(n *plan.Node, op *plan.Join, needed columnSet) (*plan.Node, columnSet) {
	width := len(n.Inputs[plan.Left].Columns)
	if op.Kind == plan.Mark {
		if !slices.Contains(needed, width) {
			return p.prune(n.Inputs[plan.Left], needed)
		}
		needed = needed[:len(needed)-1]
	}
	read := needed.with(expr.Columns(op.Condition)...)
	for _, key := range op.Keys {
		read = read.with(key.Columns[plan.Left], width+key.Columns[plan.Right])
	}
	if op.Timing != plan.Regular {
		read = read.with(op.Times[plan.Left], width+op.Times[plan.Right])
	}
	left, right := read[:read.place(width)], columnSet{}
	for _, c := range read[len(left):] {
		right = append(right, c-width)
	}
	join := *op
	join.Keys, join.Condition = nil, op.Condition.Renumber(read.place)
	join.Times = [2]int{left.place(op.Times[plan.Left]), right.place(op.Times[plan.Right])}
	for _, key := range op.Keys {
		key.Columns = [2]int{left.place(key.Columns[plan.Left]), right.place(key.Columns[plan.Right])}
		join.Keys = append(join.Keys, key)
	}
	joined := plan.New(n.Span, &join, p.exact(n.Inputs[plan.Left], left), p.exact(n.Inputs[plan.Right], right))
	if op.Kind != plan.Pairs {
		return joined, left.with(allColumns(n)[width:]...)
	}
	return joined, read
}

func (p pruner) over(n *plan.Node, op *plan.Over, needed columnSet) (*plan.Node, columnSet) {
	width := len(n.Inputs[0].Columns)
	results := needed[needed.place(width):]
	if len(results) == 0 {
		return p.prune(n.Inputs[0], needed)
	}
	read := needed[:needed.place(width)].with(op.Columns()...)
	for _, c := range results {
		read = read.with(op.Calls[c-width].Columns()...)
	}
	over := &plan.Over{Partitioning: op.Renumber(read.place), Pace: op.Pace}
	for _, c := range results {
		call := op.Calls[c-width]
		call.Call = call.Renumber(read.place)
		over.Calls = append(over.Calls, call)
	}
	return plan.New(n.Span, over, p.exact(n.Inputs[0], read)), read.with(results...)
}

func (p pruner) rank(n *plan.Node, op plan.Rank, needed columnSet) (*plan.Node, columnSet) {
	number := len(n.Inputs[0].Columns)
	read := needed[:needed.place(number)].with(op.Columns()...)
	op.Partitioning, op.Unnumbered = op.Renumber(read.place), !slices.Contains(needed, number)
	return plan.New(n.Span, &op, p.exact(n.Inputs[0], read)), read.with(number)
}

func (p pruner) sort(n *plan.Node, op plan.Sort, needed columnSet) (*plan.Node, columnSet) {
	op.Keys = slices.Clone(op.Keys)
	for _, key := range op.Keys {
		needed = needed.with(key.Column)
	}
	for i, key := range op.Keys {
		op.Keys[i].Column = needed.place(key.Column)
	}
	return plan.New(n.Span, &op, p.exact(n.Inputs[0], needed)), needed
}

func (p pruner) windows(n *plan.Node, op plan.AssignWindows, needed columnSet) (*plan.Node, columnSet) {
	width := len(n.Inputs[0].Columns)
	read := needed[:needed.place(width)].with(op.Time).with(op.Partition...)
	op.Time, op.Partition = read.place(op.Time), read.places(op.Partition)
	return plan.New(n.Span, &op, p.exact(n.Inputs[0], read)), read.with(allColumns(n)[width:]...)
}

func readsWatermark(n *plan.Node) bool {
	return slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool {
		return e.Any(func(e *expr.Expr) bool { return e.Name == "CURRENT_WATERMARK" })
	})
}
