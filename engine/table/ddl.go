package table

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

func (e *Environment) createTable(s *syntax.CreateTable) (*Result, error) {
	name, err := catalog.LocalName(s.Name)
	if err != nil {
		return nil, err
	}
	old := e.catalog.Get(name, s.Temporary)
	switch {
	case old != nil && s.IfNotExists:
		return &Result{}, nil
	case old != nil && (old.Table == nil || !s.OrReplace && !s.Replace):
		return nil, alreadyExists(s.Name, old)
	case old == nil && s.Replace:
		return nil, diag.Errorf(s.Name.Span(), diag.UnknownName, "no table %q to replace", name).Hintf("use CREATE OR REPLACE")
	}
	table, sink, err := e.bindTable(s)
	if err != nil {
		return nil, err
	}
	result, entry := &Result{}, &catalog.Entry{Name: name, Temporary: s.Temporary, Table: table}
	if sink == nil {
		if err := table.Check(e.env.Config.Settings().Zone); err != nil {
			result.Warnings = []error{diag.At(s.Name.Span(), diag.Invalid, err)}
		}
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

// bindTable returns a table, and the step that fills it if it has a query.
func (e *Environment) bindTable(s *syntax.CreateTable) (table *catalog.Table, sink *plan.Node, err error) {
	binder := e.binder()
	var query *plan.Node
	if s.Query != nil {
		if query, err = binder.Query(s.Query); err != nil {
			return nil, nil, err
		}
	}
	if table, err = binder.Table(s, query); err != nil || query == nil {
		return table, nil, err
	}
	sink, err = binder.Write(bind.Write{Span: s.Name.Span(), Table: table}, query)
	return table, sink, err
}

func (e *Environment) createView(s *syntax.CreateView) error {
	name, err := catalog.LocalName(s.Name)
	if err != nil {
		return err
	}
	switch old := e.catalog.Get(name, s.Temporary); {
	case old != nil && s.IfNotExists:
		return nil
	case old != nil && (old.Table != nil || !s.OrReplace):
		return alreadyExists(s.Name, old)
	}
	entry := &catalog.Entry{Name: name, Temporary: s.Temporary}
	if entry.View, err = e.binder().View(s); err != nil {
		return err
	}
	e.catalog.Put(entry)
	return nil
}

func alreadyExists(name *syntax.Name, old *catalog.Entry) error {
	kind := string(old.Kind())
	return diag.Errorf(name.Span(), diag.Invalid, "%s %s already exists", strings.ToLower(kind), old.Name).
		Hintf("use CREATE OR REPLACE %s, or first %s", kind, dropStatement(old))
}

func dropStatement(entry *catalog.Entry) string {
	if entry.Temporary {
		return "DROP TEMPORARY " + string(entry.Kind()) + " " + entry.Name
	}
	return "DROP " + string(entry.Kind()) + " " + entry.Name
}

func (e *Environment) drop(s *syntax.Drop) error {
	if !slices.Contains([]syntax.ObjectKind{syntax.TableObject, syntax.ViewObject}, s.Kind) {
		return unsupported(s)
	}
	name, err := catalog.LocalName(s.Name)
	if err != nil {
		return err
	}
	entry := e.catalog.Get(name, s.Temporary)
	hidden := !s.Temporary && e.catalog.Get(name, true) != nil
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
	return diag.Errorf(s.Name.Span(), diag.Invalid, "this statement cannot drop %s", other.Name).Hintf("write %s", dropStatement(other))
}
