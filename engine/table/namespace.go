package table

import (
	"errors"
	"strings"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// unlessMissing drops the error that something does not exist, after IF EXISTS.
func unlessMissing(ifExists bool, err error) error {
	if known, ok := errors.AsType[*diag.Error](err); ok && ifExists && known.Code == diag.UnknownName {
		return nil
	}
	return err
}

func (e *Environment) use(s *syntax.Use) error {
	n, err := e.namespaceOf(s)
	if err == nil {
		e.catalog.Use(n)
	}
	return err
}

func (e *Environment) namespaceOf(s *syntax.Use) (catalog.Namespace, error) {
	if s.Kind == syntax.DatabaseObject {
		return e.catalog.FindDatabase(s.Name.Parts)
	}
	root, err := e.catalog.FindRoot(s.Name.Last())
	if err != nil {
		return catalog.Namespace{}, err
	}
	database, err := root.DefaultDatabase()
	return catalog.Namespace{Catalog: root.Name, Database: database}, diag.At(s.Name.Span(), diag.IO, err)
}

func (e *Environment) createNamespace(s *syntax.CreateNamespace) error {
	options := catalog.MergeOptions(nil, s.Options)
	if s.Kind == syntax.CatalogObject {
		if _, exists := e.catalog.Root(s.Name.Last().Name); exists {
			return namespaceExists(s)
		}
		return e.putCatalog(catalog.Root{Name: s.Name.Last().Name, Comment: s.Comment, Options: options}, s.Name, s.Options)
	}
	n, err := e.catalog.NewDatabase(s.Name.Parts)
	if err == nil {
		err = e.checkWritable(n.Catalog, s.Name)
	}
	if err != nil {
		return err
	}
	if _, exists := e.catalog.Database(n); exists {
		return namespaceExists(s)
	}
	e.catalog.PutDatabase(catalog.Database{Namespace: n, Comment: s.Comment, Options: options})
	return nil
}

func namespaceExists(s *syntax.CreateNamespace) error {
	if s.IfNotExists {
		return nil
	}
	return diag.Errorf(s.Name.Span(), diag.Invalid, "%s %s already exists", lower(s.Kind), s.Name).Hintf("write CREATE %s IF NOT EXISTS", s.Kind)
}

// putCatalog keeps a catalog if the options that were just set make sense.
func (e *Environment) putCatalog(root catalog.Root, name *syntax.Name, options []syntax.Option) (err error) {
	if root.Options[catalog.TypeOption] == catalog.JDBC {
		if root.External, err = catalog.NewJDBC(e.catalog.Context, root, name.Span(), options); err == nil {
			e.catalog.PutRoot(root)
		}
		return err
	}
	for _, option := range options {
		if option.Key == catalog.TypeOption && option.Value != catalog.InMemory {
			return diag.Errorf(option.ValueSpan, diag.Unsupported, "catalogs of type '%s' are not supported", option.Value).
				Hintf("use '%s' or '%s', or RegisterExternalCatalog in Go", catalog.InMemory, catalog.JDBC)
		}
	}
	for _, option := range options {
		if option.Key != catalog.TypeOption && option.Key != catalog.DefaultDatabaseOption {
			return diag.Errorf(option.KeySpan, diag.Invalid, "a catalog has no use for the option '%s'", option.Key).
				Hintf("its options are '%s' and '%s'", catalog.TypeOption, catalog.DefaultDatabaseOption)
		}
	}
	if root.Options[catalog.TypeOption] == "" {
		return diag.Errorf(name.Span(), diag.Invalid, "a catalog needs the option '%s'", catalog.TypeOption).
			Hintf("give it '%s' = '%s'", catalog.TypeOption, catalog.InMemory)
	}
	e.catalog.PutRoot(root)
	return nil
}

func (e *Environment) alterCatalog(s *syntax.Alter) error {
	root, err := e.catalog.FindRoot(s.Name.Last())
	if err == nil {
		err = e.checkWritable(root.Name, s.Name)
	}
	if err != nil {
		return err
	}
	root.Options = catalog.MergeOptions(root.Options, s.Options)
	switch s.Action {
	case syntax.SetOptions:
		return e.putCatalog(root, s.Name, s.Options)
	case syntax.SetComment:
		root.Comment = s.Comment
	}
	for _, reset := range s.Options {
		delete(root.Options, reset.Key)
	}
	return e.putCatalog(root, s.Name, nil)
}

func (e *Environment) alterDatabase(s *syntax.Alter) error {
	n, err := e.catalog.FindDatabase(s.Name.Parts)
	if err == nil {
		err = e.checkWritable(n.Catalog, s.Name)
	}
	if err != nil {
		return err
	}
	database, _ := e.catalog.Database(n)
	database.Options = catalog.MergeOptions(database.Options, s.Options)
	e.catalog.PutDatabase(database)
	return nil
}

func (e *Environment) dropCatalog(s *syntax.Drop) error {
	root, err := e.catalog.FindRoot(s.Name.Last())
	switch {
	case err != nil:
		return unlessMissing(s.IfExists, err)
	case root.Name != s.Name.Last().Name:
		return misspelt(s, root.Name)
	case root.Name == e.catalog.Current().Catalog:
		return diag.Errorf(s.Name.Span(), diag.Invalid, "catalog %s is in use", root.Name).Hintf("USE CATALOG another first")
	}
	e.catalog.RemoveRoot(root.Name)
	return nil
}

func (e *Environment) dropDatabase(s *syntax.Drop) error {
	n, err := e.catalog.FindDatabase(s.Name.Parts)
	if err == nil {
		err = e.checkWritable(n.Catalog, s.Name)
	}
	switch held := e.catalog.Permanent(n); {
	case err != nil:
		return unlessMissing(s.IfExists, err)
	case n.Database != s.Name.Last().Name:
		return misspelt(s, n.Database)
	case n == e.catalog.Current():
		return diag.Errorf(s.Name.Span(), diag.Invalid, "database %s is in use", n.Database).Hintf("USE another first")
	case len(held) > 0 && !s.Cascade:
		return diag.Errorf(s.Name.Span(), diag.Invalid, "database %s still holds %s", n.Database, strings.Join(held[:min(len(held), 5)], ", ")).
			Hintf("add CASCADE to drop its tables and views too")
	}
	e.catalog.RemoveDatabase(n)
	return nil
}

// misspelt refuses to drop what matches a name only when letter case is ignored.
func misspelt(s *syntax.Drop, name string) error {
	return unlessMissing(s.IfExists, diag.Errorf(s.Name.Span(), diag.UnknownName, "no %s %q", lower(s.Kind), s.Name.Last().Name).
		Hintf("did you mean %q?", name))
}
