package bind

import (
	"errors"
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

func (b Binder) from(e syntax.TableExpr) (scope, error) {
	if unnest, alias, ok := b.asUnnest(e); ok {
		return b.unnest(scope{node: oneRow(e.Span())}, unnest, alias, false)
	}
	switch e := e.(type) {
	case *syntax.TableRef:
		return b.tableRef(e)
	case *syntax.FileRef:
		if len(e.Hints) > 0 {
			return scope{}, unsupported(e.Hints[0], "a hint on a file").Hintf("use read_csv or read_json with options")
		}
		s, err := b.file(e.Span(), e.Path, "", nil)
		if mistake, ok := errors.AsType[*diag.Error](err); ok && b.catalog.Has(e.Path) {
			mistake.Hint = e.Path + " is a table; write its name without quotes"
		}
		return s, err
	case *syntax.Param:
		return b.paramTable(e)
	case *syntax.DerivedTable:
		n, err := b.query(e.Query, false)
		if err != nil {
			return scope{}, err
		}
		return scopeOf(n, ""), nil
	case *syntax.TableFunc:
		return b.tableFunction(e.Call)
	case *syntax.Aliased:
		return b.aliased(e)
	case *syntax.Join:
		return b.join(e)
	case *syntax.Snapshot:
		return scope{}, unsupported(e, "FOR SYSTEM_TIME AS OF outside a join").Hintf("put the versioned table on the right of a JOIN")
	case *syntax.MatchRecognize:
		return b.matchRecognize(e)
	default:
		return scope{}, unsupported(e, "this kind of table")
	}
}

func (b Binder) aliased(e *syntax.Aliased) (scope, error) {
	s, err := b.from(e.Table)
	if err != nil {
		return s, err
	}
	s.columns = s.unqualified()
	if len(e.Columns) > 0 {
		if err := checkColumnList(e.Columns, len(s.columns)); err != nil {
			return s, err
		}
	}
	// Passing the names through a step lets plans and errors use them too.
	items := make([]selectItem, len(s.columns))
	for i, column := range s.columns {
		if items[i] = (selectItem{name: column.name, value: column.value}); len(e.Columns) > 0 {
			items[i].name = e.Columns[i].Name
		}
	}
	return scopeOf(noted(project(e.Span(), s.node, items), aliasNote(e)), e.Alias.Name), nil
}

func (b Binder) tableRef(e *syntax.TableRef) (scope, error) {
	if len(e.Name.Parts) == 1 {
		if table, ok := b.findWithTable(e.Name.Last().Name); ok {
			return scopeOf(table.node, table.name), refuseHints(e.Hints)
		}
	}
	b.outer = nil // a declaration sees no query around its use
	entry, err := b.catalog.Resolve(e.Name)
	if err != nil {
		return scope{}, withHint(err, diag.UnknownName, func() string { return b.unknownTableHint(e.Name) })
	}
	var n *plan.Node
	switch {
	case entry.Table != nil:
		var table *catalog.Table
		if table, err = withHints(entry.Table, e.Hints); err == nil {
			n, err = b.Scan(e.Name.Span(), table)
		}
	case len(e.Hints) > 0:
		err = refuseHints(e.Hints)
	case entry.View != nil:
		n, err = b.view(e.Name.Span(), entry)
	default:
		n = entry.Plan
	}
	if err != nil {
		return scope{}, err
	}
	return scopeOfEntry(n, entry), nil
}

// findWithTable ignores letter case only if the catalog has no exact match.
func (b Binder) findWithTable(name string) (withTable, bool) {
	names := make([]string, len(b.withTables))
	for i, table := range b.withTables {
		names[i] = table.name
	}
	found := catalog.Match(name, names)
	if len(found) == 0 {
		return withTable{}, false
	}
	innermost := b.withTables[found[len(found)-1]]
	return innermost, innermost.name == name || len(found) == 1 && !b.catalog.Has(name)
}

func withHints(table *catalog.Table, hints []syntax.Hint) (*catalog.Table, error) {
	for _, hint := range hints {
		if hint.Name != "OPTIONS" || len(hint.Args) > 0 {
			return nil, unsupported(hint, "this hint").Hintf("a table takes OPTIONS('key' = 'value')")
		}
		table = table.WithOptions(hint.Options)
	}
	return table, nil
}

func refuseHints(hints []syntax.Hint) error {
	if len(hints) == 0 {
		return nil
	}
	return diag.Errorf(hints[0].Span(), diag.Invalid, "a view takes no hints").Hintf("put it after the table that the view reads")
}

// paramTable binds FROM ${name}: a table, or the path of a file.
func (b Binder) paramTable(e *syntax.Param) (scope, error) {
	value, err := b.lookUpParam(e)
	if err != nil {
		return scope{}, err
	}
	switch value := value.(type) {
	case Relation:
		return scope{node: value.scope.node, columns: slices.Clone(value.scope.columns)}, nil
	case *plan.Node:
		return scopeOf(value, e.Name), nil
	case error:
		return scope{}, diag.At(e.Span(), diag.Invalid, value)
	case string:
		return b.file(e.Span(), value, "", nil)
	case JobParam:
		return b.file(e.Span(), string(value), "", nil)
	default:
		return scope{}, diag.Errorf(e.Span(), diag.Type, "%s is neither a table nor a file's path", e.Name)
	}
}
