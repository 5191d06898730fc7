package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// lifter turns a correlated query, which has a result for each value of its
// parameters, into one query with all those results. Each row starts with the
// values that it belongs to, so the rows around can be joined with theirs.
//
// The result may also have rows for values that nobody asked about.
type lifter struct {
	*correlation
	build expr.Builder
	// domain has each value of the parameters that is asked about, once.
	domain *plan.Node
	width  int // the number of parameters
}

// lifter returns one for parameters that are columns of around.
func (b Binder) lifter(c *correlation, around *plan.Node, params []int) lifter {
	// The domain reads the rows around anew, and a filter by chance would keep others.
	for filter, ok := around.Op.(*plan.Filter); ok && filter.Condition.Volatile(); filter, ok = around.Op.(*plan.Filter) {
		around = around.Inputs[0]
	}
	return lifter{correlation: c, build: b.build, domain: around.Pick(params).Distinct(around.Span), width: len(params)}
}

// lift returns a step with the parameters, followed by the columns of n.
func (l lifter) lift(n *plan.Node) (*plan.Node, error) {
	if l.width == 0 {
		return n, nil
	}
	if !l.reaches(n) {
		return plan.New(n.Span, &plan.Join{Condition: expr.And()}, l.domain, n), nil
	}
	switch op := n.Op.(type) {
	case *plan.Join:
		return l.join(n, *op)
	case *plan.Filter:
		if lifted := l.byEqualities(n.Inputs[0], op.Condition); lifted != nil {
			return lifted, nil
		}
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		var err error
		if inputs[i], err = l.lift(input); err != nil {
			return nil, err
		}
	}
	return l.step(n, inputs)
}

func (l lifter) moved(column int) int { return column + l.width }

// over restates an expression over a lifted input.
func (l lifter) over(input *plan.Node, e *expr.Expr) *expr.Expr {
	return l.supply(e.Renumber(l.moved), input.Refs())
}

// step applies the operation of n to inputs that are lifted.
func (l lifter) step(n *plan.Node, inputs []*plan.Node) (*plan.Node, error) {
	input := inputs[0]
	switch op := n.Op.(type) {
	case *plan.Filter:
		return input.Where(l.over(input, op.Condition)), nil
	case *plan.Project:
		project := &plan.Project{Exprs: input.Refs()[:l.width], Names: append(input.Names()[:l.width], op.Names...)}
		for _, e := range op.Exprs {
			project.Exprs = append(project.Exprs, l.over(input, e))
		}
		return plan.New(n.Span, project, input), nil
	case *plan.Union, *plan.Unnest:
		return plan.New(n.Span, op, inputs...), nil
	case *plan.Aggregate:
		if len(op.Keys) == 0 {
			return l.totals(n, input)
		}
		return l.aggregate(n, input), nil
	case *plan.Sort:
		return l.sort(n, op, input), nil
	case *plan.Rank:
		rank := *op
		rank.Partitioning = l.partitioning(op.Partitioning)
		return plan.New(n.Span, &rank, input), nil
	case *plan.Over:
		over := &plan.Over{Partitioning: l.partitioning(op.Partitioning)}
		for _, call := range op.Calls {
			call.Call = call.Renumber(l.moved)
			over.Calls = append(over.Calls, call)
		}
		return plan.New(n.Span, over, input), nil
	default:
		return nil, diag.Errorf(n.Span, diag.Unsupported, "a %s of rows that depend on the outer query is not supported", op.Name()).
			Hintf("compare with the outer query's columns afterwards")
	}
}

func (l lifter) partitioning(p plan.Partitioning) plan.Partitioning {
	p = p.Renumber(l.moved)
	p.Partition = append(plan.Leading(l.width), p.Partition...)
	return p
}

// byEqualities lifts a filter that equates every parameter with a value of its
// input, and otherwise returns nil. Those values stand in for the parameters,
// which spares computing the domain and joining it.
func (l lifter) byEqualities(input *plan.Node, condition *expr.Expr) *plan.Node {
	if l.reaches(input) {
		return nil
	}
	values, parts := make([]*expr.Expr, l.width), slices.Clone(condition.Conjuncts())
	for i, part := range parts {
		param, value := l.equality(part)
		if param == nil || values[param.Index] != nil {
			continue
		}
		present, err := l.build.Apply(part.Span, "IS NOT NULL", value)
		if err != nil {
			return nil
		}
		if !value.Type.Same(param.Type) {
			value = &expr.Expr{Op: expr.OpRetype, Type: param.Type.Optional(), Args: []*expr.Expr{value}}
		}
		values[param.Index], parts[i] = value, present
	}
	if slices.Contains(values, nil) {
		return nil
	}
	return input.Where(l.supply(expr.And(parts...), values)).Computing(append(values, input.Refs()...)...)
}

