package bind

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Insert binds an INSERT, and returns its sink step.
func (b Binder) Insert(statement *syntax.Insert) (*plan.Node, error) {
	table, err := b.Target(statement.Table)
	if err == nil {
		table, err = withHints(table, statement.Hints)
	}
	if err != nil {
		return nil, err
	}
	query, err := b.query(statement.Query, true)
	if err != nil {
		return nil, err
	}
	return b.Write(Write{
		Span: statement.Table.Span(), Table: table, Columns: statement.Columns, Partition: statement.Partition, Overwrite: statement.Overwrite,
	}, query)
}

// Target finds a table that rows can be written to.
func (b Binder) Target(name *syntax.Name) (*catalog.Table, error) {
	entry, err := b.catalog.Resolve(name)
	if err != nil {
		return nil, err
	}
	if entry.Table == nil {
		return nil, diag.Errorf(name.Span(), diag.Invalid, "%s is a view, so it cannot be written", entry.Name).
			Hintf("declare a table with CREATE TABLE")
	}
	return entry.Table, nil
}

// Write says where a query's rows go.
type Write struct {
	Span  diag.Span
	Table *catalog.Table
	// Columns names the columns that the query fills, if not all in order.
	Columns []*syntax.Name
	// Partition gives some partition keys one value for all rows.
	Partition []syntax.PartitionValue
	Overwrite bool
}

// Write returns the step that writes a query's rows.
func (b Binder) Write(w Write, query *plan.Node) (*plan.Node, error) {
	sink, err := w.Table.Sink(w.Span, b.build.Zone)
	if err != nil {
		return nil, diag.At(w.Span, diag.Invalid, err)
	}
	if w.Overwrite && !sink.Traits().CanOverwrite {
		return nil, diag.Errorf(w.Span, diag.Invalid, "%s cannot be overwritten", w.Table.Name).Hintf("use INSERT INTO")
	}
	items, err := b.writtenColumns(w, query)
	if err != nil {
		return nil, err
	}
	rows, err := b.enforceNotNull(w, project(w.Span, query, items))
	if err == nil {
		rows, err = b.metadataLast(w, rows)
	}
	if err != nil {
		return nil, err
	}
	// A Go function is given one row at a time, in order.
	return plan.New(w.Span, &plan.Sink{Table: w.Table.Name, Sink: sink, Overwrite: w.Overwrite, Declared: w.Table, Ordered: w.Table.Go != nil}, rows), nil
}

// writtenColumns returns the value of each physical column.
func (b Binder) writtenColumns(w Write, query *plan.Node) ([]selectItem, error) {
	columns := w.Table.Written()
	static, err := b.StaticPartition(w.Table, w.Partition)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(types.NamesOf(columns), func(name string) bool { return static[name] != nil })
	filled, err := filledColumns(w, open)
	if err != nil {
		return nil, err
	}
	if len(filled) != len(query.Columns) {
		return nil, diag.Errorf(w.Span, diag.Invalid, "%s takes %d columns, but the query gives %d", w.Table.Name, len(filled), len(query.Columns)).
			Hintf("its columns are %s", listSome(filled))
	}
	items := make([]selectItem, len(columns))
	for c, column := range columns {
		value, name := cmp.Or(static[column.Name], expr.Null(types.Null)), "NULL"
		if from := slices.Index(filled, column.Name); from >= 0 {
			value, name = query.Ref(from), query.Columns[from].Name
		}
		items[c].name = column.Name
		if items[c].value, err = b.assign(value.At(w.Span), name, column, w.Table.Name); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// StaticPartition returns the constants that a PARTITION clause gives to keys.
func (b Binder) StaticPartition(table *catalog.Table, clause []syntax.PartitionValue) (map[string]*expr.Expr, error) {
	static := map[string]*expr.Expr{}
	for _, entry := range clause {
		if table.PartitionKeys == nil {
			return nil, diag.Errorf(entry.Span(), diag.Invalid, "%s has no partitions", table.Name).Hintf("declare it with PARTITIONED BY")
		}
		key, err := findName(entry.Column, table.PartitionKeys, "the partition keys of "+table.Name)
		if err != nil {
			return nil, err
		}
		if static[key] != nil {
			return nil, diag.Errorf(entry.Span(), diag.Invalid, "column %s is listed twice", key)
		}
		value, err := b.in("PARTITION", scope{}).expr(entry.Value)
		if err != nil {
			return nil, err
		}
		to := table.Columns[table.Index(key)].Type
		if to.IsText() {
			to = types.String // which neither cuts nor pads
		}
		if static[key], err = b.build.Cast(value, to); err != nil {
			return nil, err
		}
		if static[key].Op != expr.OpLiteral {
			return nil, diag.Errorf(entry.Value.Span(), diag.Type, "%s is %s, which cannot hold this value", key, to)
		}
	}
	return static, nil
}

// filledColumns returns the one of the open columns that each of the query's goes to.
func filledColumns(w Write, open []string) ([]string, error) {
	if w.Columns == nil {
		return open, nil
	}
	var filled []string
	for _, name := range w.Columns {
		if len(name.Parts) > 1 {
			return nil, unsupported(name, "filling a field within a column")
		}
		column, err := findName(name.Last(), open, w.Table.Name)
		switch {
		case err != nil && w.Table.Index(name.Last().Name) >= 0:
			return nil, diag.Errorf(name.Span(), diag.Invalid, "column %s is computed, metadata or given by PARTITION, so the query cannot fill it", name).
				Hintf("leave it out")
		case err != nil:
			return nil, err
		case slices.Contains(filled, column):
			return nil, diag.Errorf(name.Span(), diag.Invalid, "column %s is listed twice", name)
		}
		filled = append(filled, column)
	}
	return filled, nil
}

// assign converts a value for a table's column. As in Flink, text is neither
// cut nor padded to the column's length.
func (b Binder) assign(value *expr.Expr, name string, column types.Field, table string) (*expr.Expr, error) {
	if value.Type.Kind == types.KindNull && column.Type.NotNull {
		return nil, diag.Errorf(value.Span, diag.Type, "column %s of %s is NOT NULL", column.Name, table).Hintf("give it a value")
	}
	if value.Type.Kind != types.KindNull && !types.Assignable(value.Type, column.Type) {
		return nil, diag.Errorf(value.Span, diag.Type, "column %s of %s is %s, but the query's %s is %s",
			column.Name, table, column.Type, name, value.Type).Hintf("columns are matched by position; reorder them, or CAST this one")
	}
	if value.Type.IsText() && column.Type.IsText() || value.Type.IsBinary() && column.Type.IsBinary() {
		return value, nil
	}
	return b.build.Cast(value, column.Type)
}
