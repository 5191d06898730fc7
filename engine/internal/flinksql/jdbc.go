package flinksql

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine/internal/connector/jdbc"
	"github.com/runnel/runnel/engine/internal/types"
)

// Flink's connector hands names to PostgreSQL without quotes, where runnel's quotes
// them. A name that needs them would fail there, or mean something else: user is the login.

const reservedInPostgres = ` all analyse analyze and any array as asc asymmetric authorization binary both case cast check
	collate collation column concurrently constraint create cross current_catalog current_date current_role current_schema
	current_time current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign
	freeze from full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit
	localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references
	returning right select session_user similar some symmetric system_user table tablesample then to trailing true union
	unique user using variadic verbose when where window with`

var unquotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\d_]*$`) })

func needsQuotes(name string) bool {
	return !unquotedName().MatchString(name) || slices.Contains(strings.Fields(reservedInPostgres), strings.ToLower(name))
}

func (g *generator) adaptDatabase(d *definition) {
	if strings.HasPrefix(g.withSecrets(d.span, "url", d.options["url"]), "jdbc:sqlite:") {
		g.refuse(d.span, "Flink cannot use the SQLite database of "+d.name, "copy its rows to a file with %save, or to PostgreSQL")
	}
	if name := d.options["table-name"]; name != strings.ToLower(name) || slices.ContainsFunc(strings.Split(name, "."), needsQuotes) {
		d.options["table-name"] = jdbc.QuotePostgresTable(name)
	}
	for _, column := range d.columns {
		if needsQuotes(column.Name) {
			g.refuse(d.span, "Flink cannot name the column "+quoted(column.Name)+" of "+d.name+" to PostgreSQL, as it writes no quotes",
				"leave the column out, or use a view that renames it")
		}
	}
}

// keepFilters has Flink test the rows of a database itself if they hold text. It would
// pass on LIKE and comparisons whose escapes, padding and order are not the database's.
func keepFilters(d *definition) {
	if d.options["connector"] == "jdbc" && slices.ContainsFunc(d.columns, func(c types.Field) bool { return c.Type.IsText() }) {
		d.options["filter.handling.policy"] = "never"
	}
}
