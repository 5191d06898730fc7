package physical

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
)

// demand is what the readers of a node need of it, and what they could use.
type demand struct {
	readers int
	order   order
	Interests
}

// Interests are the properties of a node's rows that would spare a later step work.
type Interests struct {
	// Keys lists sets of columns; rows that lie by any part of one need no shuffle.
	Keys [][]int
	// Orders lists orders that would spare a sort.
	Orders [][]plan.SortKey
}

// InterestsOf returns those of a node that has been planned.
func (p *Planner) InterestsOf(n *plan.Node) Interests { return p.demands[n].Interests }

func (p *Planner) isShared(n *plan.Node) bool { return p.demands[n] != nil && p.demands[n].readers > 1 }

// findDemands goes from the sinks to the sources, each node after all its readers.
func (p *Planner) findDemands(queries []opt.Query) {
	p.demands = map[*plan.Node]*demand{}
	var nodes, roots []*plan.Node
	streaming := map[*plan.Node]bool{}
	for _, q := range queries {
		roots, streaming[q.Root] = append(roots, q.Root), q.Streaming
	}
	plan.Walk(func(n *plan.Node) { nodes, p.demands[n] = append(nodes, n), &demand{} }, roots...)
	for _, root := range roots {
		p.demands[root].order = splitOrder
		p.demands[root].readers++
	}
	for _, n := range slices.Backward(nodes) {
		own := p.demands[n]
		if p.streaming = streaming[n]; onRecords(n) {
			own.order = totalOrder
		}
		if build, ok := n.Op.(*plan.Build); ok {
			p.streaming = build.Streaming
		}
		for i, input := range n.Inputs {
			below := p.demands[input]
			below.readers++
			below.order, streaming[input] = max(below.order, p.inputOrder(n, own.order)), p.streaming
			below.inherit(own.Interests, n, i)
			below.addOwn(n, i)
		}
	}
}

// addOwn adds what a step itself would like of an input.
func (in *Interests) addOwn(n *plan.Node, input int) {
	switch op := n.Op.(type) {
	case *plan.Join:
		in.addKeys(op.KeyColumns(input))
		in.addOrder(ascending(op.KeyColumns(input)))
	case *plan.Aggregate:
		in.addKeys(op.Keys)
		in.addOrder(ascending(op.Keys))
	case *plan.Over:
		in.addKeys(op.Partition)
	case *plan.Rank:
		in.addKeys(op.Partition)
	case *plan.Sort:
		in.addOrder(op.Keys)
	}
	if n.Inputs[input].Key() != nil {
		in.addKeys(plan.Leading(len(n.Inputs[input].Columns))[1:])
	}
}

// inherit adds the interests in the columns that a step passes on from an input.
func (in *Interests) inherit(above Interests, n *plan.Node, input int) {
	for _, keys := range above.Keys {
		var below []int
		for _, key := range keys {
			if origin := originOf(n, key, input); origin != plan.None {
				below = append(below, origin)
			}
		}
		in.addKeys(below)
	}
	for _, keys := range above.Orders {
		if passesRows(n) {
			in.addOrder(moveOrder(keys, func(c int) int { return originOf(n, c, input) }))
		}
	}
}

func (in *Interests) addKeys(keys []int) {
	if len(keys) > 0 && !slices.ContainsFunc(in.Keys, func(known []int) bool { return slices.Equal(known, keys) }) {
		in.Keys = append(in.Keys, keys)
	}
}

func (in *Interests) addOrder(keys []plan.SortKey) {
	if len(keys) > 0 && !slices.ContainsFunc(in.Orders, func(known []plan.SortKey) bool { return slices.Equal(known, keys) }) {
		in.Orders = append(in.Orders, keys)
	}
}

// passesRows reports whether a step emits each row, if at all, as it comes.
func passesRows(n *plan.Node) bool {
	switch n.Op.(type) {
	case *plan.Filter, *plan.Project:
		return true
	default:
		return false
	}
}

// originOf returns the column of an input that a column of n holds unchanged, or plan.None.
func originOf(n *plan.Node, column, input int) int {
	width := len(n.Inputs[input].Columns)
	switch op := n.Op.(type) {
	case *plan.Project:
		if op.Exprs[column].Op != expr.OpColumn {
			return plan.None
		}
		return op.Exprs[column].Index
	case *plan.Aggregate:
		if column >= len(op.Keys) {
			return plan.None
		}
		return op.Keys[column]
	case *plan.Join:
		if op.Outer[1-input] || input == plan.Right && op.Kind != plan.Pairs { // it may be padding
			return plan.None
		}
		column -= input * len(n.Inputs[plan.Left].Columns)
	case *plan.Unnest:
		width--
	case *plan.Filter, *plan.Over, *plan.Rank, *plan.Sort, *plan.Normalize, *plan.Lookup, *plan.AssignWindows:
	default:
		return plan.None
	}
	if column < 0 || column >= width {
		return plan.None
	}
	return column
}
