package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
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

func (b Binder) setOp(q *syntax.SetOp) (*plan.Node, error) {
	if q.Op != syntax.Union {
		return nil, unsupported(q, string(q.Op))
	}
	inputs := make([]*plan.Node, len(q.Inputs))
	rows := make([][]*expr.Expr, len(q.Inputs))
	for i, input := range q.Inputs {
		var err error
		if inputs[i], err = b.query(input, false); err != nil {
			return nil, err
		}
		if got, want := len(inputs[i].Columns), len(inputs[0].Columns); got != want {
			return nil, diag.Errorf(input.Span(), diag.Invalid, "this part of the UNION has %d columns, but the first has %d", got, want).
				Hintf("select as many in each")
		}
		for _, column := range inputs[i].Refs() {
			rows[i] = append(rows[i], column.At(input.Span()))
		}
	}
	names := inputs[0].Names()
	if _, err := b.unifyColumns("the UNION's inputs", names, rows); err != nil {
		return nil, err
	}
	for i, input := range inputs {
		inputs[i] = plan.New(input.Span, &plan.Project{Exprs: rows[i], Names: names}, input)
	}
	union := plan.New(q.Span(), &plan.Union{}, inputs...)
	if q.All {
		return union, nil
	}
	return distinct(q.Span(), union), nil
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

func distinct(span diag.Span, n *plan.Node) *plan.Node {
	return plan.New(span, &plan.Aggregate{Keys: firstColumns(len(n.Columns))}, n)
}

func firstColumns(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}
