package flinksql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// lineWidth is the length beyond which a list gets a line for each item.
const lineWidth = 100

// write returns the whole query, of which b is the outermost block.
func (q *query) write(b *block) string {
	taken, names := map[string]bool{}, slices.Clone(b.names)
	for i, name := range names {
		for n := 0; taken[names[i]]; n++ { // as Flink tells them apart
			names[i] = fmt.Sprint(name, n)
		}
		taken[names[i]] = true
	}
	text := q.writeBlock(b, names, slices.Repeat([]bool{true}, len(names)))
	var steps []string
	for _, s := range slices.Backward(q.steps) {
		if s.read {
			steps = append(steps, quoted(s.name)+" AS (\n"+indented(q.writeBlock(s.body, s.names, s.used))+"\n)")
		}
	}
	if slices.Reverse(steps); steps == nil {
		return text
	}
	return "WITH " + strings.Join(steps, ", ") + "\n" + text
}

// indented is safe because no literal holds a line break.
func indented(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

// clause writes a keyword and its items on one line if they fit.
func clause(keyword string, items []string) string {
	if line := keyword + " " + strings.Join(items, ", "); len(line) <= lineWidth || len(items) == 1 {
		return line
	}
	return keyword + "\n" + indented(strings.Join(items, ",\n"))
}

// writeBlock writes the wanted columns of b under the given names.
func (q *query) writeBlock(b *block, names []string, wanted []bool) string {
	if wanted = slices.Clone(wanted); b.distinct || b.parts != nil && b.operator != unionAll {
		wanted = slices.Repeat([]bool{true}, len(wanted))
	}
	if b.parts != nil {
		parts := make([]string, len(b.parts))
		for i, part := range b.parts {
			parts[i] = q.writeBlock(part, names, wanted)
		}
		return strings.Join(parts, "\n"+b.operator+"\n")
	}
	order := q.orderBy(b, names, wanted)
	lines := []string{q.selectList(b, names, wanted)}
	for _, r := range b.from {
		lines = append(lines, r.write())
	}
	if b.from == nil && (b.where != nil || !b.isOpen()) {
		lines = append(lines, oneRow().write())
	}
	if b.where != nil {
		lines = append(lines, q.conditions("WHERE", b.where))
	}
	if b.groupBy != nil {
		keys := b.groupBy()
		if lines = append(lines, keys); keys == "" && b.having == nil && !b.selectsTerm(wanted) {
			lines = append(lines, "HAVING COUNT(*) >= 0") // or there would be a row for each of the input's
		}
	}
	if b.having != nil {
		lines = append(lines, q.conditions("HAVING", b.having))
	}
	return strings.Join(slices.DeleteFunc(append(lines, order, b.limit), func(line string) bool { return line == "" }), "\n")
}

func (b *block) selectsTerm(wanted []bool) bool {
	for i, value := range b.columns {
		if wanted[i] && value.Any(func(e *expr.Expr) bool { return e.Op == expr.OpPending }) {
			return true
		}
	}
	return false
}

func (q *query) selectList(b *block, names []string, wanted []bool) string {
	keyword := "SELECT"
	if b.hints != nil {
		var hints []string
		for _, hint := range b.hints {
			hints = append(hints, hint())
		}
		keyword += " /*+ " + strings.Join(hints, ", ") + " */"
	}
	if b.distinct {
		keyword += " DISTINCT"
	}
	var items []string
	for i, value := range b.columns {
		if !wanted[i] {
			continue
		}
		if value.Type.Kind == types.KindNull { // Flink has no column of that type
			value = expr.Null(types.Boolean)
		}
		item := q.sql(value)
		if t := columnOf(value); t == nil || t.relation.columns[t.column] != names[i] {
			item += " AS " + quoted(names[i])
		}
		items = append(items, item)
	}
	if items == nil {
		items = []string{"TRUE AS present"}
	}
	return clause(keyword, items)
}

func (q *query) conditions(keyword string, conditions []*expr.Expr) string {
	var parts []string
	for _, condition := range conditions {
		if len(conditions) == 1 {
			return keyword + " " + q.sql(condition)
		}
		parts = append(parts, q.operand(condition, negation))
	}
	if line := keyword + " " + strings.Join(parts, " AND "); len(line) <= lineWidth {
		return line
	}
	return keyword + " " + strings.Join(parts, "\n  AND ")
}

// orderBy names a key as it is selected. Any other key is a column, which must be
// qualified, since a bare name in ORDER BY means an item of the select list first.
func (q *query) orderBy(b *block, names []string, wanted []bool) string {
	if b.order == nil {
		return ""
	}
	var keys []string
	for _, key := range b.order {
		if at := slices.IndexFunc(b.columns, key.value.Equal); at >= 0 {
			wanted[at], keys = true, append(keys, quoted(names[at])+direction(key.SortKey))
			continue
		}
		t := columnOf(key.value)
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, t.relation.columns[t.column]) }) {
			t.relation.qualified = true
		}
		keys = append(keys, t.write()+direction(key.SortKey))
	}
	return clause("ORDER BY", keys)
}

// direction leaves out what Flink does anyway: NULL is the smallest value.
func direction(key plan.SortKey) string {
	switch {
	case key.Descending && key.NullsFirst:
		return " DESC NULLS FIRST"
	case key.Descending:
		return " DESC"
	case key.NullsFirst:
		return ""
	default:
		return " NULLS LAST"
	}
}

func (r *relation) write() string {
	if r.use != nil {
		r.use(plan.None)
	}
	text := quoted(r.name)
	if r.source != nil {
		text = r.source()
	}
	if r.asOf != nil {
		text += " FOR SYSTEM_TIME AS OF " + r.asOf()
	}
	switch {
	case r.listsColumns:
		text += " AS " + quoted(r.alias) + " (" + nameList(r.columns) + ")"
	case r.qualified && (r.source != nil || r.alias != r.name):
		text += " AS " + quoted(r.alias)
	}
	if r.on != nil {
		text += " " + r.on()
	}
	return cmp.Or(r.joiner, "FROM") + " " + text
}

func nameList(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = quoted(name)
	}
	return strings.Join(list, ", ")
}

// oneRow is what a block reads that has no FROM and needs one.
func oneRow() *relation {
	return &relation{source: func() string { return "(VALUES (TRUE))" }, alias: "one_row", columns: []string{"present"}, listsColumns: true}
}
