package flinksql

import (
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/syntax"
)

// Text writes scripts as one, which Flink's SQL client runs from top to bottom. It
// repeats no setting or definition that still holds, and has no secrets.
func Text(scripts ...*Script) string {
	var paragraphs []string
	settings, tables := map[string]string{}, map[string]string{}
	for i, s := range scripts {
		wanted := maps.Clone(s.Settings)
		if !s.IsQuery && !s.Endless && i < len(scripts)-1 { // or the client would go on before the rows are written
			wanted["table.dml-sync"] = "true"
		}
		if changes := settingChanges(settings, wanted); changes != "" {
			paragraphs = append(paragraphs, changes)
		}
		settings = wanted
		for _, table := range s.Tables {
			known, isDefined := tables[table.Name]
			if known == table.Shown {
				continue
			}
			definition := table.Shown + ";"
			if table.Shown != table.Definition {
				definition = "-- Fill in the secrets of this table.\n" + definition
			}
			if isDefined {
				definition = "DROP TEMPORARY TABLE " + table.Name + ";\n" + definition
			}
			paragraphs, tables[table.Name] = append(paragraphs, definition), table.Shown
		}
		var notes strings.Builder
		for _, note := range s.Notes {
			notes.WriteString("-- Note: " + strings.Join(strings.Fields(note), " ") + "\n")
		}
		paragraphs = append(paragraphs, notes.String()+s.Statement+";")
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

func settingChanges(old, wanted map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(old)) {
		if _, stays := wanted[key]; !stays {
			lines = append(lines, "RESET "+syntax.QuoteString(key)+";")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if value, isSet := old[key]; !isSet || value != wanted[key] {
			lines = append(lines, "SET "+syntax.QuoteString(key)+" = "+syntax.QuoteString(connector.Shown(key, wanted[key]))+";")
		}
	}
	return strings.Join(lines, "\n")
}
