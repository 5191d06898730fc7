// Package bind resolves the names in parsed SQL, checks its types and builds
// the logical plan.
package bind

import (
	"context"
	"strconv"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// Binder binds statements. It is passed by value, so that what a WITH clause or
// a view adds is seen only within it.
type Binder struct {
	// Context, if set, ends the wait for a pipe whose columns are guessed.
	Context context.Context

	catalog *catalog.Catalog
	build   expr.Builder
	// settings are those that change what a statement means.
	settings config.Settings
	// param returns the value of ${name}.
	param func(name string) (any, bool)

	withTables []withTable // innermost last
	openViews  []*catalog.Entry
	// outer is the query around a subquery, or nil.
	outer *correlation
	// ttlHints are those of the SELECT at hand.
	ttlHints  []ttlHint
	joinHints []syntax.Hint
}

type withTable struct {
	name string
	node *plan.Node
}

// JobParam is the value of a job parameter. It is text, unless it stands where
// only a number can.
type JobParam string

// New returns a binder of the tables in a catalog. Param returns the value of
// ${name}: a Go value, a JobParam, or a *plan.Node for a table.
func New(c *catalog.Catalog, settings config.Settings, param func(name string) (any, bool)) Binder {
	return Binder{catalog: c, build: expr.Builder{Zone: settings.Zone}, settings: settings, param: param}
}

// Query binds a whole query. Its columns have distinct names.
func (b Binder) Query(q syntax.Query) (*plan.Node, error) {
	n, err := b.query(q, true)
	if err != nil {
		return nil, err
	}
	var names nameSet
	for _, name := range n.Names() {
		names.addUnique(name)
	}
	return n.Renamed(names.list), nil
}

// nameSet gives repeated names a number, as Flink does: id, id0, id1.
type nameSet struct {
	list  []string
	taken map[string]bool
}

func (s *nameSet) add(name string) {
	if s.taken == nil {
		s.taken = map[string]bool{}
	}
	s.list, s.taken[name] = append(s.list, name), true
}

func (s *nameSet) addUnique(name string) {
	unique := name
	for n := 0; s.taken[unique]; n++ {
		unique = name + strconv.Itoa(n)
	}
	s.add(unique)
}

// unsupported refuses valid Flink SQL that the engine cannot run.
func unsupported(at syntax.Node, what string) *diag.Error {
	return diag.Errorf(at.Span(), diag.Unsupported, "%s is not supported", what)
}

func identNames(idents []syntax.Ident) []string {
	names := make([]string, len(idents))
	for i, ident := range idents {
		names[i] = ident.Name
	}
	return names
}

// rename applies a list of column names, as in AS t(a, b), if there is one.
func rename(n *plan.Node, columns []syntax.Ident) (*plan.Node, error) {
	if len(columns) == 0 {
		return n, nil
	}
	if err := checkColumnList(columns, len(n.Columns)); err != nil {
		return nil, err
	}
	return n.Renamed(identNames(columns)), nil
}

func checkColumnList(columns []syntax.Ident, want int) error {
	if len(columns) != want {
		span := columns[0].Span().Through(columns[len(columns)-1].Span())
		return diag.Errorf(span, diag.Invalid, "this list has %d names for %d columns", len(columns), want).Hintf("name each column once")
	}
	return checkDistinct(columns)
}

func checkDistinct(columns []syntax.Ident) error {
	var seen nameSet
	for _, column := range columns {
		if seen.taken[column.Name] {
			return diag.Errorf(column.Span(), diag.Invalid, "column %q is listed twice", column.Name).Hintf("rename or remove one")
		}
		seen.add(column.Name)
	}
	return nil
}
