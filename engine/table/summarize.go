package table

import (
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const profileColumns = "column, type, count, nulls, `distinct`, min, max, avg, q25, median, q75"

// summarize profiles every column in one pass: a single aggregate makes an
// array with a row for each, which is then unnested.
func (e *Environment) summarize(s *syntax.Summarize) (*Result, error) {
	q, err := e.flowOf(e.binder().Query(s.Query)).Settle()
	if err != nil {
		return nil, err
	}
	rows := q.Root
	if rows.Unbounded {
		return nil, diag.Errorf(s.Query.Span(), diag.Invalid, "these rows never end, so they cannot be summarized").
			Hintf("summarize some of them, as in SUMMARIZE SELECT * FROM t LIMIT 10000")
	}
	if q.Streaming {
		rows = plan.New(s.Span(), &plan.Fold{}, rows)
	}
	profiles := make([]string, len(rows.Columns))
	for i, column := range rows.Columns {
		profiles[i] = profile(column)
	}
	table := e.unsettled(rows, nil).Select("ARRAY[" + strings.Join(profiles, ", ") + "] AS profiles").
		JoinLateral("UNNEST(profiles) AS p(" + profileColumns + ")").Select("p.*")
	return rowsResult(table)
}

// profile returns the SQL of one column's row.
func profile(column plan.Column) string {
	name, t := syntax.QuoteName(column.Name), column.Type
	text := func(s string) string { return "CAST(" + syntax.QuoteString(s) + " AS STRING)" }
	values := []string{text(column.Name), text(t.String()), "COUNT(" + name + ")", "COUNT(*) - COUNT(" + name + ")"}
	add := func(applies bool, result, format string) {
		value := "NULL"
		if applies {
			value = strings.ReplaceAll(format, "$", name)
		}
		values = append(values, fmt.Sprintf("CAST(%s AS %s)", value, result))
	}
	isOrdered := t.Kind != types.KindNull && t.Kind < types.KindArray && !t.IsBinary() && !t.IsInterval()
	add(isOrdered, "BIGINT", "COUNT(DISTINCT $)")
	add(isOrdered, "STRING", "MIN($)")
	add(isOrdered, "STRING", "MAX($)")
	add(t.IsNumeric(), "DOUBLE", "AVG(CAST($ AS DOUBLE))")
	for quartile := range 3 {
		add(t.IsNumeric(), "DOUBLE", fmt.Sprintf("PERCENTILE($, ARRAY[0.25, 0.5, 0.75])[%d]", quartile+1))
	}
	return "ROW(" + strings.Join(values, ", ") + ")"
}
