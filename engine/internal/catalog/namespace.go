package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/runnel/runnel/internal/diag"
)

// The options of CREATE CATALOG, and the one type that it can make.
const (
	TypeOption            = "type"
	DefaultDatabaseOption = "default-database"
	InMemory              = "generic_in_memory"
)

// Root is one named catalog. Its options are never changed in place.
type Root struct {
	Name, Comment string
	Options       map[string]string
	// External holds the databases and tables, unless it is nil.
	External External
}

// External is a catalog that lives elsewhere, and can only be read. It is
// asked anew each time.
type External interface {
	// Databases lists the default database first.
	Databases() ([]string, error)
	Tables(database string) ([]string, error)
	// Table describes one of Tables. Use is where a statement names it.
	Table(database, name string, use diag.Span) (*Table, error)
}

// DefaultDatabase returns the database that USE CATALOG chooses.
func (r Root) DefaultDatabase() (string, error) {
	if r.External == nil {
		return cmp.Or(r.Options[DefaultDatabaseOption], "default"), nil
	}
	names, err := r.External.Databases()
	if len(names) == 0 {
		return "default", err
	}
	return names[0], err
}

// Database is what CREATE DATABASE declared. Its options are never changed in place.
type Database struct {
	Namespace
	Comment string
	Options map[string]string
}

// Root returns the catalog with exactly this name.
func (s *store) Root(name string) (Root, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	root, ok := s.roots[name]
	return root, ok
}

// Roots returns the names of the catalogs, in order.
func (s *store) Roots() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.roots))
}

// PutRoot adds a catalog with its default database, or changes one.
func (s *store) PutRoot(root Root) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.roots[root.Name] = root; root.External != nil {
		return
	}
	name, _ := root.DefaultDatabase()
	if n := (Namespace{root.Name, name}); s.databases[n].Namespace != n {
		s.databases[n] = Database{Namespace: n}
	}
}

// RemoveRoot removes a catalog and all that it holds.
func (s *store) RemoveRoot(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.roots, name)
	s.removeWhere(func(n Namespace) bool { return n.Catalog == name })
}

// Database returns the database with exactly this name. It does not look into
// external catalogs.
func (s *store) Database(n Namespace) (Database, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	database, ok := s.databases[n]
	return database, ok
}

// Databases returns the names of a catalog's databases, in order.
func (s *store) Databases(catalog string) ([]string, error) {
	if root, _ := s.Root(catalog); root.External != nil {
		names, err := root.External.Databases()
		return slices.Sorted(slices.Values(names)), err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for n := range s.databases {
		if n.Catalog == catalog {
			names = append(names, n.Database)
		}
	}
	slices.Sort(names)
	return names, nil
}

// PutDatabase adds a database, or changes one.
func (s *store) PutDatabase(database Database) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.databases[database.Namespace] = database
}

// RemoveDatabase removes a database and all that it holds.
func (s *store) RemoveDatabase(n Namespace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removeWhere(func(other Namespace) bool { return other == n })
}

// removeWhere leaves temporary entries, which belong to no database in Flink.
func (s *store) removeWhere(goes func(Namespace) bool) {
	maps.DeleteFunc(s.databases, func(n Namespace, _ Database) bool { return goes(n) })
	maps.DeleteFunc(s.entries, func(_ entryKey, e *Entry) bool { return !e.Temporary && goes(e.Namespace) })
}

// Permanent returns the names of the tables and views that would go with a database.
func (s *store) Permanent(n Namespace) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, e := range s.entries {
		if e.Namespace == n && !e.Temporary {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return names
}
