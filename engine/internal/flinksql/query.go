package flinksql

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// query writes one SELECT, or that of one INSERT.
type query struct {
	*generator
	steps []*step
	// readers counts the steps of the plan that read each, and shared holds the
	// translation of those that have several.
	readers map[*plan.Node]int
	shared  map[*plan.Node]*step
	// needsInserts is set if the sink takes no updates.
	needsInserts bool
}

func (g *generator) statement(root *plan.Node) string {
	q := &query{generator: g, readers: map[*plan.Node]int{}, shared: map[*plan.Node]*step{}}
	if sink, ok := root.Op.(*plan.Sink); ok {
		return q.insert(root, sink)
	}
	g.IsQuery = true
	return q.write(q.translate(root))
}

// translate returns the block of a step that no other reads: the root, or one that
// stands in for a step that SQL has no words for.
func (q *query) translate(n *plan.Node) *block {
	q.countReaders(n)
	return q.block(n)
}

func (q *query) countReaders(n *plan.Node) {
	count, isKnown := q.readers[n]
	if q.readers[n] = count + 1; !isKnown {
		for _, input := range n.Inputs {
			q.countReaders(input)
		}
	}
}

// block returns a block with the rows of n, which the caller may change.
func (q *query) block(n *plan.Node) *block {
	if q.readers[n] < 2 || isTable(n) {
		return q.named(n)
	}
	if q.shared[n] == nil {
		q.refuseChance(n)
		q.shared[n] = q.close(q.named(n))
	}
	return q.shared[n].reader()
}

func (q *query) named(n *plan.Node) *block {
	b := q.translateOp(n)
	b.names = n.Names()
	return b
}

// isTable reports whether n is no more than the columns of a table.
func isTable(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Scan:
		_, isValues := op.Source.(memory.Source)
		return !isValues || len(n.Columns) == 0
	case *plan.Project:
		return !slices.ContainsFunc(op.Exprs, isRandom) && isTable(n.Inputs[0])
	case *plan.Normalize, *plan.Once:
		return isTable(n.Inputs[0])
	default:
		return false
	}
}

func isRandom(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return slices.Contains([]string{"RAND", "RAND_INTEGER", "UUID"}, e.Name) })
}

// refuseChance refuses rows that are read twice and might differ: WITH only saves
// writing them twice.
func (q *query) refuseChance(shared *plan.Node) {
	plan.Walk(func(n *plan.Node) {
		if at := slices.IndexFunc(n.Exprs(), isRandom); at >= 0 {
			q.refuse(n.Exprs()[at].Span, "the query reads these random values twice, and Flink might draw them anew each time",
				"write them to a table first")
		}
	}, shared)
}

func (q *query) translateOp(n *plan.Node) *block {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return q.scan(n, op)
	case *plan.Filter:
		return q.filter(q.block(n.Inputs[0]), op.Condition)
	case *plan.Project:
		return q.project(q.block(n.Inputs[0]), op)
	case *plan.Aggregate:
		return q.aggregate(n, op)
	case *plan.Join:
		return q.join(n, op)
	case *plan.Lookup:
		return q.lookup(n, op)
	case *plan.Union:
		return q.setOperation(n, unionAll, n.Inputs)
	case *plan.Sort:
		return q.sort(n, op)
	case *plan.Over:
		return q.over(n, op)
	case *plan.Rank:
		return q.rank(q.block(n.Inputs[0]), op, n.Inputs[0].Updating)
	case *plan.Unnest:
		return q.unnest(n, op)
	case *plan.AssignWindows:
		return q.windows(n, op)
	case *plan.Match:
		return q.match(n, op)
	case *plan.Normalize, *plan.Clock, *plan.Once, *plan.Fold, *plan.Partition: // Flink adds what it needs of these
		return q.block(n.Inputs[0])
	default:
		q.refuse(n.Span, "the step "+op.Name()+" cannot be written as Flink SQL", "run this job locally")
		return q.noRows(n)
	}
}

