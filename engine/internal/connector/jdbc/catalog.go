package jdbc

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
)

// catalogTimeout bounds a question about a database's tables.
const catalogTimeout = 15 * time.Second

// Catalog is the databases of a PostgreSQL server, or the one of a SQLite file.
// It connects anew for each question.
type Catalog struct {
	ctx      func() context.Context
	declared connector.Table
	// home is the default database.
	home   string
	isFile bool
}

// Description is a table of a catalog.
type Description struct {
	Columns    []types.Field
	PrimaryKey []string
	Options    []connector.Option
}

// NewCatalog checks the options of CREATE CATALOG. Ctx gives each question its context.
func NewCatalog(ctx func() context.Context, declared connector.Table) (*Catalog, error) {
	o := connector.ReadOptions(declared)
	o.Lookup("type")
	c := &Catalog{ctx: ctx, declared: declared}
	switch db := readDatabase(o, "base-url", "").(type) {
	case sqliteFile:
		c.isFile, c.home = true, o.Choice("default-database", "main")
	case *postgres:
		if c.home = o.Text("default-database", strings.Trim(db.address.Path, "/")); c.home == "" {
			o.Required("default-database")
		}
	}
	return c, o.Err()
}

func (c *Catalog) ask(name string, use func(context.Context, conn) error) error {
	o := connector.ReadOptions(c.declared)
	db := readDatabase(o, "base-url", name)
	if db == nil { // the environment has changed
		return o.Err()
	}
	ctx, cancel := context.WithTimeout(c.ctx(), catalogTimeout)
	defer cancel()
	connection, err := db.connect(ctx, false)
	if err == nil {
		defer connection.close()
		for err = use(ctx, connection); errors.Is(err, errLocked) && ctx.Err() == nil; err = use(ctx, connection) {
			time.Sleep(20 * time.Millisecond)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", db, err)
	}
	return nil
}

func (c *Catalog) names(database, sql string) (names []string, _ error) {
	err := c.ask(database, func(ctx context.Context, connection conn) error {
		rows, err := queryAll(ctx, connection, sql)
		names = slices.Concat(rows...)
		return err
	})
	return names, err
}

// Databases lists the default database first.
func (c *Catalog) Databases() ([]string, error) {
	if c.isFile {
		return c.names(c.home, `SELECT 'main' FROM (SELECT count(*) FROM sqlite_schema)`)
	}
	return c.names(c.home, `SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate ORDER BY datname <> current_database()`)
}

// Tables lists tables and views. One that the search path does not find has its
// schema before its name.
func (c *Catalog) Tables(database string) ([]string, error) {
	if c.isFile {
		return c.names(database, `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`)
	}
	return c.names(database, `
		SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' WHEN n.nspname ~ '[."]' THEN quote_ident(n.nspname) || '.' ELSE n.nspname || '.' END
		    || CASE WHEN c.relname ~ '[."]' THEN quote_ident(c.relname) ELSE c.relname::text END
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'`)
}

// Describe returns what CREATE TABLE would say of one of Tables.
func (c *Catalog) Describe(database, name string) (d Description, _ error) {
	var columns []column
	err := c.ask(database, func(ctx context.Context, connection conn) (err error) {
		columns, err = connection.describe(ctx, name)
		return err
	})
	for _, col := range columns {
		d.Columns = append(d.Columns, types.Field{Name: col.name, Type: col.natural.WithNullable(!col.natural.NotNull && col.keyPlace == 0)})
	}
	slices.SortStableFunc(columns, func(a, b column) int { return a.keyPlace - b.keyPlace })
	for _, col := range columns {
		if col.keyPlace > 0 {
			d.PrimaryKey = append(d.PrimaryKey, col.name)
		}
	}
	d.Options = []connector.Option{{Key: "connector", Value: "jdbc"}, {Key: "table-name", Value: name}}
	for _, option := range c.declared.Options {
		switch option.Key {
		case "base-url":
			d.Options = append(d.Options, connector.Option{Key: "url", Value: c.urlOf(database)})
		case "username", "password":
			d.Options = append(d.Options, option)
		}
	}
	return d, err
}

func (c *Catalog) urlOf(database string) string {
	base := connector.ReadOptions(c.declared).Secret("base-url")
	address, err := url.Parse(strings.TrimPrefix(base, "jdbc:"))
	if c.isFile || err != nil {
		return base
	}
	address.Path = "/" + database
	return "jdbc:" + address.String()
}
