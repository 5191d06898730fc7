package flinksql

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

var windowColumns = []string{"window_start", "window_end", "window_time"}

// windows writes a table function, which reads a table or a step by its name.
func (q *query) windows(n *plan.Node, op *plan.AssignWindows) *block {
	b := q.block(n.Inputs[0])
	isTaken := func(name string) bool { return slices.Contains(windowColumns, strings.ToLower(name)) }
	if !b.isNamed() || slices.ContainsFunc(b.from[0].columns, isTaken) {
		b = q.close(b, windowColumns...).reader()
	}
	r, width := b.from[0], len(b.from[0].columns)
	use, at, partition := r.use, b.columns[op.Time], distinctValues(b.pick(op.Partition))
	r.columns, r.use = slices.Concat(r.columns, windowColumns), func(column int) {
		if column < width {
			use(column)
		}
	}
	r.source = func() string {
		table := "TABLE " + quoted(r.name)
		if partition != nil {
			table += " PARTITION BY (" + strings.Join(unqualified(partition...), ", ") + ")"
		}
		args := slices.Concat([]string{table, "DESCRIPTOR(" + unqualified(at)[0] + ")"}, windowLengths(op.Window))
		return "TABLE(" + string(op.Window.Kind) + "(" + strings.Join(args, ", ") + "))"
	}
	b.order = nil
	for i, column := range n.Columns[len(b.columns):] {
		b.columns = append(b.columns, r.column(width+i, column.Type))
	}
	return b
}

// unqualified writes the names of columns, and counts them as read.
func unqualified(columns ...*expr.Expr) (names []string) {
	for _, column := range columns {
		t := columnOf(column)
		t.write()
		names = append(names, quoted(t.relation.columns[t.column]))
	}
	return names
}

func windowLengths(w *plan.Window) (lengths []string) {
	if w.Kind == plan.Hop || w.Kind == plan.Cumulate {
		lengths = append(lengths, millisInterval(w.Slide))
	}
	if lengths = append(lengths, millisInterval(w.Size)); w.Offset != 0 {
		lengths = append(lengths, millisInterval(w.Offset))
	}
	return lengths
}
