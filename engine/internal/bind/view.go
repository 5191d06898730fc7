package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// View checks the query of a view, and records what it must remember of now.
func (b Binder) View(statement *syntax.CreateView) (*catalog.View, error) {
	view := &catalog.View{
		Query: statement.Query, Columns: statement.Columns, Comment: statement.Comment, Home: b.catalog.Home(), Params: map[string]any{},
	}
	current := b.param
	b.param = func(name string) (any, bool) {
		value, ok := current(name)
		view.Params[name] = value
		return value, ok
	}
	n, err := b.query(view.Query, false)
	if err != nil {
		return nil, err
	}
	view.Selected = n.Names()
	if n, err = rename(n, view.Columns); err != nil {
		return nil, err
	}
	var names nameSet
	for _, name := range n.Names() {
		if names.taken[name] {
			return nil, diag.Errorf(statement.Query.Span(), diag.Invalid, "the view would have two columns named %q", name).
				Hintf("give one an alias")
		}
		names.add(name)
	}
	return view, nil
}

// view binds a view apart from the query that names it.
func (b Binder) view(use diag.Span, entry *catalog.Entry) (*plan.Node, error) {
	if slices.Contains(b.openViews, entry) {
		return nil, diag.Errorf(use, diag.Invalid, "view %s is defined in terms of itself", entry.Name).Hintf("give the new view another name")
	}
	view := entry.View
	apart := New(b.catalog.From(view.Home), b.settings, func(name string) (any, bool) {
		value, ok := view.Params[name]
		return value, ok
	})
	apart.openViews = append(slices.Clip(b.openViews), entry)
	n, err := apart.query(view.Query, false)
	if err == nil {
		n, err = asSelected(use, entry, n)
	}
	if err != nil {
		return nil, err
	}
	return rename(n, view.Columns)
}

// asSelected keeps the columns that a star stood for when the view was created,
// though its table may have changed since.
func asSelected(use diag.Span, entry *catalog.Entry, n *plan.Node) (*plan.Node, error) {
	names := n.Names()
	if slices.Equal(names, entry.View.Selected) {
		return n, nil
	}
	var columns []int
	for _, name := range entry.View.Selected {
		found := catalog.Match(name, names)
		if len(found) != 1 {
			return nil, diag.Errorf(use, diag.Invalid, "view %s has lost its column %q, since a table that it reads has changed", entry.Name, name).
				Hintf("create the view again")
		}
		columns = append(columns, found[0])
	}
	return n.Pick(columns), nil
}
