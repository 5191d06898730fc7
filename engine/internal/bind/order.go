package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func (b Binder) ordered(q *syntax.Ordered, outermost bool) (*plan.Node, error) {
	n, order, err := b.withOrderKeys(q)
	if err != nil {
		return nil, err
	}
	sort := &plan.Sort{Keys: order.keys, Optional: !outermost && q.Limit == nil && q.Offset == nil}
	if sort.Offset, err = b.rowCount(q.Offset, 0); err != nil {
		return nil, err
	}
	if sort.Limit, err = b.rowCount(q.Limit, plan.NoLimit); err != nil {
		return nil, err
	}
	span := q.Span()
	if len(q.OrderBy) > 0 {
		span = q.OrderBy[0].Span().Through(span)
	}
	if sort.Limit == 0 { // nothing need be read, even of an endless source
		columns := n.Fields()[:order.visible]
		return Rows(span, columns, batch.New(types.TypesOf(columns))), nil
	}
	if n = plan.New(span, sort, n); order.visible < len(n.Columns) {
		n = n.Pick(plan.Leading(order.visible))
	}
	return n, nil
}

func (b Binder) withOrderKeys(q *syntax.Ordered) (*plan.Node, ordering, error) {
	if block, ok := q.Query.(*syntax.Select); ok {
		return b.selectBlock(block, q.OrderBy)
	}
	n, err := b.query(q.Query, false)
	if err != nil {
		return nil, ordering{}, err
	}
	list := b.inQuery("ORDER BY", scopeOf(n, ""))
	list.windows = map[string]*syntax.Window{}
	for _, column := range list.scope.columns {
		list.selected = append(list.selected, selectItem{name: column.name, value: column.value})
	}
	items, order, err := list.orderKeys(q.OrderBy, false)
	if err != nil {
		return nil, order, err
	}
	n, err = b.selecting(q.Span(), n, items, nil)
	return n, order, err
}

// orderKeys returns the select list, with the keys that it lacks added.
func (b exprBinder) orderKeys(keys []syntax.OrderItem, isDistinct bool) ([]selectItem, ordering, error) {
	b.clause, b.aliasesFirst = "ORDER BY", true
	items, order := slices.Clone(b.selected), ordering{visible: len(b.selected)}
	for _, key := range keys {
		column, err := b.positionOf(key.Expr)
		if err != nil {
			return nil, order, err
		}
		if column < 0 {
			value, err := b.expr(key.Expr)
			if err != nil {
				return nil, order, err
			}
			if column = slices.IndexFunc(items, func(item selectItem) bool { return item.value.Equal(value) }); column < 0 {
				column, items = len(items), append(items, selectItem{key.Expr.Span().Text(), value, key.Expr})
			}
		}
		if isDistinct && column >= order.visible {
			return nil, order, diag.Errorf(key.Span(), diag.Invalid, "SELECT DISTINCT can be ordered only by what it selects").
				Hintf("add this to the select list")
		}
		order.keys = append(order.keys, sortKey(column, key))
	}
	return items, order, nil
}

func sortKey(column int, key syntax.OrderItem) plan.SortKey {
	nullsFirst := key.Nulls == syntax.NullsFirst || key.Nulls == syntax.NullsDefault && !key.Desc
	return plan.SortKey{Column: column, Descending: key.Desc, NullsFirst: nullsFirst}
}

func (b Binder) rowCount(e syntax.Expr, byDefault int64) (int64, error) {
	if e == nil {
		return byDefault, nil
	}
	count, ok := b.numericParam(e)
	if !ok {
		var err error
		if count, err = b.in("LIMIT", scope{}).expr(e); err != nil {
			return 0, err
		}
	}
	if count.Op != expr.OpLiteral || !count.Type.IsInteger() || count.Value.IsNull(0) || count.Value.Ints[0] < 0 {
		return 0, diag.Errorf(e.Span(), diag.Type, "a count of rows must be a whole number from 0 up, not %s", count.Format(nil))
	}
	return count.Value.Ints[0], nil
}
