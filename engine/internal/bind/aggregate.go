package bind

import (
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// aggregation collects the keys and aggregate calls of one SELECT.
//
// Expressions are first bound over the input, with the result of each call as a
// further column. Once all are known, group restates them over the groups.
type aggregation struct {
	input scope
	keys  []*expr.Expr
	// sets lists the keys of each grouping set. A plain GROUP BY has one.
	sets        []keySet
	asksForSets bool // GROUPING is called
	// The calls' arguments and filters are indexes of operands.
	calls    []agg.Call
	operands []*expr.Expr
	ttl      *time.Duration
}

func (a *aggregation) width() int { return len(a.input.node.Columns) }

// isAggregated reports whether e can be computed only after rows are grouped.
func (a *aggregation) isAggregated(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool {
		return e.Op == expr.OpColumn && e.Index >= a.width() || isPending[*groupingCall](e) || isPending[*overCall](e) ||
			isPending[groupWindow](e)
	})
}

// intern returns the index of e in list, adding it if need be.
func intern(list *[]*expr.Expr, e *expr.Expr) int {
	if at := slices.IndexFunc(*list, e.Equal); at >= 0 {
		return at
	}
	*list = append(*list, e)
	return len(*list) - 1
}

// add returns the result of a call.
func (a *aggregation) add(bound aggregateCall) *expr.Expr {
	call := bound.Renumber(func(operand int) int { return intern(&a.operands, bound.operands[operand]) })
	at := slices.IndexFunc(a.calls, call.Same)
	if at < 0 {
		at, a.calls = len(a.calls), append(a.calls, call)
	}
	return expr.Column(a.width()+at, call.Binding.Result)
}

func (b exprBinder) groupBy(clause *syntax.GroupBy) (err error) {
	groups := b.aggregates
	if groups.sets = []keySet{nil}; clause == nil {
		return nil
	}
	b.clause, b.aggregates, b.windows = "GROUP BY", nil, nil
	if groups.sets, err = b.setsOfAll(clause.Items, groups); err != nil {
		return err
	}
	for _, item := range b.selected {
		if clause.All && !groups.isAggregated(item.value) && item.value.Op != expr.OpLiteral {
			groups.sets[0] = groups.sets[0].with(keySet{intern(&groups.keys, item.value)})
		}
	}
	if clause.Distinct {
		slices.SortFunc(groups.sets, slices.Compare)
		groups.sets = slices.CompactFunc(groups.sets, slices.Equal)
	}
	return nil
}

// groupKey accepts aliases and positions only where Flink would refuse the
// query: a column comes before an alias, and a number that is not the position
// of a plain item is a constant.
func (b exprBinder) groupKey(e syntax.Expr, groups *aggregation) (*expr.Expr, error) {
	if at, _ := b.positionOf(e); at >= 0 && !groups.isAggregated(b.selected[at].value) {
		return b.selected[at].value, nil
	}
	name, ok := e.(*syntax.Name)
	if !ok || len(name.Parts) > 1 || b.scope.has(name.Last().Name) {
		return b.expr(e)
	}
	switch item, err := findAlias(b.selected, name.Last(), false); {
	case err != nil:
		return nil, err
	case item == nil:
		return b.expr(e)
	case groups.isAggregated(item.value):
		return nil, diag.Errorf(e.Span(), diag.Invalid, "%s is an aggregate, so rows cannot be grouped by it", item.name).
			Hintf("remove it from GROUP BY")
	default:
		return item.value, nil
	}
}

// group returns the groups of n, and restates over them the expressions that
// later points to. Some of those may be nil.
func (b Binder) group(span diag.Span, n *plan.Node, a *aggregation, later []**expr.Expr) (*plan.Node, error) {
	n, windowed, err := b.placeGroupWindow(filterBeforeSessions(n, a.keys), a.keys)
	if err != nil {
		return nil, err
	}
	n, values, err := b.place(n, slices.Concat(windowed, a.operands)...)
	if err != nil {
		return nil, err
	}
	keys, operands := slices.Clip(values[:len(a.keys)]), values[len(a.keys):]
	if len(a.sets) > 1 {
		if n, keys, err = b.repeatForSets(span, n, keys, a.sets); err != nil {
			return nil, err
		}
	}
	op, columns := &plan.Aggregate{Keys: plan.Leading(len(keys)), TTL: a.ttl}, keys
	for _, call := range a.calls {
		op.Calls = append(op.Calls, call.Renumber(func(operand int) int { return intern(&columns, operands[operand]) }))
	}
	n = plan.New(span, op, n.Computing(columns...))
	for _, e := range later {
		if *e == nil {
			continue
		}
		if *e, err = b.restate(*e, a, n); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func (b Binder) restate(e *expr.Expr, a *aggregation, groups *plan.Node) (*expr.Expr, error) {
	switch key := slices.IndexFunc(a.keys, e.Equal); {
	case e.Op == expr.OpLiteral:
		return e, nil
	case key >= 0:
		return groups.Ref(key).At(e.Span), nil
	case e.Op == expr.OpColumn && e.Index >= a.width():
		return groups.Ref(len(groups.Columns) - len(a.calls) + e.Index - a.width()).At(e.Span), nil
	case e.Op == expr.OpColumn:
		name := a.input.node.Columns[e.Index].Name
		return nil, diag.Errorf(e.Span, diag.Invalid, "%q is neither grouped nor aggregated", name).
			Hintf("add it to GROUP BY, or pick one value with MIN(%s)", name)
	case isPending[groupWindow](e):
		return nil, strayGroupWindow(e)
	case isPending[*groupingCall](e):
		return b.groupingValue(e, a, groups)
	}
	restated := e.WithArgs(make([]*expr.Expr, len(e.Args)))
	for i, arg := range e.Args {
		if !arg.Span.Known() {
			arg = arg.At(e.Span)
		}
		var err error
		if restated.Args[i], err = b.restate(arg, a, groups); err != nil {
			return nil, err
		}
		if arg.Type.NotNull && !restated.Args[i].Type.NotNull { // a key that some sets lack
			restated.Type = restated.Type.Optional()
		}
	}
	return restated, nil
}