// equality takes apart `parameter = value`, if equal means stored alike.
func (l lifter) equality(e *expr.Expr) (param, value *expr.Expr) {
	if e.Op != expr.OpCall || e.Name != "=" {
		return nil, nil
	}
	for i, param := range e.Args {
		for param.Op == expr.OpRetype {
			param = param.Args[0]
		}
		value := e.Args[1-i]
		t, u := value.Type, e.Args[i].Type
		alike := t.IsInteger() && u.IsInteger() || t.IsText() && u.IsText() || t.Same(u) && len(t.Fields) == 0 && !t.IsApproximate()
		if alike && l.isParam(param) && !l.isReadBy(value) && !value.Volatile() {
			return param, value
		}
	}
	return nil, nil
}

// aggregate groups by the parameters too. It has no row for those without rows.
func (l lifter) aggregate(n, input *plan.Node) *plan.Node {
	op, grouped := n.Op.(*plan.Aggregate), &plan.Aggregate{Keys: plan.Leading(l.width)}
	for _, key := range op.Keys {
		grouped.Keys = append(grouped.Keys, l.moved(key))
	}
	for _, call := range op.Calls {
		grouped.Calls = append(grouped.Calls, call.Renumber(l.moved))
	}
	return plan.New(n.Span, grouped, input)
}

// totals lifts an aggregate without keys, which has a row even over no rows.
func (l lifter) totals(n, input *plan.Node) (*plan.Node, error) {
	joined, results, err := l.joinTotals(l.domain, plan.Leading(l.width), n, input)
	if err != nil {
		return nil, err
	}
	return joined.Computing(append(joined.Refs()[:l.width], results...)...), nil
}

// joinTotals joins each row of left with the results that the keyless aggregate
// n has for its parameters. Input is n's, lifted.
func (l lifter) joinTotals(left *plan.Node, params []int, n, input *plan.Node) (joined *plan.Node, results []*expr.Expr, err error) {
	join := &plan.Join{Outer: [2]bool{plan.Left: true}, Keys: paramKeys(params), Condition: expr.And()}
	joined = plan.New(n.Span, join, left, l.aggregate(n, input))
	results = joined.Refs()[len(left.Columns)+l.width:]
	for i, call := range n.Op.(*plan.Aggregate).Calls {
		if !call.Binding.Result.NotNull {
			continue
		}
		if results[i], err = l.build.Coalesce(n.Span, []*expr.Expr{results[i], call.Binding.OfNoRows()}); err != nil {
			return nil, nil, err
		}
	}
	return joined, results, nil
}

// sort applies a LIMIT to the rows of each value of the parameters.
func (l lifter) sort(n *plan.Node, op *plan.Sort, input *plan.Node) *plan.Node {
	if op.Offset == 0 && op.Limit == plan.NoLimit {
		return input
	}
	rank := &plan.Rank{Partitioning: l.partitioning(plan.Partitioning{Order: op.Keys}), First: op.Offset + 1, Last: op.End(), Unnumbered: true}
	return plan.New(n.Span, rank, input).Without(len(input.Columns), len(input.Columns)+1)
}

// join lifts the left side, and the right too if it is correlated or outer.
func (l lifter) join(n *plan.Node, op plan.Join) (*plan.Node, error) {
	left, err := l.lift(n.Inputs[plan.Left])
	if err != nil {
		return nil, err
	}
	right, added := n.Inputs[plan.Right], 0
	keys := op.Keys
	if op.Keys = nil; l.reaches(right) || op.Outer[plan.Right] {
		if right, err = l.lift(right); err != nil {
			return nil, err
		}
		op.Keys, added = paramKeys(plan.Leading(l.width)), l.width
	}
	for _, key := range keys {
		key.Columns = [2]int{l.moved(key.Columns[plan.Left]), key.Columns[plan.Right] + added}
		op.Keys = append(op.Keys, key)
	}
	width := len(left.Columns)
	op.Condition = l.over(left, op.Condition).Shift(width, added)
	joined := plan.New(n.Span, &op, left, right)
	if op.Kind != plan.Pairs || added == 0 {
		return joined, nil
	}
	values := joined.Refs()
	for i := 0; i < l.width && op.Outer[plan.Right]; i++ { // the left's may be padding
		if values[i], err = l.build.Coalesce(n.Span, []*expr.Expr{values[i], values[width+i]}); err != nil {
			return nil, err
		}
	}
	return joined.Computing(slices.Delete(values, width, width+added)...), nil
}
