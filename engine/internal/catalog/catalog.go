// Package catalog holds the catalogs, databases, tables, views and functions of
// a table environment.
package catalog

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
)

// Flink's names for the catalog and database that an environment starts in.
const (
	defaultCatalog  = "default_catalog"
	defaultDatabase = "default_database"
)

// Namespace names a database.
type Namespace struct{ Catalog, Database string }

// Path is the full name of a table or view.
type Path struct {
	Namespace
	Name string
}

// fullName spells the path as SQL does.
func (p Path) fullName() string {
	return syntax.QuoteName(p.Catalog) + "." + syntax.QuoteName(p.Database) + "." + syntax.QuoteName(p.Name)
}

// Entry is something that FROM can name. It is immutable, and one of Table,
// View and Plan is set.
type Entry struct {
	Path
	// A temporary entry hides a permanent one of its path.
	Temporary bool

	Table *Table
	View  *View
	// Plan is a table, stream or data set that was registered from Go.
	Plan *plan.Node
}

// Kind tells whether the entry is a table or a view.
func (e *Entry) Kind() syntax.ObjectKind {
	if e.Table != nil {
		return syntax.TableObject
	}
	return syntax.ViewObject
}

// View is a query that is bound anew at each use, as in Flink.
type View struct {
	Query   syntax.Query
	Columns []syntax.Ident
	Comment string
	// Home is the database that was current when the view was created, Selected
	// the columns that its query gave then, and Params the values of its ${names}.
	Home     Namespace
	Selected []string
	Params   map[string]any
}

// Catalog is all of an environment's catalogs, seen from one database. It is
// safe for concurrent use.
type Catalog struct {
	*store
	// home takes the place of the current database, unless it is nil.
	home *Namespace
}

type store struct {
	mu        sync.Mutex
	current   Namespace
	roots     map[string]Root
	databases map[Namespace]Database
	entries   map[entryKey]*Entry
	functions map[string]Function // by name in upper case
	waiting   func() context.Context
}

type entryKey struct {
	path      Path
	temporary bool
}

// New returns a catalog with one empty database.
func New() *Catalog {
	c := &Catalog{store: &store{
		current: Namespace{defaultCatalog, defaultDatabase},
		roots:   map[string]Root{}, databases: map[Namespace]Database{}, entries: map[entryKey]*Entry{}, functions: map[string]Function{},
	}}
	c.PutRoot(Root{Name: defaultCatalog, Options: map[string]string{TypeOption: InMemory, DefaultDatabaseOption: defaultDatabase}})
	return c
}

// From returns the same catalog, in which bare names are those of a database.
func (c *Catalog) From(home Namespace) *Catalog { return &Catalog{store: c.store, home: &home} }

// Home returns the database in which bare names are looked up.
func (c *Catalog) Home() Namespace {
	if c.home != nil {
		return *c.home
	}
	return c.Current()
}

// Current returns the database that USE chose.
func (s *store) Current() Namespace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Use makes a database the current one.
func (s *store) Use(n Namespace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = n
}

// Put adds an entry, or replaces the one of its path and lifetime.
func (s *store) Put(e *Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries[entryKey{e.Path, e.Temporary}] = e
}

// Remove removes an entry.
func (s *store) Remove(e *Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.entries, entryKey{e.Path, e.Temporary})
}

// Get returns the entry with exactly this path and lifetime, or nil. It does
// not look into external catalogs.
func (s *store) Get(path Path, temporary bool) *Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[entryKey{path, temporary}]
}

// visible returns the entries of a database that no other hides, by name.
func (s *store) visible(n Namespace) map[string]*Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	entries := map[string]*Entry{}
	for _, e := range s.entries {
		if e.Namespace == n && (e.Temporary || entries[e.Name] == nil) {
			entries[e.Name] = e
		}
	}
	return entries
}

// Views returns the names of a database's views, in order.
func (s *store) Views(n Namespace) []string {
	entries := s.visible(n)
	maps.DeleteFunc(entries, func(_ string, e *Entry) bool { return e.Table != nil })
	return slices.Sorted(maps.Keys(entries))
}

// Names returns the names of a database's tables and views, in order.
func (s *store) Names(n Namespace) ([]string, error) {
	names := slices.Collect(maps.Keys(s.visible(n)))
	if root, _ := s.Root(n.Catalog); root.External != nil {
		external, err := root.External.Tables(n.Database)
		if err != nil {
			return nil, err
		}
		names = append(names, external...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// WaitingWith makes the catalog stop waiting for a server when the context that
// ctx gives at the time ends. It returns c.
func (c *Catalog) WaitingWith(ctx func() context.Context) *Catalog {
	c.waiting = ctx
	return c
}

// Context is the one under which to wait for a server.
func (s *store) Context() context.Context {
	if s.waiting == nil {
		return context.Background()
	}
	return s.waiting()
}
