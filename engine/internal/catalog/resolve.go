package catalog

import (
	"errors"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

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

// spelling returns the one of names that name stands for, or else name itself.
func spelling(name string, names []string) string {
	if found := Match(name, names); len(found) == 1 {
		return names[found[0]]
	}
	return name
}

// FindRoot finds the catalog that a statement names.
func (c *Catalog) FindRoot(name syntax.Ident) (Root, error) {
	names := c.Roots()
	root, ok := c.Root(spelling(name.Name, names))
	if !ok {
		return root, diag.Errorf(name.Span(), diag.UnknownName, "no catalog %q", name.Name).
			Hintf("SHOW CATALOGS lists the catalogs").Suggest(name.Name, names)
	}
	return root, nil
}

// FindDatabase finds the database that [catalog.]database names.
func (c *Catalog) FindDatabase(parts []syntax.Ident) (Namespace, error) {
	n, err := c.NewDatabase(parts)
	if err != nil {
		return n, err
	}
	name := parts[len(parts)-1]
	names, err := c.Databases(n.Catalog)
	if err != nil {
		return n, diag.At(name.Span(), diag.IO, err)
	}
	if n.Database = spelling(name.Name, names); !slices.Contains(names, n.Database) {
		err := diag.Errorf(name.Span(), diag.UnknownName, "no database %q in %s", name.Name, n.Catalog)
		if _, isCatalog := c.Root(name.Name); isCatalog && len(parts) == 1 {
			names, _ = c.Databases(name.Name) // only for the hint
			return n, err.Hintf("%s is a catalog, so a table is %[1]s.DATABASE.TABLE; its databases are %s", name.Name, strings.Join(names, ", "))
		}
		return n, err.Hintf("its databases are %s", strings.Join(names, ", ")).Suggest(name.Name, names)
	}
	return n, nil
}

// NewDatabase completes [catalog.]database, of which only the catalog must exist.
func (c *Catalog) NewDatabase(parts []syntax.Ident) (Namespace, error) {
	n := Namespace{c.Home().Catalog, parts[len(parts)-1].Name}
	switch len(parts) {
	case 1:
		return n, nil
	case 2:
		root, err := c.FindRoot(parts[0])
		n.Catalog = root.Name
		return n, err
	default:
		return n, diag.Errorf(parts[0].Span().Through(parts[len(parts)-1].Span()), diag.Syntax, "this name has too many parts").
			Hintf("a full name is catalog.database.table")
	}
}

// Locate completes the name of a table or view, of which only the database must
// exist. For a temporary one, not even that: the path holds despite the error.
func (c *Catalog) Locate(name *syntax.Name) (Path, error) {
	path, qualifiers := Path{c.Home(), name.Last().Name}, name.Parts[:len(name.Parts)-1]
	if len(qualifiers) == 0 {
		return path, nil
	}
	var err error
	if path.Namespace, err = c.FindDatabase(qualifiers); err != nil && path.Catalog == "" {
		path.Catalog = qualifiers[0].Name
	}
	return path, err
}

// Has reports whether a bare name is exactly that of a table or view.
func (c *Catalog) Has(name string) bool {
	names, _ := c.Names(c.Home()) // Resolve reports the error
	return slices.Contains(names, name)
}

// Resolve finds the entry that a query names.
func (c *Catalog) Resolve(name *syntax.Name) (*Entry, error) {
	path, err := c.Locate(name)
	if entry := c.Get(path, true); entry != nil && len(name.Parts) <= 3 {
		return entry, nil
	}
	if missing, ok := errors.AsType[*diag.Error](err); ok && looksLikeFile(name) {
		return nil, missing.Hintf("if this is a file, write '%s'", name)
	}
	if err != nil {
		return nil, err
	}
	names, err := c.Names(path.Namespace)
	if err != nil {
		return nil, diag.At(name.Span(), diag.IO, err)
	}
	if path.Name = spelling(path.Name, names); !slices.Contains(names, path.Name) {
		return nil, c.noTable(name, path, names)
	}
	if entry := c.visible(path.Namespace)[path.Name]; entry != nil {
		return entry, nil
	}
	root, _ := c.Root(path.Catalog)
	if root.External == nil { // it was dropped just now
		return nil, c.noTable(name, path, nil)
	}
	table, err := root.External.Table(path.Database, path.Name, name.Span())
	return &Entry{Path: path, Table: table}, diag.At(name.Span(), diag.IO, err)
}

func looksLikeFile(name *syntax.Name) bool {
	return slices.Contains([]string{"csv", "tsv", "json", "jsonl", "ndjson", "txt", "gz", "parquet", "xlsx"}, strings.ToLower(name.Last().Name))
}

func (c *Catalog) noTable(name *syntax.Name, path Path, names []string) error {
	err := diag.Errorf(name.Span(), diag.UnknownName, "no table %q", path.Name)
	if path.Namespace != (Namespace{defaultCatalog, defaultDatabase}) {
		err.Message += " in " + path.Catalog + "." + path.Database
	}
	databases, _ := c.Databases(path.Catalog) // only for the hint
	for _, database := range databases {
		if c.visible(Namespace{path.Catalog, database})[path.Name] != nil {
			return err.Hintf("did you mean %s.%s?", database, path.Name)
		}
	}
	return err.Hintf("SHOW TABLES lists the tables; a file's path goes in single quotes").Suggest(path.Name, names)
}
