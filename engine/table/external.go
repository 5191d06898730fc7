package table

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// ExternalCatalog describes tables that need no CREATE TABLE. It is asked anew
// for each statement, and by completion.
type ExternalCatalog interface {
	// Databases lists the databases. USE CATALOG chooses the first.
	Databases() ([]string, error)
	// Tables lists the tables of one of the databases.
	Tables(database string) ([]string, error)
	// Table describes one of those. If it names a connector, it can be written too.
	Table(database, name string) (Source, error)
}

// RegisterExternalCatalog lets SQL name a catalog's tables as name.database.table.
// It takes the place of an earlier external catalog of that name.
func (e *Environment) RegisterExternalCatalog(name string, c ExternalCatalog) error {
	site := e.env.Host.Site()
	switch old, exists := e.catalog.Root(name); {
	case c == nil || name == "":
		return diag.Errorf(site, diag.Invalid, "RegisterExternalCatalog needs a name and a catalog")
	case exists && old.External == nil:
		return diag.Errorf(site, diag.Invalid, "catalog %s already exists", name).Hintf("choose another name")
	}
	e.catalog.PutRoot(catalog.Root{Name: name, External: external{e, name, c}})
	return nil
}

// external shields statements from the faults of a user's catalog.
type external struct {
	owner *Environment
	name  string
	user  ExternalCatalog
}

func (x external) ask(question string, call func() error) error {
	return <-gofn.Go(x.owner.env.Host.Foreground(), diag.Span{}, "catalog "+x.name, question, call)
}

func (x external) Databases() (names []string, err error) {
	err = x.ask("Databases()", func() (err error) {
		names, err = x.user.Databases()
		return err
	})
	return slices.Clone(names), err
}

func (x external) Tables(database string) (names []string, err error) {
	err = x.ask(fmt.Sprintf("Tables(%q)", database), func() (err error) {
		names, err = x.user.Tables(database)
		return err
	})
	return names, err
}

func (x external) Table(database, name string, use diag.Span) (*catalog.Table, error) {
	var described Source
	err := x.ask(fmt.Sprintf("Table(%q, %q)", database, name), func() (err error) {
		described, err = x.user.Table(database, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	s := x.owner.step("the schema of " + x.name + "." + database + "." + name)
	s.place = syntax.Place{At: use}
	return x.owner.sourceTable(s, plainName(s.place, name), described)
}
