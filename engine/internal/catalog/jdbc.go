package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/jdbc"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// JDBC is the type of a catalog that is a database.
const JDBC = "jdbc"

// NewJDBC returns the catalog that root's options describe, once it has answered.
// Those just set give their places to errors.
func NewJDBC(ctx func() context.Context, root Root, site diag.Span, set []syntax.Option) (External, error) {
	declared := connector.Table{Name: root.Name, Span: site}
	for _, key := range slices.Sorted(maps.Keys(root.Options)) {
		option := connector.Option{Key: key, Value: root.Options[key], KeySpan: site, ValueSpan: site}
		if at := slices.IndexFunc(set, func(o syntax.Option) bool { return o.Key == key }); at >= 0 {
			option.KeySpan, option.ValueSpan = set[at].KeySpan, set[at].ValueSpan
		}
		declared.Options = append(declared.Options, option)
	}
	c, err := jdbc.NewCatalog(ctx, declared)
	if err == nil {
		_, err = c.Databases()
	}
	return jdbcCatalog{c}, diag.At(site, diag.IO, err)
}

type jdbcCatalog struct{ *jdbc.Catalog }

func (c jdbcCatalog) Table(database, name string, use diag.Span) (*Table, error) {
	described, err := c.Describe(database, name)
	t := &Table{Name: name, Span: use, PrimaryKey: described.PrimaryKey, KeyName: "PK_" + strings.Join(described.PrimaryKey, "_")}
	for _, column := range described.Columns {
		t.Columns = append(t.Columns, Column{Name: column.Name, Span: use, Type: column.Type})
	}
	for _, option := range described.Options {
		t.Options = append(t.Options, syntax.Option{Key: option.Key, Value: option.Value, KeySpan: use, ValueSpan: use})
	}
	return t, err
}
