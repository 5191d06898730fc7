package bind

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Rows returns a table of the given rows.
func Rows(span diag.Span, columns []types.Field, rows *batch.Batch) *plan.Node {
	return plan.New(span, plan.NewScan("VALUES", memory.Source{Rows: rows}, columns))
}

// oneRow is what a SELECT without FROM selects from.
func oneRow(span diag.Span) *plan.Node { return Rows(span, nil, &batch.Batch{Size: 1}) }

// unnamed is Flink's name for the column at a position that has none.
func unnamed(position int) string { return fmt.Sprint("EXPR$", position) }

func (b Binder) values(q *syntax.Values) (*plan.Node, error) {
	source := oneRow(q.Span())
	rows := make([][]*expr.Expr, len(q.Rows))
	for r, row := range q.Rows {
		var err error
		if rows[r], err = b.inQuery("VALUES", scope{node: source}).exprs(row.Exprs...); err != nil {
			return nil, err
		}
		if got, want := len(rows[r]), len(rows[0]); got != want {
			return nil, diag.Errorf(row.Span(), diag.Invalid, "this row has %d values, but the first has %d", got, want).
				Hintf("give each row as many, with NULL for a missing one")
		}
	}
	names := make([]string, len(rows[0]))
	for c := range names {
		names[c] = unnamed(c)
	}
	columns, err := b.unifyColumns("the rows", names, rows)
	if err != nil {
		return nil, err
	}
	isComputed := func(e *expr.Expr) bool { return e.Op != expr.OpLiteral }
	if !slices.ContainsFunc(slices.Concat(rows...), isComputed) {
		return Rows(q.Span(), columns, constantRows(columns, rows)), nil
	}
	inputs := make([]*plan.Node, len(rows))
	for r, row := range rows {
		input, row, err := b.place(source, row...)
		if err != nil {
			return nil, err
		}
		inputs[r] = plan.New(q.Span(), &plan.Project{Exprs: row, Names: names}, input)
	}
	return plan.New(q.Span(), &plan.Union{}, inputs...), nil
}

func constantRows(columns []types.Field, rows [][]*expr.Expr) *batch.Batch {
	constants := batch.New(types.TypesOf(columns))
	constants.Reset(len(rows))
	for r, row := range rows {
		for c, value := range row {
			constants.Columns[c].Set(r, value.Value, 0)
		}
	}
	return constants
}
