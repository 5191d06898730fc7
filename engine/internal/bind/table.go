package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Table checks a CREATE TABLE. The given columns are those of its query, or of
// a Go type. The statement may declare them again with other types.
func (b Binder) Table(statement *syntax.CreateTable, given []types.Field) (*catalog.Table, error) {
	statement, err := withRecordedSchema(statement)
	if err != nil {
		return nil, err
	}
	table := &catalog.Table{
		Name: statement.Name.Last().Name, Span: statement.Name.Span(), Watermark: statement.Watermark,
		Distribution: statement.Distribution, Comment: statement.Comment, Options: statement.Options,
	}
	table.Columns, err = declaredColumns(statement.Columns)
	switch {
	case err != nil:
	case statement.Like != nil:
		err = b.inherit(table, statement)
	case given != nil:
		err = addGivenColumns(table, statement, given)
	default:
		err = table.Infer(b.catalog.Context(), b.build.Zone)
	}
	if err == nil && statement.PrimaryKey != nil {
		err = setPrimaryKey(table, statement.PrimaryKey)
	}
	if err == nil && statement.PartitionedBy != nil {
		table.PartitionKeys, err = physicalNames(table, statement.PartitionedBy)
	}
	if err == nil && statement.Distribution != nil {
		_, err = physicalNames(table, statement.Distribution.Columns)
	}
	if err != nil {
		return nil, err
	}
	return table, b.complete(table)
}

// TableAs checks a CREATE TABLE with a query, and returns the step that fills the table.
func (b Binder) TableAs(statement *syntax.CreateTable) (*catalog.Table, *plan.Node, error) {
	query, err := b.Query(statement.Query)
	if err != nil {
		return nil, nil, err
	}
	table, err := b.Table(statement, query.Fields())
	if err != nil {
		return nil, nil, err
	}
	write := Write{Span: table.Span, Table: table}
	for _, name := range query.Names() {
		place := syntax.Place{At: table.Span}
		write.Columns = append(write.Columns, &syntax.Name{Place: place, Parts: []syntax.Ident{{Place: place, Name: name}}})
	}
	sink, err := b.Write(write, query)
	return table, sink, err
}

// complete checks a table as a whole, and gives its computed columns their types.
func (b Binder) complete(table *catalog.Table) error {
	if len(table.Columns) == 0 {
		return diag.Errorf(table.Span, diag.Invalid, "table %s has no columns", table.Name).Hintf("list them in parentheses after its name")
	}
	var stored []types.Field
	readers := map[string]string{}
	for i := range table.Columns {
		column := &table.Columns[i]
		column.Type.NotNull = column.Type.NotNull || slices.Contains(table.PrimaryKey, column.Name)
		if column.Expr == nil {
			stored = append(stored, types.Field{Name: column.Name, Type: column.Type})
		}
		if column.Metadata == nil {
			continue
		}
		if other, taken := readers[column.MetadataKey()]; taken {
			return diag.Errorf(column.Span, diag.Invalid, "columns %s and %s read the same metadata", other, column.Name).
				Hintf("write %s AS %s", column.Name, other)
		}
		readers[column.MetadataKey()] = column.Name
	}
	items, _, err := b.computeColumns(table, Rows(table.Span, stored, nil))
	for i, item := range items {
		table.Columns[i].Type = item.value.Type
	}
	return err
}

// declaredColumns leaves the type of a bare name NULL.
func declaredColumns(declared []*syntax.Column) ([]catalog.Column, error) {
	columns, names := make([]catalog.Column, len(declared)), make([]syntax.Ident, len(declared))
	for i, column := range declared {
		names[i] = column.Name
		columns[i] = catalog.Column{Name: column.Name.Name, Span: column.Span(), Expr: column.Expr, Metadata: column.Metadata, Comment: column.Comment}
		if column.Type != nil {
			var err error
			if columns[i].Type, err = Type(column.Type); err != nil {
				return nil, err
			}
		}
	}
	return columns, checkDistinct(names)
}

// addGivenColumns puts the given columns after those that are only declared, as
// Flink does, unless the statement lists bare names to order them.
func addGivenColumns(table *catalog.Table, statement *syntax.CreateTable, given []types.Field) error {
	columns := make([]catalog.Column, len(given))
	for i, field := range given {
		columns[i] = catalog.Column{Name: field.Name, Span: table.Span, Type: field.Type}
	}
	names, declared := types.NamesOf(given), table.Columns
	table.Columns = nil
	isOrder := len(declared) > 0 && statement.Columns[0].Type == nil && statement.Columns[0].Expr == nil
	for i, column := range declared {
		switch at := slices.Index(names, column.Name); {
		case isOrder && at < 0:
			return noColumn(statement.Columns[i].Name, names, []string{"the query"})
		case isOrder:
			table.Columns = append(table.Columns, columns[at])
		case at < 0:
			table.Columns = append(table.Columns, column)
		case !column.IsPhysical():
			return diag.Errorf(column.Span, diag.Invalid, "the rows already have a column %s", column.Name).Hintf("give this one another name")
		default:
			columns[at] = column
		}
	}
	if !isOrder {
		table.Columns = append(table.Columns, columns...)
	} else if len(declared) != len(given) {
		return diag.Errorf(declared[0].Span, diag.Invalid, "this list has %d names for %d columns", len(declared), len(given)).
			Hintf("name each column of the query once")
	}
	if at := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Type.Kind == types.KindNull }); at >= 0 {
		return diag.Errorf(table.Span, diag.Type, "column %s has no type", columns[at].Name).Hintf("write CAST(NULL AS type)")
	}
	return nil
}

func setPrimaryKey(table *catalog.Table, key *syntax.PrimaryKey) (err error) {
	if !key.NotEnforced {
		return diag.Errorf(key.Span(), diag.Invalid, "a primary key cannot be enforced on data that lives elsewhere").Hintf("add NOT ENFORCED")
	}
	table.PrimaryKey, err = physicalNames(table, key.Columns)
	table.KeyName = cmp.Or(key.Name.Name, "PK_"+strings.Join(table.PrimaryKey, "_"))
	return err
}

// physicalNames finds distinct columns that the data holds.
func physicalNames(table *catalog.Table, columns []syntax.Ident) ([]string, error) {
	found := slices.Clone(columns)
	for i, column := range columns {
		var err error
		if found[i].Name, err = findName(column, types.NamesOf(table.Physical()), "the data of "+table.Name); err != nil {
			return nil, err
		}
	}
	return identNames(found), checkDistinct(found)
}

// findName returns the one of an owner's columns that a name stands for.
func findName(name syntax.Ident, columns []string, owner string) (string, error) {
	found := catalog.Match(name.Name, columns)
	if len(found) != 1 {
		return "", noColumn(name, columns, []string{owner})
	}
	return columns[found[0]], nil
}
