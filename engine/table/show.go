package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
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

// textResult is a statement's answer that is read as text, not as rows.
func (e *Environment) textResult(at syntax.Node, text string) (*Result, error) {
	result, err := e.listing(at, textColumns("result"), [][]any{{text}})
	if err == nil {
		result.Text = text
	}
	return result, err
}

func (e *Environment) show(s *syntax.Show) (*Result, error) {
	if s.What == "COLUMNS" {
		return e.describeColumns(&syntax.Describe{Place: s.Place, Name: s.In}, s.Like)
	}
	names, err := e.shownNames(s)
	if err != nil {
		return nil, diag.At(s.Span(), diag.IO, err)
	}
	if s.Like != nil && strings.HasSuffix(s.What, "FUNCTIONS") {
		s.Like.IgnoreCase = true // as their names do
	}
	var rows [][]any
	for _, name := range slices.DeleteFunc(slices.Compact(names), rejecter(s.Like)) {
		rows = append(rows, []any{name})
	}
	heading := strings.TrimSuffix(strings.TrimPrefix(s.What, "USER "), "S")
	return e.listing(s, textColumns(strings.ToLower(heading)+" name"), rows)
}

func (e *Environment) shownNames(s *syntax.Show) (names []string, err error) {
	n := e.catalog.Current()
	switch s.What {
	case "CATALOGS":
		return e.catalog.Roots(), nil
	case "CURRENT CATALOG":
		return []string{n.Catalog}, nil
	case "CURRENT DATABASE":
		return []string{n.Database}, nil
	case "DATABASES":
		return e.databasesIn(s.In)
	case "PARTITIONS":
		return e.partitions(s)
	}
	if s.In != nil {
		if n, err = e.catalog.FindDatabase(s.In.Parts); err != nil {
			return nil, err
		}
	}
	switch s.What {
	case "TABLES":
		return e.catalog.Names(n)
	case "VIEWS":
		return e.catalog.Views(n), nil
	}
	for _, function := range e.binder().Functions() {
		if _, registered := e.catalog.Function(strings.ToUpper(function.Name)); s.What == "FUNCTIONS" || registered && function.Example.SQL == "" {
			names = append(names, function.Name)
		}
	}
	return names, nil
}

func (e *Environment) databasesIn(name *syntax.Name) ([]string, error) {
	if name == nil {
		return e.catalog.Databases(e.catalog.Current().Catalog)
	}
	root, err := e.catalog.FindRoot(syntax.Ident{Place: name.Place, Name: name.String()})
	if err != nil {
		return nil, err
	}
	return e.catalog.Databases(root.Name)
}

// rejecter returns a test for the names that a filter leaves out.
func rejecter(filter *syntax.ShowFilter) func(name string) bool {
	if filter == nil {
		return func(string) bool { return false }
	}
	flags := "(?s)"
	if filter.IgnoreCase {
		flags = "(?si)"
	}
	wildcards := strings.NewReplacer(`\\%`, "%", `\\_`, "_", "%", ".*", "_", ".")
	pattern := regexp.MustCompile(flags + "^" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(filter.Pattern, "_"))) + "$")
	return func(name string) bool { return pattern.MatchString(name) == filter.Not }
}

func (e *Environment) showCreate(s *syntax.ShowCreate) (*Result, error) {
	if s.Kind == syntax.CatalogObject {
		root, err := e.catalog.FindRoot(s.Name.Last())
		if err != nil {
			return nil, err
		}
		if root.External != nil && len(root.Options) == 0 {
			return nil, cameFromGo(s.Name)
		}
		return e.textResult(s, root.DDL())
	}
	entry, err := e.catalog.Resolve(s.Name)
	switch {
	case err != nil:
		return nil, err
	case entry.Kind() != s.Kind:
		return nil, diag.Errorf(s.Name.Span(), diag.Invalid, "%s is a %s", entry.Name, lower(entry.Kind())).Hintf("write SHOW CREATE %s", entry.Kind())
	case entry.View != nil:
		return e.textResult(s, entry.View.DDL(entry))
	case entry.Table == nil || entry.Table.Go != nil:
		return nil, cameFromGo(s.Name)
	default:
		return e.textResult(s, entry.Table.DDL(entry))
	}
}

func cameFromGo(name *syntax.Name) error {
	return diag.Errorf(name.Span(), diag.Invalid, "%s was registered from Go, so no statement creates it", name).Hintf("use DESCRIBE")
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
