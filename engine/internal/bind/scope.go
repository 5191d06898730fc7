package bind

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// scope is the rows of a FROM clause, and the names by which a query sees them.
type scope struct {
	node    *plan.Node
	columns []scopeColumn
}

type scopeColumn struct {
	table, name string
	// home is the database of a table that has no alias.
	home catalog.Namespace
	// value is a column of node, except for the shared column of a USING.
	value *expr.Expr
	// qualifiedOnly marks the two columns that a USING has merged.
	qualifiedOnly bool
}

func scopeOf(n *plan.Node, table string) scope {
	s := scope{node: n}
	for i, column := range n.Columns {
		s.columns = append(s.columns, scopeColumn{table: table, name: column.Name, value: n.Ref(i)})
	}
	return s
}

func (s scope) tables() []string {
	var tables []string
	for _, c := range s.columns {
		if c.table != "" && !slices.Contains(tables, c.table) {
			tables = append(tables, c.table)
		}
	}
	return tables
}

// unqualified returns the columns that * and a bare name see.
func (s scope) unqualified() []scopeColumn {
	return slices.DeleteFunc(slices.Clone(s.columns), func(c scopeColumn) bool { return c.qualifiedOnly })
}

// of returns the columns of a table, if the scope has one of that name.
func (s scope) of(table string) ([]scopeColumn, bool) {
	tables := s.tables()
	found := catalog.Match(table, tables)
	if len(found) != 1 {
		return nil, false
	}
	return slices.DeleteFunc(slices.Clone(s.columns), func(c scopeColumn) bool { return c.table != tables[found[0]] }), true
}

func columnNames(columns []scopeColumn) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

func (s scope) has(name string) bool {
	return len(catalog.Match(name, columnNames(s.unqualified()))) > 0
}

// resolve returns what a name refers to, and its name as declared. The first
// part of a path is a table if one has such a column, and otherwise a column.
func (s scope) resolve(name *syntax.Name) (value *expr.Expr, declared string, err error) {
	parts := s.withoutDatabase(name.Parts, 1)
	candidates, owners := s.unqualified(), s.tables()
	if len(parts) > 1 {
		columns, isTable := s.of(parts[0].Name)
		switch {
		case isTable && (len(catalog.Match(parts[1].Name, columnNames(columns))) > 0 || !s.has(parts[0].Name)):
			candidates, owners, parts = columns, []string{parts[0].Name}, parts[1:]
		case !s.has(parts[0].Name):
			return nil, "", s.noTable(parts[0])
		}
	}
	column, err := pickColumn(parts[0], candidates, owners)
	if err != nil {
		return nil, "", err
	}
	value, declared = column.value, column.name
	for _, part := range parts[1:] {
		if value, declared, err = fieldOf(value, part); err != nil {
			return nil, "", err
		}
	}
	return value.At(name.Span()), declared, nil
}

func (s scope) noTable(name syntax.Ident) error {
	err := diag.Errorf(name.Span(), diag.UnknownName, "no table %q in FROM", name.Name)
	if tables := s.tables(); len(tables) > 0 {
		err.Hint = "FROM has " + listSome(tables)
	}
	return err.Suggest(name.Name, s.tables())
}

func pickColumn(name syntax.Ident, candidates []scopeColumn, owners []string) (scopeColumn, error) {
	names := columnNames(candidates)
	found := catalog.Match(name.Name, names)
	switch len(found) {
	case 1:
		return candidates[found[0]], nil
	case 0:
		return scopeColumn{}, noColumn(name, names, owners)
	}
	err := diag.Errorf(name.Span(), diag.Invalid, "column %q is ambiguous", name.Name)
	first, second := candidates[found[0]], candidates[found[1]]
	switch {
	case first.name != second.name:
		return first, err.Hintf("write %s or %s", first.name, second.name)
	case first.table == second.table || first.table == "" || second.table == "":
		return first, err.Hintf("give the columns of that name distinct aliases")
	default:
		return first, err.Hintf("write %s.%s or %s.%s", first.table, first.name, second.table, second.name)
	}
}

const columnsAre = "the columns are "

func noColumn(name syntax.Ident, names, owners []string) error {
	where := ""
	if len(owners) > 0 {
		where = " in " + strings.Join(owners, " or ")
	}
	err := diag.Errorf(name.Span(), diag.UnknownName, "no column %q%s", name.Name, where)
	switch {
	case strings.HasPrefix(name.Span().Text(), `"`):
		err.Hint = "text goes in single quotes: " + syntax.QuoteString(name.Name)
	case len(names) > 0:
		err.Hint = columnsAre + listSome(names)
	}
	return err.Suggest(name.Name, names)
}

func listSome(names []string) string {
	const most = 12
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

func fieldOf(row *expr.Expr, name syntax.Ident) (value *expr.Expr, declared string, err error) {
	if row.Type.Kind != types.KindRow {
		return nil, "", diag.Errorf(name.Span(), diag.Type, "no field %q: this is %s, not a ROW", name.Name, row.Type)
	}
	names := types.NamesOf(row.Type.Fields)
	found := catalog.Match(name.Name, names)
	if len(found) != 1 {
		return nil, "", diag.Errorf(name.Span(), diag.UnknownName, "no field %q", name.Name).
			Hintf("the fields are %s", listSome(names)).Suggest(name.Name, names)
	}
	return expr.Field(name.Span(), row, found[0]), names[found[0]], nil
}

// expand returns the columns that * or t.* stands for.
func (s scope) expand(star *syntax.Star) ([]scopeColumn, error) {
	if star.Qualifier == nil {
		return s.unqualified(), nil
	}
	parts := s.withoutDatabase(star.Qualifier.Parts, 0)
	if columns, ok := s.of(parts[0].Name); ok && len(parts) == 1 {
		return columns, nil
	}
	if len(parts) == 1 && !s.has(parts[0].Name) {
		return nil, s.noTable(parts[0])
	}
	row, name, err := s.resolve(star.Qualifier)
	if err != nil {
		return nil, err
	}
	if row.Type.Kind != types.KindRow {
		return nil, diag.Errorf(star.Span(), diag.Type, "%s is %s, which has no fields", name, row.Type)
	}
	var columns []scopeColumn
	for i, field := range row.Type.Fields {
		columns = append(columns, scopeColumn{name: field.Name, value: expr.Field(star.Span(), row, i)})
	}
	return columns, nil
}
