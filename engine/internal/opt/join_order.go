package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
)

const (
	// mostSearchedInputs is the largest nest of which every order is costed.
	mostSearchedInputs = 10
	// keptRowCost is that of a row on a join's build side, if one that passes costs 1.
	keptRowCost = 3
)

// joinTree is an order in which to join some inputs.
type joinTree struct {
	inputs      inputSet
	left, right *joinTree // nil for a single input
	rows, cost  float64
	// crossings counts the joins that have no condition.
	crossings int
}

func (t *joinTree) beats(other *joinTree) bool {
	return other == nil || cmp.Or(cmp.Compare(t.crossings, other.crossings), cmp.Compare(t.cost, other.cost)) < 0
}

// orderSearch looks for the cheapest joinTree of a graph.
type orderSearch struct {
	graph *joinGraph
	// all estimates the graph's columns.
	all   Estimate
	trees []*joinTree
	links []link
}

// link is a condition on several inputs.
type link struct {
	inputs inputSet
	share  float64
}

func newOrderSearch(g *joinGraph, estimator *Estimator) *orderSearch {
	s := &orderSearch{graph: g, all: Estimate{Rows: mostRows}}
	for i, input := range g.inputs {
		e := estimator.Estimate(input)
		s.all.Columns, s.trees = append(s.all.Columns, e.Columns...), append(s.trees, &joinTree{inputs: 1 << i, rows: e.Rows})
	}
	for _, condition := range g.conditions {
		if !condition.MayFail() {
			s.links = append(s.links, link{g.inputsOf(expr.Columns(condition)), guessShare(condition, s.all)})
		}
	}
	return s
}

func (s *orderSearch) best() *joinTree {
	if len(s.trees) > mostSearchedInputs {
		return s.greedily()
	}
	return s.exhaustively()
}

// exhaustively finds the best tree of each set of inputs from those of its parts.
func (s *orderSearch) exhaustively() *joinTree {
	best := make([]*joinTree, 1<<len(s.trees))
	for _, tree := range s.trees {
		best[tree.inputs] = tree
	}
	for set := inputSet(1); int(set) < len(best); set++ {
		first := inputSet(1) << bits.TrailingZeros64(uint64(set))
		for right := set &^ first; right != 0; right = (right - 1) & set &^ first {
			left := set &^ right
			if best[set] != nil && best[left].crossings+best[right].crossings > best[set].crossings {
				continue
			}
			if tree := s.join(best[left], best[right]); tree.beats(best[set]) {
				best[set] = new(tree)
			}
		}
	}
	return best[len(best)-1]
}

// greedily makes the join with the fewest rows, until one tree is left.
func (s *orderSearch) greedily() *joinTree {
	trees := slices.Clone(s.trees)
	crossings := func(t *joinTree) int { return t.crossings - t.left.crossings - t.right.crossings }
	for len(trees) > 1 {
		var best *joinTree
		for i, left := range trees {
			for _, right := range trees[i+1:] {
				tree := s.join(left, right)
				if best == nil || cmp.Or(cmp.Compare(crossings(&tree), crossings(best)), cmp.Compare(tree.rows, best.rows)) < 0 {
					best = new(tree)
				}
			}
		}
		trees[slices.Index(trees, best.left)] = best
		trees = slices.DeleteFunc(trees, func(t *joinTree) bool { return t == best.right })
	}
	return trees[0]
}

func (s *orderSearch) join(left, right *joinTree) joinTree {
	tree := joinTree{inputs: left.inputs | right.inputs, left: left, right: right, crossings: left.crossings + right.crossings}
	var keys keySpace
	share, linked := 1.0, false
	for _, class := range s.graph.classes {
		if l, r := s.distinct(class, left), s.distinct(class, right); l > 0 && r > 0 {
			keys.add(l, r)
			linked = true
		}
	}
	for _, l := range s.links {
		if tree.inputs.covers(l.inputs) && !left.inputs.covers(l.inputs) && !right.inputs.covers(l.inputs) {
			share, linked = share*l.share, true
		}
	}
	if !linked {
		tree.crossings++
	}
	pairs := min(keys.matches(left.rows, right.rows), mostRows)
	tree.rows = max(pairs*share, 1)
	tree.cost = left.cost + right.cost + tree.rows + max(left.rows, right.rows) + keptRowCost*min(left.rows, right.rows)
	return tree
}

// distinct returns how many values a class has in a tree, or 0 if it is not there.
func (s *orderSearch) distinct(class []int, tree *joinTree) (least float64) {
	for _, column := range class {
		if tree.inputs.covers(1 << s.graph.owners[column]) {
			least = min(cmp.Or(least, tree.rows), s.all.Columns[column].Distinct)
		}
	}
	return least
}
