package flinksql

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// match writes a MATCH_RECOGNIZE, which reads a table or a step by its name.
func (q *query) match(n *plan.Node, op *plan.Match) *block {
	input := q.block(n.Inputs[0])
	given := input.columns
	input = q.wrapUnless(input.isNamed(), input)
	m := matchWriter{query: q, op: op, input: input.columns, given: given}
	r, taken := &relation{alias: "matches"}, namespace{}
	for _, column := range input.pick(op.Partition) {
		t := columnOf(column)
		r.columns = append(r.columns, t.relation.columns[t.column])
		taken.claim(t.relation.columns[t.column])
	}
	for _, name := range op.Names {
		r.columns = append(r.columns, taken.claim(simplified(name)))
	}
	r.source = func() string {
		input.from[0].use(plan.None)
		return quoted(input.from[0].name) + " MATCH_RECOGNIZE (\n" + indented(m.write(r.columns[len(op.Partition):])) + "\n)"
	}
	b := &block{from: []*relation{r}}
	for i, column := range n.Columns {
		b.columns = append(b.columns, r.column(i, column.Type))
	}
	return b
}

type matchWriter struct {
	*query
	op *plan.Match
	// input holds the columns that are read, and given what they are computed from.
	input, given []*expr.Expr
}

func (m matchWriter) write(names []string) string {
	var lines, order, measures, pattern, definitions []string
	if len(m.op.Partition) > 0 {
		lines = append(lines, "PARTITION BY "+strings.Join(unqualified((&block{columns: m.input}).pick(m.op.Partition)...), ", "))
	}
	for _, key := range m.op.Order {
		order = append(order, unqualified(m.input[key.Column])[0]+direction(key))
	}
	lines = append(lines, "ORDER BY "+strings.Join(order, ", "))
	for i, measure := range m.op.Measures {
		measures = append(measures, m.value(measure)+" AS "+quoted(names[i]))
	}
	if measures != nil {
		lines = append(lines, clause("MEASURES", measures))
	}
	for _, v := range m.op.Pattern {
		pattern = append(pattern, quoted(v.Name)+quantifier(v))
		if v.Condition.Conjuncts() != nil {
			definitions = append(definitions, quoted(v.Name)+" AS "+m.value(v.Condition))
		}
	}
	if definitions == nil {
		definitions = []string{quoted(m.op.Pattern[0].Name) + " AS TRUE"}
	}
	within := ""
	if m.op.Within > 0 {
		within = " WITHIN " + millisInterval(m.op.Within)
	}
	lines = append(lines, "AFTER MATCH SKIP "+m.skip(), "PATTERN ("+strings.Join(pattern, " ")+")"+within, clause("DEFINE", definitions))
	return strings.Join(lines, "\n")
}

func quantifier(v plan.Variable) string {
	text := fmt.Sprintf("{%d,%d}", v.Min, v.Max)
	switch {
	case v.Min == 1 && v.Max == 1:
		return ""
	case v.Min == v.Max:
		return fmt.Sprintf("{%d}", v.Min)
	case v.Max == 1:
		return "?"
	case v.Max == plan.Unlimited:
		text = cmp.Or(map[int]string{0: "*", 1: "+"}[v.Min], fmt.Sprintf("{%d,}", v.Min))
	}
	if !v.Greedy {
		text += "?"
	}
	return text
}

func (m matchWriter) skip() string {
	switch skip := m.op.Skip; {
	case skip.Variable == plan.WholeMatch && skip.Last:
		return "PAST LAST ROW"
	case skip.Variable == plan.WholeMatch:
		return "TO NEXT ROW"
	case skip.Last:
		return "TO LAST " + quoted(m.op.Pattern[skip.Variable].Name)
	default:
		return "TO FIRST " + quoted(m.op.Pattern[skip.Variable].Name)
	}
}

// value writes an expression over the readings.
func (m matchWriter) value(e *expr.Expr) string {
	return m.sql(e.Rewrite(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op == expr.OpColumn:
			return written(e.Type, func() string { return m.reading(m.op.Readings[e.Index]) })
		case e.Name == "PROCTIME":
			return written(e.Type, func() string { return "MATCH_PROCTIME()" })
		default:
			return nil
		}
	}))
}

func (m matchWriter) reading(r plan.Reading) string {
	columns := make([]*expr.Expr, len(m.input))
	for c, column := range m.input {
		columns[c] = written(column.Type, func() string {
			if r.Variable == plan.WholeMatch {
				return unqualified(column)[0]
			}
			return quoted(m.op.Pattern[r.Variable].Name) + "." + unqualified(column)[0]
		})
	}
	if r.Aggregate != nil {
		return m.aggregateCall(*r.Aggregate, withLiterals(columns, m.given), "")
	}
	column, end := m.sql(columns[r.Column]), map[bool]string{true: "FIRST", false: "LAST"}[r.First]
	switch {
	case r.IsTime:
		return "MATCH_ROWTIME(" + column + ")"
	case r.Offset > 0:
		return fmt.Sprintf("%s(%s, %d)", end, column, r.Offset)
	case r.First:
		return "FIRST(" + column + ")"
	default:
		return column
	}
}
