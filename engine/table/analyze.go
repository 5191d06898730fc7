package table

import (
	"errors"
	"io"
	"slices"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// analyze counts a table's rows, and the NULLs and distinct values of some
// columns, for the optimizer.
func (e *Environment) analyze(s *syntax.Analyze) error {
	entry, err := e.catalog.Resolve(s.Table)
	switch {
	case err != nil:
		return err
	case entry.Table == nil:
		return diag.Errorf(s.Table.Span(), diag.Invalid, "%s is a view, and has no statistics of its own", entry.Name).Hintf("analyze the tables that it reads")
	case e.catalog.Get(entry.Path, entry.Temporary) != entry:
		return diag.Errorf(s.Table.Span(), diag.Unsupported, "statistics for a table of an external catalog are not supported").Hintf("declare it with CREATE TABLE")
	case slices.ContainsFunc(s.Partition, func(p syntax.PartitionValue) bool { return p.Value != nil }):
		return diag.Errorf(s.Span(), diag.Unsupported, "statistics for one partition are not supported").Hintf("leave the values out, to analyze the whole table")
	}
	rows, err := e.binder().Scan(s.Table.Span(), entry.Table)
	if err != nil {
		return err
	}
	if rows.Unbounded || rows.Updating {
		return diag.Errorf(s.Table.Span(), diag.Invalid, "%s is endless or carries changes, so its rows cannot be counted", entry.Name)
	}
	columns, err := analyzedColumns(s, entry.Table)
	if err != nil || e.env.Host.DryRun != nil {
		return err
	}
	changed, table := *entry, *entry.Table
	if table.Analyzed, err = e.count(rows, columns); err == nil {
		changed.Table = &table
		e.catalog.Put(&changed)
	}
	return err
}

func analyzedColumns(s *syntax.Analyze, table *catalog.Table) (columns []int, _ error) {
	for c, column := range table.Columns {
		if s.AllColumns && column.IsPhysical() {
			columns = append(columns, c)
		}
	}
	for _, name := range s.Columns {
		c := table.Index(name.Name)
		if c < 0 {
			return nil, diag.Errorf(name.Span(), diag.UnknownName, "%s has no column %q", table.Name, name.Name).Suggest(name.Name, table.Names())
		}
		if !table.Columns[c].IsPhysical() {
			return nil, diag.Errorf(name.Span(), diag.Invalid, "%s is not stored, so it has no statistics", name.Name).Hintf("leave it out")
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func (e *Environment) count(rows *plan.Node, columns []int) (*catalog.Analysis, error) {
	calls := []agg.Call{countOf(rows)}
	for _, c := range columns {
		distinct := countOf(rows, c)
		distinct.Distinct = true
		calls = append(calls, countOf(rows, c), distinct)
	}
	reading, err := e.flowOf(plan.New(rows.Span, &plan.Aggregate{Calls: calls}, rows), nil).Read(e.env.Host.Foreground(), flow.ReadOptions{})
	if err != nil {
		return nil, err
	}
	defer reading.Close()
	analysis := &catalog.Analysis{Columns: map[string]connector.ColumnStatistics{}}
	totals, err := reading.Next()
	if errors.Is(err, io.EOF) { // a stream without rows has no totals
		return analysis, nil
	} else if err != nil {
		return nil, err
	}
	total := func(call int) int64 { return totals.Columns[call].Ints[0] }
	analysis.Rows = total(0)
	for i, c := range columns {
		analysis.Columns[rows.Columns[c].Name] = connector.ColumnStatistics{Nulls: total(0) - total(1+2*i), Distinct: total(2 + 2*i)}
	}
	return analysis, nil
}
