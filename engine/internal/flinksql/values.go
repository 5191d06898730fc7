package flinksql

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// values writes rows as bare literals, and casts them afterwards: Flink makes a
// step of its own of each row that has a CAST, and their rows come in any order.
func (q *query) values(n *plan.Node, rows *batch.Batch, read []int) *block {
	switch {
	case rows.Size == 0:
		return q.noRows(n)
	case rows.Size == 1 && len(read) == 0:
		return &block{}
	}
	r, taken := &relation{alias: "given", listsColumns: true}, namespace{}
	b, cells := &block{from: []*relation{r}}, make([][]string, rows.Size)
	for c, column := range n.Columns {
		written := types.Null
		for i := range cells {
			cell, t := q.bareLiteral(n.Span, rows.Columns[read[c]], i, column.Type)
			if t.Kind == types.KindNull {
				cell, t = q.null(column.Type), column.Type
			}
			cells[i] = append(cells[i], cell)
			written, _ = types.Common(written, t)
		}
		r.columns = append(r.columns, taken.claim(simplified(column.Name)))
		value := r.column(c, column.Type)
		if isCut := column.Type.Storage() == types.StoreString && written.Precision > column.Type.Precision; !written.Same(column.Type) && !isCut {
			value = castTo(value, column.Type)
		}
		b.columns = append(b.columns, value)
	}
	if len(read) == 0 {
		r.columns, cells = []string{"present"}, slices.Repeat([][]string{{"TRUE"}}, rows.Size)
	}
	r.source = func() string {
		lines := make([]string, len(cells))
		for i, row := range cells {
			lines[i] = "(" + strings.Join(row, ", ") + ")"
		}
		return "(" + clause("VALUES", lines) + ")"
	}
	return b
}

func (*query) noRows(n *plan.Node) *block {
	r := oneRow()
	b := &block{from: []*relation{r}, where: []*expr.Expr{expr.Bool(false)}}
	for _, column := range n.Columns {
		b.columns = append(b.columns, expr.Null(column.Type))
	}
	return b
}
