package table

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func (e *Environment) describe(s *syntax.Describe) (*Result, error) {
	var rows [][]any
	var err error
	switch s.Kind {
	case syntax.CatalogObject:
		rows, err = e.describeCatalog(s)
	case syntax.DatabaseObject:
		rows, err = e.describeDatabase(s)
	case syntax.FunctionObject:
		rows, err = e.describeFunction(s)
	default:
		return e.describeColumns(s, nil)
	}
	if err != nil {
		return nil, err
	}
	return e.listing(s, textColumns("info name", "info value"), rows)
}

func (e *Environment) describeColumns(s *syntax.Describe, filter *syntax.ShowFilter) (*Result, error) {
	table, eventTimes, err := e.described(s)
	if err != nil {
		return nil, err
	}
	if e.env.Batch || e.env.Config.Settings().Mode == config.Batch {
		eventTimes = nil
	}
	columns := textColumns("name", "type", "null", "key", "extras", "watermark")
	columns[2].Type = types.Boolean
	if slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Comment != "" }) {
		columns = append(columns, textColumns("comment")...)
	}
	var rows [][]any
	rejects := rejecter(filter)
	for _, column := range table.Columns {
		if !rejects(column.Name) {
			rows = append(rows, describeColumn(table, column, slices.Contains(eventTimes, column.Name)))
		}
	}
	return e.listing(s, columns, rows)
}

func describeColumn(table *catalog.Table, column catalog.Column, isEventTime bool) []any {
	typeName := column.Type.Summary()
	if call, ok := column.Expr.(*syntax.Call); ok && call.Name == "PROCTIME" {
		typeName += " *PROCTIME*"
	} else if isEventTime {
		typeName += " *ROWTIME*"
	}
	var key, extras, watermark any
	if slices.Contains(table.PrimaryKey, column.Name) {
		key = "PRI(" + strings.Join(table.PrimaryKey, ", ") + ")"
	}
	if !column.IsPhysical() {
		extras = column.Extras()
	}
	if table.Watermark != nil && table.Watermark.Column.Last().Name == column.Name {
		watermark = syntax.Spell(table.Watermark.Expr)
	}
	return []any{column.Name, typeName, !column.Type.NotNull, key, extras, watermark, orNull(column.Comment)}
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// described returns a declared table, or just the columns of a view or a query,
// and the names of its event times.
func (e *Environment) described(s *syntax.Describe) (table *catalog.Table, eventTimes []string, err error) {
	query := s.Query
	if query == nil {
		entry, err := e.catalog.Resolve(s.Name)
		switch {
		case err != nil:
			return nil, nil, err
		case entry.Table == nil:
			query = &syntax.ExplicitTable{Place: s.Name.Place, Name: s.Name}
		case entry.Table.Watermark == nil:
			return entry.Table, nil, nil
		default:
			return entry.Table, []string{entry.Table.Watermark.Column.Last().Name}, nil
		}
	}
	n, err := e.binder().Query(query)
	if err != nil {
		return nil, nil, err
	}
	table = &catalog.Table{}
	for _, column := range n.Columns {
		if table.Columns = append(table.Columns, catalog.Column{Name: column.Name, Type: column.Type}); column.IsEventTime() {
			eventTimes = append(eventTimes, column.Name)
		}
	}
	return table, eventTimes, nil
}

func (e *Environment) describeCatalog(s *syntax.Describe) ([][]any, error) {
	root, err := e.catalog.FindRoot(s.Name.Last())
	rows := [][]any{{"name", root.Name}, {"type", cmp.Or(root.Options[catalog.TypeOption], "external")}, {"comment", orNull(root.Comment)}}
	options := maps.Clone(root.Options)
	delete(options, catalog.TypeOption)
	return append(rows, optionRows(s, options)...), err
}

func (e *Environment) describeDatabase(s *syntax.Describe) ([][]any, error) {
	n, err := e.catalog.FindDatabase(s.Name.Parts)
	database, _ := e.catalog.Database(n)
	rows := [][]any{{"name", n.Database}, {"catalog", n.Catalog}, {"comment", orNull(database.Comment)}}
	return append(rows, optionRows(s, database.Options)...), err
}

func optionRows(s *syntax.Describe, options map[string]string) (rows [][]any) {
	if !s.Extended {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		rows = append(rows, []any{"option:" + key, connector.Shown(key, options[key])})
	}
	return rows
}

func (e *Environment) describeFunction(s *syntax.Describe) ([][]any, error) {
	name, all := s.Name.Last().Name, e.binder().Functions()
	at := slices.IndexFunc(all, func(f bind.Function) bool { return strings.EqualFold(f.Name, name) })
	if at < 0 {
		return nil, diag.Errorf(s.Name.Span(), diag.UnknownName, "no function %s", s.Name).Hintf("SHOW FUNCTIONS lists the functions")
	}
	function := all[at]
	registered, isRegistered := e.catalog.Function(strings.ToUpper(name))
	if isRegistered {
		function = bind.Function{Usage: registered.Usage, Doc: registered.Doc}
	}
	rows := [][]any{{"is system function", "true"}, {"is temporary", strconv.FormatBool(isRegistered)}}
	if s.Extended {
		rows = append(rows, []any{"signature", function.Usage}, []any{"description", function.Doc})
	}
	return rows, nil
}
