package bind

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// selectItem is a column of a select list, with stars expanded. Its value is
// over the FROM clause's columns, followed by the aggregates' results.
type selectItem struct {
	name   string
	value  *expr.Expr
	source syntax.Expr
}

func (item *selectItem) valueOrNil() *expr.Expr {
	if item == nil {
		return nil
	}
	return item.value
}

// ordering is the keys of an ORDER BY. Those that are not selected are extra
// columns, after the visible ones.
type ordering struct {
	keys    []plan.SortKey
	visible int
}

// selectBlock binds a SELECT together with its ORDER BY, which sees into it.
func (b Binder) selectBlock(q *syntax.Select, orderBy []syntax.OrderItem) (*plan.Node, ordering, error) {
	var none ordering
	b, err := b.withTTLHints(q.Hints)
	if err != nil {
		return nil, none, err
	}
	from, err := b.selectFrom(q)
	if err != nil {
		return nil, none, err
	}
	groups := &aggregation{input: from, ttl: b.ttlOf(from)}
	list := b.inQuery("SELECT", from)
	list.aggregates = groups
	if list.windows, err = namedWindows(q.Windows); err != nil {
		return nil, none, err
	}
	if list.selected, err = list.items(q); err != nil {
		return nil, none, err
	}
	n, err := list.where(q.Where)
	if err != nil {
		return nil, none, err
	}
	if err := list.groupBy(q.GroupBy); err != nil {
		return nil, none, err
	}
	having, err := list.having(q.Having)
	if err != nil {
		return nil, none, err
	}
	qualify, err := list.qualify(q.Qualify)
	if err != nil {
		return nil, none, err
	}
	items, order, err := list.orderKeys(orderBy, q.Distinct)
	if err != nil {
		return nil, none, err
	}
	if q.GroupBy != nil || q.Having != nil || len(groups.calls) > 0 || groups.asksForSets {
		later := []**expr.Expr{&having, &qualify}
		for i := range items {
			later = append(later, &items[i].value)
		}
		if n, err = b.group(aggregateSpan(q), n, groups, later); err != nil {
			return nil, none, err
		}
	}
	if n, err = b.filter(n, having); err != nil {
		return nil, none, err
	}
	if n, err = b.selecting(q.Span(), n, items, qualify); err != nil {
		return nil, none, err
	}
	if n = noted(n, commaNote(q.Items, from)); q.Distinct {
		n = plan.New(q.Span(), &plan.Aggregate{Keys: plan.Leading(len(n.Columns)), TTL: groups.ttl}, n)
	}
	return n, order, nil
}

// selecting computes items for the rows of n that meet qualify, which may be nil.
func (b Binder) selecting(span diag.Span, n *plan.Node, items []selectItem, qualify *expr.Expr) (*plan.Node, error) {
	values := []*expr.Expr{cmp.Or(qualify, expr.And())}
	for _, item := range items {
		values = append(values, item.value)
	}
	n, values, err := b.place(n, values...)
	if err != nil {
		return nil, err
	}
	for i := range items {
		items[i].value = values[1+i]
	}
	return project(span, n.Where(values[0]), items), nil
}

func aggregateSpan(q *syntax.Select) diag.Span {
	if q.GroupBy != nil {
		return q.GroupBy.Span()
	}
	return q.Span()
}

func project(span diag.Span, input *plan.Node, items []selectItem) *plan.Node {
	op := &plan.Project{}
	for _, item := range items {
		op.Exprs, op.Names = append(op.Exprs, item.value), append(op.Names, item.name)
	}
	return plan.New(span, op, input)
}

func (b Binder) selectFrom(q *syntax.Select) (scope, error) {
	if q.From == nil {
		return scope{node: oneRow(q.Span())}, nil
	}
	from, err := b.from(q.From)
	if err != nil {
		return from, err
	}
	return from, b.checkTTLHints(from)
}

func (b exprBinder) items(q *syntax.Select) ([]selectItem, error) {
	var items []selectItem
	var names nameSet
	for _, item := range q.Items {
		if star, ok := item.Expr.(*syntax.Star); ok {
			if q.From == nil {
				return nil, diag.Errorf(star.Span(), diag.Invalid, "* needs a table").Hintf("add FROM")
			}
			columns, err := b.scope.expand(star)
			if err != nil {
				return nil, err
			}
			for _, column := range columns {
				names.addUnique(column.name)
				items = append(items, selectItem{names.list[len(items)], column.value.At(star.Span()), star})
			}
			continue
		}
		b.selected = items
		value, err := b.expr(item.Expr)
		if err != nil {
			return nil, err
		}
		names.add(b.itemName(item, len(items)))
		items = append(items, selectItem{names.list[len(items)], value, item.Expr})
	}
	return items, nil
}

func (b exprBinder) itemName(item syntax.SelectItem, position int) string {
	if item.Alias.Span().Known() {
		return item.Alias.Name
	}
	switch e := item.Expr.(type) {
	case *syntax.Name:
		if _, declared, err := b.scope.resolve(e); err == nil {
			return declared
		}
		return e.Last().Name
	case *syntax.Call:
		if e.Func == nil && len(e.Args) == 0 { // such as CURRENT_DATE
			return e.NameSpan.Text()
		}
	}
	return unnamed(position)
}

func (b exprBinder) where(e syntax.Expr) (*plan.Node, error) {
	if e == nil {
		return b.scope.node, nil
	}
	b.clause, b.aggregates, b.windows = "WHERE", nil, nil
	condition, err := b.condition(e)
	if err != nil {
		return nil, err
	}
	return b.filter(b.scope.node, condition)
}

func (b exprBinder) having(e syntax.Expr) (*expr.Expr, error) {
	if e == nil {
		return nil, nil
	}
	b.clause, b.windows = "HAVING", nil
	return b.condition(e)
}

func (b exprBinder) qualify(e syntax.Expr) (*expr.Expr, error) {
	if e == nil {
		return nil, nil
	}
	b.clause, b.aliasesFirst = "QUALIFY", true
	condition, err := b.condition(e)
	if err == nil && !condition.Any(isPending[*overCall]) {
		return nil, diag.Errorf(e.Span(), diag.Invalid, "QUALIFY must test the result of an OVER").Hintf("use WHERE or HAVING")
	}
	return condition, err
}

// findAlias returns the item of a name, or nil. With exactOnly, letter case
// must match too, so that an alias does not take the place of another column.
func findAlias(items []selectItem, name syntax.Ident, exactOnly bool) (*selectItem, error) {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.name
	}
	found := catalog.Match(name.Name, names)
	if len(found) == 0 || exactOnly && names[found[0]] != name.Name {
		return nil, nil
	}
	first := &items[found[0]]
	if slices.ContainsFunc(found, func(i int) bool { return !items[i].value.Equal(first.value) }) {
		return nil, diag.Errorf(name.Span(), diag.Invalid, "%q is ambiguous: SELECT has several columns of that name", name.Name).
			Hintf("give them distinct aliases")
	}
	return first, nil
}

// positionOf returns the index of the item that a number such as the 2 of
// ORDER BY 2 stands for, or -1 if e is no such number.
func (b exprBinder) positionOf(e syntax.Expr) (int, error) {
	number, ok := e.(*syntax.Literal)
	if !ok || number.Kind != syntax.IntegerLiteral {
		return -1, nil
	}
	position, err := strconv.Atoi(number.Text)
	if err != nil || position < 1 || position > len(b.selected) {
		return -1, diag.Errorf(e.Span(), diag.Invalid, "SELECT has no column %s", number.Text).
			Hintf("positions run from 1 to %d", len(b.selected))
	}
	return position - 1, nil
}
