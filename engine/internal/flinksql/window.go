package flinksql

import (
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

var windowColumns = []string{"window_start", "window_end", "window_time"}

// windows writes a table function, which reads a table or a step by its name.
func (q *query) windows(n *plan.Node, op *plan.AssignWindows) *block {
	if op.Window.Kind == plan.Session && !q.streaming {
		q.refuse(n.Span, "Flink has no session windows in batch mode", "declare a WATERMARK, and SET '"+config.ModeKey+"' = 'streaming'")
	}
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

// unevenHops aggregates hopping windows whose size is no multiple of their slide. Only
// Flink's older syntax, a function in GROUP BY, can do that.
func (q *query) unevenHops(n *plan.Node, op *plan.Aggregate, w *plan.Window) *block {
	below, values := belowProjections(n.Inputs[0])
	var conditions []*expr.Expr
	for filter, ok := below.Op.(*plan.Filter); ok; filter, ok = below.Op.(*plan.Filter) {
		var columns []*expr.Expr
		below, columns = belowProjections(below.Inputs[0])
		conditions = append(conditions, filter.Condition)
		for _, list := range [][]*expr.Expr{values, conditions} {
			for i, e := range list {
				list[i] = over(columns, e)
			}
		}
	}
	assign, isAssigned := below.Op.(*plan.AssignWindows)
	width := len(below.Columns) - len(windowColumns)
	keys, bounds := []int{len(values)}, map[int]int{}
	for k, key := range op.Keys {
		if e := values[key]; e.Op == expr.OpColumn && e.Index >= width {
			bounds[k], values[key] = e.Index-width, intLiteral(0)
		} else {
			keys = append(keys, key)
		}
	}
	if !isAssigned || slices.ContainsFunc(expr.Columns(slices.Concat(values, conditions)...), func(c int) bool { return c >= width }) {
		q.refuse(n.Span, "Flink cannot compute this over hopping windows whose size is no multiple of their slide", "make it one")
		return q.noRows(n)
	}
	source := below.Inputs[0]
	call := func(function string, at *expr.Expr) string {
		return function + "(" + strings.Join(append([]string{q.sql(at)}, windowLengths(w)[:2]...), ", ") + ")"
	}
	b := q.named(source.Where(conditions...).Computing(append(values, source.Ref(assign.Time))...))
	b = q.grouped(b, keys, op, func(keys []*expr.Expr) string {
		return clause("GROUP BY", append([]string{call("HOP", keys[0])}, q.list(distinctValues(keys[1:]))...))
	})
	at, functions := b.columns[0], []string{"HOP_START", "HOP_END", map[bool]string{false: "HOP_ROWTIME", true: "HOP_PROCTIME"}[w.ByClock]}
	b.columns = b.columns[1:]
	for _, k := range slices.Sorted(maps.Keys(bounds)) {
		b.columns = slices.Insert(b.columns, k, written(n.Columns[k].Type, func() string { return call(functions[bounds[k]], at) }))
	}
	return b
}
