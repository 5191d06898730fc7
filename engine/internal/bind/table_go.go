package bind

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// GoTable checks a table that was described in Go. Its rows are those of fromGo,
// or of a connector if that is nil.
func (b Binder) GoTable(statement *syntax.CreateTable, fromGo *catalog.GoTable) (*catalog.Table, error) {
	var given []types.Field
	if fromGo != nil {
		given = fromGo.Columns
	}
	for _, column := range statement.Columns {
		switch {
		case column.Type == nil && column.Expr == nil:
			return nil, diag.Errorf(column.Span(), diag.Invalid, "the column %q has no type", column.Name.Name).Hintf("add one, such as STRING or INT")
		case fromGo != nil && column.Expr == nil && column.Metadata == nil && !slices.Contains(types.NamesOf(given), column.Name.Name):
			return nil, noColumn(column.Name, types.NamesOf(given), []string{"the records"})
		}
	}
	table, err := b.Table(statement, given)
	if err != nil || fromGo == nil {
		return table, err
	}
	// Unlike those of a query, the fields come before what is computed from them.
	slices.SortStableFunc(table.Columns, func(a, b catalog.Column) int { return strings.Compare(featureOf(a), featureOf(b)) })
	table.Go = fromGo
	if fromGo.Source != nil {
		_, err = b.Scan(table.Span, table) // for the casts
	}
	return table, err
}
