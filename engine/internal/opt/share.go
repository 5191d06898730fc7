package opt

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/plan"
)

// mostParkedBytes is the largest result that the branches of one query share. Where
// they meet in a join, one side waits in memory; beyond this, computing it again is cheaper.
const mostParkedBytes = 16 << 20

// class is steps that give the same rows. Scans may differ in their columns.
type class struct {
	example   *plan.Node
	inputs    []*class
	streaming bool
	copies    []*instance
}

// instance is one computation of a class.
type instance struct {
	from   *plan.Node
	inputs []*instance
	// lastQuery is the latest query that reads it.
	lastQuery int
	// read lists the columns that the readers of a scan want of its source.
	read  columnSet
	built *plan.Node
}

// sharer makes one graph of a job's queries.
type sharer struct {
	*Optimizer
	classes   map[string][]*class // by the name of their step
	classOf   map[*plan.Node]*class
	query     int
	streaming bool
}

// share merges equal sub-plans, and the copies of what a plan.Once marks.
//
// Branches of one stream are not merged by choice: where they met again, the
// order of their changes would depend on the size of batches.
func (o *Optimizer) share(queries []Query) {
	s := &sharer{Optimizer: o, classes: map[string][]*class{}}
	roots := make([]*instance, len(queries))
	for i, q := range queries {
		s.query, s.streaming, s.classOf = i, q.Streaming, map[*plan.Node]*class{}
		roots[i] = s.instantiate(q.Root)
	}
	for i, root := range roots {
		queries[i].Root = root.build(queries[i].Root)
	}
}

func (s *sharer) classify(n *plan.Node) *class {
	if known := s.classOf[n]; known != nil {
		return known
	}
	c := &class{example: n, streaming: s.streaming}
	if !n.HasRecords() && !isOnce(n) {
		for _, input := range n.Inputs {
			c.inputs = append(c.inputs, s.classify(input))
		}
	}
	name := n.Op.Name()
	if at := slices.IndexFunc(s.classes[name], c.same); at >= 0 {
		c = s.classes[name][at]
	} else {
		s.classes[name] = append(s.classes[name], c)
	}
	s.classOf[n] = c
	return c
}

func (c *class) same(other *class) bool {
	return c.streaming == other.streaming && slices.Equal(c.inputs, other.inputs) && sameStep(c.example, other.example)
}

func (s *sharer) instantiate(n *plan.Node) *instance {
	if n.HasRecords() {
		return &instance{from: n, built: n}
	}
	c := s.classify(n)
	for _, earlier := range c.copies {
		if isOnce(n) || s.paysToShare(n, earlier) {
			earlier.join(n, s.query)
			return earlier
		}
	}
	own := &instance{from: n}
	for _, input := range n.Inputs {
		own.inputs = append(own.inputs, s.instantiate(input))
	}
	own.join(n, s.query)
	c.copies = append(c.copies, own)
	return own
}

func (s *sharer) paysToShare(n *plan.Node, earlier *instance) bool {
	if !s.Allows(shareSubplans) || earlier.lastQuery == s.query && (s.Resumable || s.Estimate(n).Bytes() > mostParkedBytes) {
		return false
	}
	s.Note(shareSubplans)
	return true
}

// join adds a reader, which has asked for n.
func (i *instance) join(n *plan.Node, query int) {
	if scan, ok := n.Op.(*plan.Scan); ok {
		i.read = i.read.with(scan.Read...)
	}
	if i.lastQuery != query {
		i.lastQuery = query
		for _, input := range i.inputs {
			input.join(input.from, query)
		}
	}
}

// build returns the steps for a reader that has asked for n.
func (i *instance) build(n *plan.Node) *plan.Node {
	if i.built == nil {
		i.built = i.compute()
	}
	if scan, ok := n.Op.(*plan.Scan); ok && !n.HasRecords() && len(scan.Read) < len(i.read) {
		return i.built.Pick(i.read.places(scan.Read))
	}
	return i.built
}

func (i *instance) compute() *plan.Node {
	n := i.from
	if scan, ok := n.Op.(*plan.Scan); ok {
		return plan.New(n.Span, widened(*scan, i.read))
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for k, input := range i.inputs {
		inputs[k] = input.build(n.Inputs[k])
	}
	if isOnce(n) {
		return inputs[0]
	}
	return plan.New(n.Span, n.Op, inputs...)
}

// widened returns a scan that reads more of its source's columns.
func widened(scan plan.Scan, read columnSet) *plan.Scan {
	if mark := scan.Watermark; mark != nil {
		moved := func(c int) int { return read.place(scan.Read[c]) }
		scan.Watermark = &plan.Watermark{Column: mark.Column, Time: mark.Time.Renumber(moved), Mark: mark.Mark.Renumber(moved)}
	}
	scan.Read = read
	return &scan
}
