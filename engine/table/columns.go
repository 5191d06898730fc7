package table

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// AddColumns computes more columns, as in "price * 2 AS twice".
func (t *Table) AddColumns(columns string) *Table {
	s := t.step("AddColumns")
	added, names := parse(s, columns, syntax.ParseSelectList), t.names()
	for _, item := range added {
		name := nameOf(item)
		if name != "" && slices.Contains(names, name) {
			s.fail(diag.Errorf(item.Span(), diag.Invalid, "there already is a column %q", name).Hintf("choose another name, or use AddOrReplaceColumns"))
		}
		names = append(names, name)
	}
	return s.query(t.selectBlock(s, append(s.all(nil).Items, added...)))
}

// AddOrReplaceColumns is like AddColumns, but a column takes the place of one
// that has its name.
func (t *Table) AddOrReplaceColumns(columns string) *Table {
	s := t.flattened().step("AddOrReplaceColumns")
	added := parse(s, columns, syntax.ParseSelectList)
	items := s.itemsOf(t)
	for _, item := range added {
		name := nameOf(item)
		if at := slices.IndexFunc(items, func(old syntax.SelectItem) bool { return nameOf(old) == name }); at >= 0 && name != "" {
			items[at] = item
		} else {
			items = append(items, item)
		}
	}
	return s.query(t.selectBlock(s, items))
}

// DropColumns removes columns, as in "a, b".
func (t *Table) DropColumns(columns string) *Table {
	s := t.flattened().step("DropColumns")
	var dropped []string
	for _, column := range parse(s, columns, syntax.ParseColumnList) {
		dropped = append(dropped, s.find(column, t.names()))
	}
	items := slices.DeleteFunc(s.itemsOf(t), func(item syntax.SelectItem) bool { return slices.Contains(dropped, nameOf(item)) })
	if len(items) == 0 {
		s.fail(diag.Errorf(s.place.At, diag.Invalid, "no column would be left").Hintf("keep at least one"))
	}
	return s.query(t.selectBlock(s, items))
}

// RenameColumns gives columns new names, as in "a AS b, c AS d".
func (t *Table) RenameColumns(columns string) *Table {
	s := t.flattened().step("RenameColumns")
	renamings, names := parse(s, columns, syntax.ParseSelectList), t.names()
	items := s.itemsOf(t)
	for _, renaming := range renamings {
		old, ok := renaming.Expr.(*syntax.Name)
		if !ok || len(old.Parts) > 1 || renaming.Alias.Name == "" {
			s.fail(diag.Errorf(renaming.Span(), diag.Invalid, "this does not rename a column").Hintf("write old AS new"))
		} else if at := slices.Index(names, s.find(old.Last(), names)); at >= 0 {
			items[at].Alias = renaming.Alias
		}
	}
	for i, item := range items {
		if slices.ContainsFunc(items[:i], func(other syntax.SelectItem) bool { return nameOf(other) == nameOf(item) }) {
			s.fail(diag.Errorf(s.place.At, diag.Invalid, "two columns would be named %q", nameOf(item)).Hintf("rename or drop the other too"))
		}
	}
	return s.query(t.selectBlock(s, items))
}

func (t *Table) names() []string {
	if n := flow.Of(t).Node; n != nil {
		return n.Names()
	}
	return nil
}

// flattened returns a table in which each column is known by the one name that
// Columns gives it, though the sides of a join may have shared that.
func (t *Table) flattened() *Table {
	if n := flow.Of(t).Node; n != nil {
		return t.owner.unsettled(n, nil)
	}
	return t
}

// itemsOf selects each column of a table.
func (s *step) itemsOf(t *Table) (items []syntax.SelectItem) {
	for _, name := range t.names() {
		items = append(items, syntax.SelectItem{Place: s.place, Expr: plainName(s.place, name)})
	}
	return items
}

// nameOf returns the name that an item gives its column, or "" if it gives none.
func nameOf(item syntax.SelectItem) string {
	if column, ok := item.Expr.(*syntax.Name); ok && item.Alias.Name == "" {
		return column.Last().Name
	}
	return item.Alias.Name
}

func (s *step) find(column syntax.Ident, names []string) string {
	if found := catalog.Match(column.Name, names); len(found) == 1 {
		return names[found[0]]
	}
	s.fail(diag.Errorf(column.Span(), diag.UnknownName, "no column %q", column.Name).
		Hintf("the columns are %s", strings.Join(names, ", ")).Suggest(column.Name, names))
	return ""
}
