package catalog

import (
	"strings"

	"github.com/runnel/runnel/engine/internal/syntax"
)

// RecordedSchema returns what CREATE TABLE has in parentheses for a replay of t,
// in which metadata are physical columns.
func (t *Table) RecordedSchema() string {
	var entries []string
	for _, c := range t.Columns {
		c.Metadata = nil
		entries = append(entries, c.declaration())
	}
	if t.Watermark != nil {
		entries = append(entries, "WATERMARK FOR "+syntax.Spell(t.Watermark.Column)+" AS "+syntax.Spell(t.Watermark.Expr))
	}
	if t.PrimaryKey != nil {
		entries = append(entries, "PRIMARY KEY "+nameList(t.PrimaryKey)+" NOT ENFORCED")
	}
	return strings.Join(entries, ", ")
}
