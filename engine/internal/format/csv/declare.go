package csv

import "maps"

// Declarations returns the options under which a declared table may read what a
// guessed one does, plainest first. Only reading both can tell whether it does.
func (f *Format) Declarations() []map[string]string {
	options := map[string]string{"csv.null-literal": f.nullLiteral}
	if f.header {
		options["csv.ignore-first-line"] = "true"
	}
	if f.delimiter == '\t' {
		options["csv.field-delimiter"] = `\t`
	} else if f.delimiter != ',' {
		options["csv.field-delimiter"] = string(f.delimiter)
	}
	if f.quote == 0 {
		options["csv.disable-quote-character"] = "true"
	} else if f.quote != '"' {
		options["csv.quote-character"] = string(f.quote)
	}
	if f.escape != 0 {
		options["csv.escape-character"] = string(f.escape)
	}
	// Without a text for NULL, "" stays an empty string.
	keepsEmpty := maps.Clone(options)
	delete(keepsEmpty, "csv.null-literal")
	return []map[string]string{options, keepsEmpty}
}