func (q *query) filter(b *block, condition *expr.Expr) *block {
	// Each column that the condition reads may be selected too.
	if b.parts != nil || b.hasOver || b.distinct || b.limit != "" || !b.canInline(append(b.refs(), condition)...) {
		b = q.wrapInOrder(b)
	}
	conditions := over(b.columns, condition).Conjuncts()
	if b.groupBy != nil {
		b.having = append(b.having, conditions...)
	} else {
		b.where = append(b.where, conditions...)
	}
	return b
}

func (q *query) project(b *block, op *plan.Project) *block {
	if slices.EqualFunc(op.Exprs, b.refs(), isSameColumn) && b.eventTime == nil {
		return b
	}
	eventTime := b.eventTime
	if b.parts != nil || b.distinct || !b.canInline(op.Exprs...) || !b.canSortAfter(op) {
		b, eventTime = q.wrapInOrder(b), nil
	}
	columns := make([]*expr.Expr, len(op.Exprs))
	for i, e := range op.Exprs {
		if columns[i] = over(b.columns, e); eventTime != nil && op.Names[i] == op.EventTime {
			columns[i], b.eventTime = eventTime, nil
		}
	}
	b.columns = columns
	return b
}

func isSameColumn(a, b *expr.Expr) bool { return a.Op == expr.OpColumn && a.Index == b.Index }

// canSortAfter reports whether the block's ORDER BY and LIMIT can follow a projection.
func (b *block) canSortAfter(op *plan.Project) bool {
	if b.limit != "" && slices.ContainsFunc(op.Exprs, (*expr.Expr).MayFail) {
		return false
	}
	return all(b.order, func(key orderKey) bool {
		return isColumn(key.value) || slices.ContainsFunc(op.Exprs, func(e *expr.Expr) bool { return over(b.columns, e).Equal(key.value) })
	})
}

const unionAll = "UNION ALL"

func (q *query) setOperation(n *plan.Node, operator string, inputs []*plan.Node) *block {
	b := &block{operator: operator, columns: n.Refs()}
	for _, input := range inputs {
		switch part := q.block(input); {
		case part.operator == unionAll && operator == unionAll:
			b.parts = append(b.parts, part.parts...)
		default:
			b.parts = append(b.parts, q.wrapUnless(part.parts == nil && part.limit == "", part))
		}
	}
	if len(b.parts) == 1 {
		return b.parts[0]
	}
	return b
}

func (q *query) unnest(n *plan.Node, op *plan.Unnest) *block {
	b, width := q.block(n.Inputs[0]), len(n.Inputs[0].Columns)-1
	if collection := b.columns[width]; collection.Name == "COPIES" {
		b.columns[width] = q.copies(collection.Args[0])
	}
	b = q.wrapUnless(b.isOpen() && b.hints == nil && b.where == nil && !slices.ContainsFunc(b.columns[:width], (*expr.Expr).Volatile), b)
	collection, taken := b.columns[width], namespace{}
	r := &relation{alias: "elements", listsColumns: true, joiner: "CROSS JOIN", source: func() string {
		if op.Ordinality {
			return "UNNEST(" + q.sql(collection) + ") WITH ORDINALITY"
		}
		return "UNNEST(" + q.sql(collection) + ")"
	}}
	b.columns = b.columns[:width:width]
	for i, column := range n.Columns[width:] {
		r.columns = append(r.columns, taken.claim(simplified(column.Name)))
		b.columns = append(b.columns, r.column(i, column.Type))
	}
	if op.Outer {
		r.joiner, r.on = "LEFT JOIN", func() string { return "ON TRUE" }
	}
	if b.from == nil {
		b.from = []*relation{oneRow()}
	}
	b.add(r)
	return b
}

// copies returns an ARRAY of as many elements as count says.
func (q *query) copies(count *expr.Expr) *expr.Expr {
	count = q.must(q.build.Cast(count, types.Int))
	commas := q.apply("REPEAT", textLiteral(","), q.apply("GREATEST", count, intLiteral(0)))
	return q.apply("SPLIT", commas, textLiteral(""))
}
