package table

import (
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const profileColumns = "column, type, count, nulls, `distinct`, min, max, avg, stddev, q25, median, q75, approximate"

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
	var figures figures
	all, profiles := figures.add(countOf(rows)), make([]string, len(rows.Columns))
	for c := range rows.Columns {
		profiles[c] = figures.profile(rows, c, all)
	}
	totals := plan.New(s.Span(), &plan.Aggregate{Calls: figures.calls}, rows)
	named := plan.New(s.Span(), &plan.Project{Exprs: totals.Refs(), Names: figures.names}, totals)
	table := e.unsettled(named, nil).Select("ARRAY[" + strings.Join(profiles, ", ") + "] AS profiles").
		JoinLateral("UNNEST(profiles) AS p(" + profileColumns + ")").Select("p.*")
	return rowsResult(table)
}

// figures is the aggregates of a summary, and the names that SQL knows them by.
type figures struct {
	calls []agg.Call
	names []string
}

func (f *figures) add(call agg.Call) (name string) {
	name = fmt.Sprint("figure", len(f.calls))
	f.calls, f.names = append(f.calls, call), append(f.names, name)
	return name
}

func countOf(rows *plan.Node, columns ...int) agg.Call {
	var values []*expr.Expr
	for _, c := range columns {
		values = append(values, rows.Ref(c))
	}
	count, _ := agg.Lookup("COUNT")
	binding, _ := count.Bind(agg.Args{Values: values}) // it takes any type
	return agg.Call{Name: count.Name, Binding: binding, Args: columns, Filter: agg.NoFilter}
}

// profile returns the SQL of one column's row. All names the count of all rows.
func (f *figures) profile(rows *plan.Node, c int, all string) string {
	t, count, profile := rows.Columns[c].Type, f.add(countOf(rows, c)), ""
	if t.Kind != types.KindNull && t.Kind < types.KindArray && !t.IsBinary() && !t.IsInterval() {
		profile = f.add(agg.Profile(c, t))
	}
	text := func(s string) string { return "CAST(" + syntax.QuoteString(s) + " AS STRING)" }
	values := []string{text(rows.Columns[c].Name), text(t.String()), count, all + " - " + count}
	for _, field := range agg.Profile(c, types.String).Binding.Result.Fields {
		value := "NULL"
		if profile != "" {
			value = profile + "." + syntax.QuoteName(field.Name)
		}
		if value = fmt.Sprintf("CAST(%s AS %s)", value, field.Type); field.Name == "distinct" {
			value = "LEAST(" + value + ", " + count + ")" // an estimate may overshoot
		}
		values = append(values, value)
	}
	return "ROW(" + strings.Join(values, ", ") + ")"
}
