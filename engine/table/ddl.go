package table

import (
	"cmp"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// place returns where a table or view of a name is kept. As in Flink, a
// temporary one needs no database, and so can hide a table of any catalog.
func (e *Environment) place(name *syntax.Name, temporary bool) (catalog.Path, error) {
	path, err := e.catalog.Locate(name)
	switch {
	case temporary && len(name.Parts) <= 3:
		return path, nil
	case err != nil:
		return path, err
	default:
		return path, e.checkWritable(path.Catalog, name)
	}
}

func (e *Environment) checkWritable(catalogName string, at syntax.Node) error {
	if root, _ := e.catalog.Root(catalogName); root.External != nil {
		return diag.Errorf(at.Span(), diag.Invalid, "the external catalog %s cannot be changed from here", catalogName).
			Hintf("use a TEMPORARY table or view, or another catalog")
	}
	return nil
}

func (e *Environment) createTable(s *syntax.CreateTable) (*Result, error) {
	path, err := e.place(s.Name, s.Temporary)
	if err != nil {
		return nil, err
	}
	old := e.catalog.Get(path, s.Temporary)
	switch {
	case old != nil && s.IfNotExists:
		return &Result{}, nil
	case old != nil && (old.Table == nil || !s.OrReplace && !s.Replace):
		return nil, alreadyExists(s.Name, old)
	case old == nil && s.Replace:
		return nil, diag.Errorf(s.Name.Span(), diag.UnknownName, "no table %q to replace", path.Name).Hintf("use CREATE OR REPLACE")
	}
	table, sink, err := e.bindTable(s)
	if err != nil {
		return nil, err
	}
	result, entry := &Result{}, &catalog.Entry{Path: path, Temporary: s.Temporary, Table: table}
	if sink == nil {
		result = e.checkOptions(s.Name, table)
	} else if result, err = e.start(e.flowOf(sink, nil)); err != nil {
		return nil, err
	}
	e.catalog.Put(entry)
	result.undo = func() {
		if e.catalog.Remove(entry); old != nil {
			e.catalog.Put(old)
		}
	}
	return result, nil
}

// checkOptions only warns, because Flink checks them when the table is used.
func (e *Environment) checkOptions(name *syntax.Name, table *catalog.Table) *Result {
	if err := table.Check(e.env.Config.Settings().Zone); err != nil {
		return &Result{Warnings: []error{diag.At(name.Span(), diag.Invalid, err)}}
	}
	return &Result{}
}

// bindTable returns a table, and the step that fills it if it has a query.
func (e *Environment) bindTable(s *syntax.CreateTable) (table *catalog.Table, sink *plan.Node, err error) {
	if s.Query != nil {
		return e.binder().TableAs(s)
	}
	table, err = e.binder().Table(s, nil)
	return table, nil, err
}

func (e *Environment) createView(s *syntax.CreateView) error {
	path, err := e.place(s.Name, s.Temporary)
	if err != nil {
		return err
	}
	switch old := e.catalog.Get(path, s.Temporary); {
	case old != nil && s.IfNotExists:
		return nil
	case old != nil && old.Table != nil:
		return alreadyExists(s.Name, old)
	case old != nil && !s.OrReplace:
		return alreadyExists(s.Name, old).Hintf("choose another name, or start with CREATE OR REPLACE")
	}
	entry := &catalog.Entry{Path: path, Temporary: s.Temporary}
	if entry.View, err = e.binder().View(s); err != nil {
		return err
	}
	e.catalog.Put(entry)
	return nil
}

func alreadyExists(name *syntax.Name, old *catalog.Entry) *diag.Error {
	return diag.Errorf(name.Span(), diag.Invalid, "%s %s already exists", lower(old.Kind()), old.Name).
		Hintf("choose another name, or first %s", dropStatement(name, old))
}

func lower(kind syntax.ObjectKind) string { return strings.ToLower(string(kind)) }

// dropStatement drops the entry that a name has found.
func dropStatement(name *syntax.Name, entry *catalog.Entry) string {
	written := strings.TrimSuffix(name.Span().Text(), name.Last().Span().Text()) + spell(entry.Name)
	if entry.Temporary {
		return "DROP TEMPORARY " + string(entry.Kind()) + " " + written
	}
	return "DROP " + string(entry.Kind()) + " " + written
}

func (e *Environment) drop(s *syntax.Drop) error {
	switch s.Kind {
	case syntax.CatalogObject:
		return e.dropCatalog(s)
	case syntax.DatabaseObject:
		return e.dropDatabase(s)
	case syntax.FunctionObject:
		return e.dropFunction(s)
	}
	path, err := e.place(s.Name, s.Temporary)
	if err != nil {
		return unlessMissing(s.IfExists, err)
	}
	entry := e.catalog.Get(path, s.Temporary)
	hidden := !s.Temporary && e.catalog.Get(path, true) != nil
	switch {
	case entry != nil && entry.Kind() == s.Kind && !hidden:
		e.catalog.Remove(entry)
		return nil
	case s.IfExists && !hidden:
		return nil
	}
	other, err := e.catalog.Resolve(s.Name)
	if err != nil {
		return err
	}
	return diag.Errorf(s.Name.Span(), diag.Invalid, "this statement cannot drop %s", other.Name).Hintf("write %s", dropStatement(s.Name, other))
}

func (e *Environment) dropFunction(s *syntax.Drop) error {
	if len(s.Name.Parts) == 1 && e.catalog.RemoveFunction(s.Name.Last().Name) || s.IfExists {
		return nil
	}
	return diag.Errorf(s.Name.Span(), diag.UnknownName, "no function %s was registered", s.Name).Hintf("SHOW USER FUNCTIONS lists them")
}

func (e *Environment) alter(s *syntax.Alter) (*Result, error) {
	switch s.Kind {
	case syntax.CatalogObject:
		return &Result{}, unlessMissing(s.IfExists, e.alterCatalog(s))
	case syntax.DatabaseObject:
		return &Result{}, unlessMissing(s.IfExists, e.alterDatabase(s))
	}
	old, err := e.catalog.Resolve(s.Name)
	if err != nil {
		return &Result{}, unlessMissing(s.IfExists, err)
	}
	if err := cmp.Or(checkAlterable(s, old), e.checkWritable(old.Catalog, s.Name)); err != nil {
		return nil, err
	}
	entry, result := *old, &Result{}
	switch s.Action {
	case syntax.RenameObject:
		err = e.rename(&entry, s.NewName)
	case syntax.SetQuery:
		entry.View, err = e.binder().View(&syntax.CreateView{Query: s.Query, Comment: old.View.Comment})
	default:
		if entry.Table, err = e.binder().Alter(old.Table, s); err == nil {
			result = e.checkOptions(s.Name, entry.Table)
		}
	}
	if err != nil {
		return nil, err
	}
	if e.catalog.Put(&entry); entry.Path != old.Path {
		e.catalog.Remove(old)
	}
	return result, nil
}

func checkAlterable(s *syntax.Alter, entry *catalog.Entry) error {
	switch {
	case entry.Temporary:
		return diag.Errorf(s.Name.Span(), diag.Invalid, "%s is temporary, so it cannot be altered", entry.Name).
			Hintf("%s, and create it again", dropStatement(s.Name, entry))
	case entry.Kind() != s.Kind:
		return diag.Errorf(s.Name.Span(), diag.Invalid, "%s is a %s", entry.Name, lower(entry.Kind())).Hintf("write ALTER %s", entry.Kind())
	default:
		return nil
	}
}

// rename keeps an entry in its database whatever the new name says, as Flink does.
func (e *Environment) rename(entry *catalog.Entry, name *syntax.Name) error {
	entry.Name = name.Last().Name
	if other := e.catalog.Get(entry.Path, false); other != nil {
		return alreadyExists(name, other)
	}
	if entry.Table != nil {
		entry.Table = entry.Table.Clone()
		entry.Table.Name = entry.Name
	}
	return nil
}
