// Package catalog holds the tables, views and functions of a table environment.
package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// Flink's names for the one catalog and database.
const (
	DefaultCatalog  = "default_catalog"
	DefaultDatabase = "default_database"
)

// Entry is something that FROM can name. One of Table, View and Plan is set.
type Entry struct {
	Name string
	// A temporary entry hides a permanent one of its name.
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
	// Params holds the values that its ${names} had when it was created.
	Params map[string]any
}

// Catalog is safe for concurrent use.
type Catalog struct {
	mu        sync.Mutex
	entries   map[entryKey]*Entry
	functions map[string]*fn.Scalar // by name in upper case
}

type entryKey struct {
	name      string
	temporary bool
}

// New returns an empty catalog.
func New() *Catalog {
	return &Catalog{entries: map[entryKey]*Entry{}, functions: map[string]*fn.Scalar{}}
}

// Put adds an entry, or replaces the one of its name and lifetime.
func (c *Catalog) Put(e *Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[entryKey{e.Name, e.Temporary}] = e
}

// Remove removes an entry.
func (c *Catalog) Remove(e *Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.entries, entryKey{e.Name, e.Temporary})
}

// Get returns the entry with exactly this name and lifetime, or nil.
func (c *Catalog) Get(name string, temporary bool) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[entryKey{name, temporary}]
}

// Entries returns the entries that no other hides, by name.
func (c *Catalog) Entries() []*Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	var visible []*Entry
	for _, e := range c.entries {
		if e.Temporary || c.entries[entryKey{e.Name, true}] == nil {
			visible = append(visible, e)
		}
	}
	slices.SortFunc(visible, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	return visible
}

// Resolve finds the entry that a query names.
func (c *Catalog) Resolve(name *syntax.Name) (*Entry, error) {
	bare, err := LocalName(name)
	if err != nil {
		return nil, err
	}
	entries := c.Entries()
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name
	}
	if found := Match(bare, names); len(found) == 1 {
		return entries[found[0]], nil
	}
	missing := diag.Errorf(name.Span(), diag.UnknownName, "no table %q", bare)
	return nil, missing.Hintf("SHOW TABLES lists the tables; a file's path goes in single quotes").Suggest(bare, names)
}

// LocalName returns a name without its catalog and database.
func LocalName(name *syntax.Name) (string, error) {
	qualifiers := name.Parts[:len(name.Parts)-1]
	known := []string{DefaultCatalog, DefaultDatabase}
	if len(qualifiers) > len(known) {
		return "", diag.Errorf(name.Span(), diag.Syntax, "%s has too many parts", name).Hintf("write catalog.database.table")
	}
	for i, part := range qualifiers {
		if want := known[len(known)-len(qualifiers)+i]; !strings.EqualFold(part.Name, want) {
			return "", diag.Errorf(part.Span(), diag.UnknownName, "no catalog or database %q", part.Name).
				Hintf("if this is a file, write '%s'", name).Suggest(part.Name, []string{want})
		}
	}
	return name.Last().Name, nil
}

// Match returns the indexes of the names that equal name or, if none does,
// that equal it when letter case is ignored.
func Match(name string, names []string) []int {
	var exact, folded []int
	for i, candidate := range names {
		if candidate == name {
			exact = append(exact, i)
		} else if strings.EqualFold(candidate, name) {
			folded = append(folded, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return folded
}

// PutFunction adds a function, or replaces the one of its name.
func (c *Catalog) PutFunction(f *fn.Scalar) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.functions[strings.ToUpper(f.Name)] = f
}

// Function finds a registered function by its name in upper case.
func (c *Catalog) Function(name string) (*fn.Scalar, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f, ok := c.functions[name]
	return f, ok
}

// Functions returns the registered functions, by name.
func (c *Catalog) Functions() []*fn.Scalar {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Values(c.functions), func(a, b *fn.Scalar) int { return strings.Compare(a.Name, b.Name) })
}
