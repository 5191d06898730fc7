package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Table checks a CREATE TABLE. With AS, query gives the columns.
func (b Binder) Table(statement *syntax.CreateTable, query *plan.Node) (*catalog.Table, error) {
	if err := checkTableClauses(statement); err != nil {
		return nil, err
	}
	table := &catalog.Table{
		Name: statement.Name.Last().Name, Span: statement.Name.Span(), Watermark: statement.Watermark, Options: statement.Options,
	}
	var err error
	if query == nil {
		table.Columns, err = declaredColumns(statement.Columns)
	} else {
		table.Columns, err = queryColumns(statement.Query, query)
	}
	if err == nil && statement.PrimaryKey != nil {
		err = setPrimaryKey(table, statement.PrimaryKey)
	}
	if err != nil {
		return nil, err
	}
	items, _, err := b.computeColumns(table, Rows(table.Span, table.Physical(), nil))
	for i, item := range items {
		table.Columns[i].Type = item.value.Type
	}
	return table, err
}

func checkTableClauses(statement *syntax.CreateTable) error {
	switch {
	case statement.Like != nil:
		return unsupported(statement.Like, "LIKE")
	case statement.Distribution != nil:
		return unsupported(statement.Distribution, "DISTRIBUTED")
	case statement.PartitionedBy != nil:
		return unsupported(statement.PartitionedBy[0], "PARTITIONED BY")
	case statement.Query != nil && len(statement.Columns) > 0:
		return unsupported(statement.Columns[0], "a list of columns before AS").Hintf("name them in the query")
	case statement.Query == nil && len(statement.Columns) == 0:
		return diag.Errorf(statement.Name.Span(), diag.Invalid, "table %s has no columns", statement.Name).
			Hintf("list them in parentheses after its name")
	default:
		return nil
	}
}

func declaredColumns(declared []*syntax.Column) ([]catalog.Column, error) {
	columns, names := make([]catalog.Column, len(declared)), make([]syntax.Ident, len(declared))
	for i, column := range declared {
		columns[i], names[i] = catalog.Column{Name: column.Name.Name, Expr: column.Expr}, column.Name
		var err error
		switch {
		case column.Metadata != nil:
			err = unsupported(column.Metadata, "METADATA")
		case column.Type != nil:
			columns[i].Type, err = Type(column.Type)
		case column.Expr == nil:
			err = diag.Errorf(column.Span(), diag.Invalid, "column %s has no type", column.Name.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, checkDistinct(names)
}

func queryColumns(source syntax.Query, query *plan.Node) ([]catalog.Column, error) {
	var columns []catalog.Column
	for _, column := range query.Columns {
		if column.Type.Kind == types.KindNull {
			return nil, diag.Errorf(source.Span(), diag.Type, "column %s has no type", column.Name).Hintf("write CAST(NULL AS type)")
		}
		// Optional, because a source may hold NULL where it declares NOT NULL.
		columns = append(columns, catalog.Column{Name: column.Name, Type: column.Type.Optional()})
	}
	return columns, nil
}

func setPrimaryKey(table *catalog.Table, key *syntax.PrimaryKey) error {
	if !key.NotEnforced {
		return diag.Errorf(key.Span(), diag.Invalid, "a primary key cannot be enforced on data that lives elsewhere").Hintf("add NOT ENFORCED")
	}
	for _, name := range key.Columns {
		at := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Name == name.Name && c.Expr == nil })
		if at < 0 {
			return noColumn(name, types.NamesOf(table.Physical()), []string{"the data of " + table.Name})
		}
		table.Columns[at].Type.NotNull = true
	}
	table.PrimaryKey = identNames(key.Columns)
	return checkDistinct(key.Columns)
}

// scan reads a declared table.
func (b Binder) scan(use diag.Span, table *catalog.Table) (*plan.Node, error) {
	source, err := table.Source(use, b.build.Zone)
	if err != nil {
		return nil, diag.At(use, diag.Invalid, err)
	}
	scan := plan.NewScan(table.Name, source, table.Physical())
	physical := plan.New(use, scan)
	items, watermark, err := b.computeColumns(table, physical)
	if err != nil {
		return nil, err
	}
	n := project(use, physical, items)
	if scan.Watermark = watermark; watermark == nil {
		return n, nil
	}
	timed := *n.Op.(*plan.Project)
	timed.EventTime = watermark.Column
	return plan.New(use, &timed, physical), nil
}

// computeColumns puts all of a table's columns, and its watermark, in terms of
// the physical ones.
func (b Binder) computeColumns(table *catalog.Table, physical *plan.Node) ([]selectItem, *plan.Watermark, error) {
	data, all := scopeOf(physical, ""), scope{node: physical}
	var items []selectItem
	stored := physical.Refs()
	for _, column := range table.Columns {
		item := selectItem{name: column.Name}
		if column.Expr == nil {
			item.value, stored = stored[0], stored[1:]
		} else {
			var err error
			if item.value, err = b.in("a computed column", data).expr(column.Expr); err != nil {
				return nil, nil, err
			}
		}
		items, all.columns = append(items, item), append(all.columns, scopeColumn{name: item.name, value: item.value})
	}
	if table.Watermark == nil {
		return items, nil, nil
	}
	watermark, err := b.in("a watermark", all).watermark(table.Watermark)
	return items, watermark, err
}

func (b exprBinder) watermark(clause *syntax.Watermark) (*plan.Watermark, error) {
	if len(clause.Column.Parts) > 1 {
		return nil, diag.Errorf(clause.Column.Span(), diag.Invalid, "a watermark cannot be declared on a field within a column").
			Hintf("add a computed column, ts AS %s, and use that", clause.Column)
	}
	eventTime, name, err := b.scope.resolve(clause.Column)
	if err != nil {
		return nil, err
	}
	mark, err := b.expr(clause.Expr)
	if err != nil {
		return nil, err
	}
	for _, e := range []*expr.Expr{eventTime, mark} {
		if !e.Type.IsTimestamp() || e.Type.Precision > 3 || e.Type.Kind != eventTime.Type.Kind {
			return nil, diag.Errorf(e.Span, diag.Type, "a watermark needs TIMESTAMP(3) or TIMESTAMP_LTZ(3), but this is %s", e.Type).
				Hintf("declare the column so, or compute one, such as ts AS TO_TIMESTAMP_LTZ(millis, 3)")
		}
	}
	return &plan.Watermark{Column: name, Time: eventTime, Mark: mark}, nil
}
