package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/syntax"
)

// DDL returns the statement that creates a table, laid out as Flink's SHOW
// CREATE does.
func (t *Table) DDL(e *Entry) string {
	var entries []string
	for _, c := range t.Columns {
		entries = append(entries, c.declaration())
	}
	entries = t.appendWatermark(entries)
	if t.PrimaryKey != nil {
		entries = append(entries, "CONSTRAINT "+syntax.QuoteName(t.KeyName)+" PRIMARY KEY "+nameList(t.PrimaryKey)+" NOT ENFORCED")
	}
	text := e.head() + " " + block(entries) + commentLine(t.Comment)
	if t.Distribution != nil {
		text += distributionLine(t.Distribution)
	}
	if t.PartitionKeys != nil {
		text += "PARTITIONED BY " + nameList(t.PartitionKeys) + "\n"
	}
	return text + withClause(t.OptionValues())
}

// RecordedSchema returns what CREATE TABLE has in parentheses for a replay of t,
// in which metadata are physical columns.
func (t *Table) RecordedSchema() string {
	var entries []string
	for _, c := range t.Columns {
		c.Metadata = nil
		entries = append(entries, c.declaration())
	}
	entries = t.appendWatermark(entries)
	if t.PrimaryKey != nil {
		entries = append(entries, "PRIMARY KEY "+nameList(t.PrimaryKey)+" NOT ENFORCED")
	}
	return strings.Join(entries, ", ")
}

// DDL returns the statement that creates a view, with its query as it was written.
func (v *View) DDL(e *Entry) string {
	columns := slices.Clone(v.Selected)
	for i, column := range v.Columns {
		columns[i] = column.Name
	}
	return e.head() + " " + block(quoted(columns)) + commentLine(v.Comment) + "AS " + v.Query.Span().Text() + "\n"
}

// DDL returns the statement that creates a catalog.
func (r Root) DDL() string {
	return "CREATE CATALOG " + syntax.QuoteName(r.Name) + "\n" + commentLine(r.Comment) + withClause(r.Options)
}

func (t *Table) appendWatermark(entries []string) []string {
	if t.Watermark != nil {
		entries = append(entries, "WATERMARK FOR "+syntax.Spell(t.Watermark.Column)+" AS "+syntax.Spell(t.Watermark.Expr))
	}
	return entries
}

func (e *Entry) head() string {
	if e.Temporary {
		return "CREATE TEMPORARY " + string(e.Kind()) + " " + e.fullName()
	}
	return "CREATE " + string(e.Kind()) + " " + e.fullName()
}

func (c Column) declaration() string {
	text := syntax.QuoteName(c.Name)
	if c.Expr == nil {
		text += " " + c.Type.Serializable()
	}
	if !c.IsPhysical() {
		text += " " + c.Extras()
	}
	if c.Comment != "" {
		text += " COMMENT " + syntax.QuoteString(c.Comment)
	}
	return text
}

// Extras says where the values of a column that is not physical come from.
func (c Column) Extras() string {
	if c.Expr != nil {
		return "AS " + syntax.Spell(c.Expr)
	}
	text := "METADATA"
	if c.Metadata.Key != "" {
		text += " FROM " + syntax.QuoteString(c.Metadata.Key)
	}
	if c.Metadata.Virtual {
		text += " VIRTUAL"
	}
	return text
}

func distributionLine(d *syntax.Distribution) string {
	text := "DISTRIBUTED"
	if d.Columns != nil {
		names := make([]string, len(d.Columns))
		for i, column := range d.Columns {
			names[i] = column.Name
		}
		text += " BY " + d.Kind + nameList(names)
	}
	if d.Buckets > 0 {
		text += fmt.Sprintf(" INTO %d BUCKETS", d.Buckets)
	}
	return text + "\n"
}

func commentLine(comment string) string {
	if comment == "" {
		return ""
	}
	return "COMMENT " + syntax.QuoteString(comment) + "\n"
}

func withClause(options map[string]string) string {
	if len(options) == 0 {
		return ""
	}
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		entries = append(entries, syntax.QuoteString(key)+" = "+syntax.QuoteString(connector.Shown(key, options[key])))
	}
	return "WITH " + block(entries)
}

func block(entries []string) string { return "(\n  " + strings.Join(entries, ",\n  ") + "\n)\n" }

func nameList(names []string) string { return "(" + strings.Join(quoted(names), ", ") + ")" }

func quoted(names []string) []string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = syntax.QuoteName(name)
	}
	return list
}
