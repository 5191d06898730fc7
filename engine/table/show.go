package table

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
)

func textColumns(names ...string) []types.Field {
	columns := make([]types.Field, len(names))
	for i, name := range names {
		columns[i] = types.Field{Name: name, Type: types.String}
	}
	return columns
}

// listing returns a table of rows that are already known.
func (e *Environment) listing(at syntax.Node, columns []types.Field, rows [][]any) (*Result, error) {
	b := &batch.Batch{Size: len(rows)}
	for c, column := range columns {
		values := make([]any, len(rows))
		for r, row := range rows {
			values[r] = row[c]
		}
		b.Columns = append(b.Columns, batch.Of(column.Type, values...))
	}
	return rowsResult(e.tableOf(bind.Rows(at.Span(), columns, b), nil))
}

func (e *Environment) show(s *syntax.Show) (*Result, error) {
	if s.In != nil || s.Like != nil {
		return nil, unsupported(s).Hintf("leave out FROM, IN and LIKE")
	}
	var names []string
	switch s.What {
	case "TABLES", "VIEWS":
		for _, entry := range e.catalog.Entries() {
			if s.What == "TABLES" || entry.Table == nil {
				names = append(names, entry.Name)
			}
		}
	case "FUNCTIONS":
		for _, function := range e.binder().Functions() {
			names = append(names, function.Name)
		}
	default:
		return nil, unsupported(s)
	}
	var rows [][]any
	for _, name := range slices.Compact(names) {
		rows = append(rows, []any{name})
	}
	return e.listing(s, textColumns(strings.ToLower(strings.TrimSuffix(s.What, "S"))+" name"), rows)
}

func (e *Environment) showSettings(s *syntax.Set) (*Result, error) {
	var rows [][]any
	for _, key := range config.Keys() {
		value, err := e.env.Config.Get(key.Name)
		if err != nil {
			return nil, err
		}
		rows = append(rows, []any{key.Name, value})
	}
	return e.listing(s, textColumns("key", "value"), rows)
}

func (e *Environment) describe(s *syntax.Describe) (*Result, error) {
	if s.Kind != syntax.TableObject || s.Extended {
		return nil, unsupported(s)
	}
	table, err := e.described(s)
	if err != nil {
		return nil, err
	}
	columns := textColumns("name", "type", "null", "key", "extras", "watermark")
	columns[2].Type = types.Boolean
	var rows [][]any
	for _, column := range table.Columns {
		var key, extras, watermark any
		if slices.Contains(table.PrimaryKey, column.Name) {
			key = "PRI(" + strings.Join(table.PrimaryKey, ", ") + ")"
		}
		if column.Expr != nil {
			extras = "AS " + column.Expr.Span().Text()
		}
		if table.Watermark != nil && table.Watermark.Column.Last().Name == column.Name {
			watermark = table.Watermark.Expr.Span().Text()
		}
		rows = append(rows, []any{column.Name, column.Type.String(), !column.Type.NotNull, key, extras, watermark})
	}
	return e.listing(s, columns, rows)
}

// described returns a declared table, or just the columns of a view or a query.
func (e *Environment) described(s *syntax.Describe) (*catalog.Table, error) {
	query := s.Query
	if query == nil {
		entry, err := e.catalog.Resolve(s.Name)
		if err != nil {
			return nil, err
		}
		if entry.Table != nil {
			return entry.Table, nil
		}
		query = &syntax.ExplicitTable{Place: s.Name.Place, Name: s.Name}
	}
	n, err := e.binder().Query(query)
	if err != nil {
		return nil, err
	}
	table := &catalog.Table{}
	for _, column := range n.Columns {
		table.Columns = append(table.Columns, catalog.Column{Name: column.Name, Type: column.Type})
	}
	return table, nil
}
