package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
)

// query binds a query. Only the outermost one's ORDER BY is a promise.
func (b Binder) query(q syntax.Query, outermost bool) (*plan.Node, error) {
	switch q := q.(type) {
	case *syntax.Select:
		n, _, err := b.selectBlock(q, nil)
		return n, err
	case *syntax.Ordered:
		return b.ordered(q, outermost)
	case *syntax.Values:
		return b.values(q)
	case *syntax.ExplicitTable:
		s, err := b.tableRef(&syntax.TableRef{Place: q.Place, Name: q.Name})
		return s.node, err
	case *syntax.SetOp:
		return b.setOp(q)
	case *syntax.With:
		return b.with(q, outermost)
	default:
		return nil, unsupported(q, "this query")
	}
}

func (b Binder) with(q *syntax.With, outermost bool) (*plan.Node, error) {
	if q.Recursive {
		return nil, unsupported(q, "WITH RECURSIVE")
	}
	for _, table := range q.Tables {
		n, err := b.query(table.Query, false)
		if err == nil {
			n, err = rename(n, table.Columns)
		}
		if err != nil {
			return nil, err
		}
		b.withTables = append(slices.Clip(b.withTables), withTable{table.Name.Name, n})
	}
	return b.query(q.Body, outermost)
}

// unifyColumns casts each column of rows, in place, to its common type.
func (b Binder) unifyColumns(what string, names []string, rows [][]*expr.Expr) ([]types.Field, error) {
	fields := make([]types.Field, len(names))
	for c, name := range names {
		column := make([]*expr.Expr, len(rows))
		for r, row := range rows {
			column[r] = row[c]
		}
		column, common, err := b.build.Unify("in column "+name+", "+what, column)
		if err != nil {
			return nil, err
		}
		for r, row := range rows {
			row[c] = column[r]
		}
		fields[c] = types.Field{Name: name, Type: common}
	}
	return fields, nil
}
