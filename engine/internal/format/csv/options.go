package csv

import (
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Options describes the options of a declared table.
func Options() []connector.OptionDoc {
	return []connector.OptionDoc{
		{Key: "csv.field-delimiter", Default: ",", Doc: `The character between fields; '\t' is a tab.`},
		{Key: "csv.quote-character", Default: `"`, Doc: "The character that encloses a field."},
		{Key: "csv.disable-quote-character", Default: "false", Doc: "Treats quotes as ordinary text."},
		{Key: "csv.escape-character", Doc: "The character that takes the meaning from the next."},
		{Key: "csv.allow-comments", Default: "false", Doc: "Skips blank lines and those that start with #."},
		{Key: "csv.ignore-first-line", Default: "false", Doc: "Skips the header of each file. A sink writes one."},
		{Key: "csv.ignore-parse-errors", Default: "false", Doc: "Reads bad fields as NULL and skips malformed records."},
		{Key: "csv.null-literal", Doc: "The text that stands for NULL."},
		{Key: "csv.array-element-delimiter", Default: ";", Doc: "The text between the parts of an ARRAY or ROW."},
		{Key: "csv.write-bigdecimal-in-scientific-notation", Default: "true", Doc: "Writes the DECIMAL 100.00 as 1E+2."},
	}
}

// Declared returns the format of a table made by CREATE TABLE. Mistakes in its
// options are left in o.
func Declared(t connector.Table, o *connector.Options) (*Format, error) {
	f := &Format{
		dialect: dialect{
			delimiter: character(o, "csv.field-delimiter", ','),
			quote:     character(o, "csv.quote-character", '"'),
			escape:    character(o, "csv.escape-character", 0),
			comments:  o.Bool("csv.allow-comments"),
		},
		columns:        field.Declared(t.Columns, field.FlinkCSV),
		arraySeparator: o.Text("csv.array-element-delimiter", ";"),
		lenient:        o.Bool("csv.ignore-parse-errors"),
		header:         o.Bool("csv.ignore-first-line"),
		writer:         field.Writer{PlainDecimals: o.Choice("csv.write-bigdecimal-in-scientific-notation", "true", "false") == "false"},
	}
	null, hasNull := o.Lookup("csv.null-literal")
	f.nullLiteral, f.hasNullLiteral = null.Value, hasNull
	if o.Bool("csv.disable-quote-character") {
		if _, given := o.Lookup("csv.quote-character"); given {
			o.Reject("csv.disable-quote-character", "'false' when there is a 'csv.quote-character'")
		}
		f.quote = 0
	}
	if f.arraySeparator == "" {
		o.Reject("csv.array-element-delimiter", "at least one character")
	}
	f.reconcile(o, "csv.field-delimiter", "csv.quote-character")
	return f, checkColumns(t.Columns, t.Span)
}

// reconcile makes sure that no character has two meanings.
func (d *dialect) reconcile(o *connector.Options, delimiterKey, quoteKey string) {
	if d.escape == d.quote {
		d.escape = 0 // a doubled quote is always understood
	}
	if d.delimiter != d.quote && d.delimiter != d.escape {
		return
	}
	if _, given := o.Lookup(delimiterKey); given {
		o.Reject(delimiterKey, "another character than the quote and the escape")
	} else {
		o.Reject(quoteKey, "another character than the delimiter")
	}
}

// character reads an option that is one character, or an escape such as \t.
func character(o *connector.Options, key string, byDefault byte) byte {
	option, given := o.Lookup(key)
	if !given {
		return byDefault
	}
	text := option.Value
	if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
		text = unescaped
	}
	if len(text) != 1 || text[0] == 0 || text[0] >= utf8.RuneSelf || isLineEnd(text[0]) {
		o.Reject(key, "one ASCII character that does not end a line")
		return byDefault
	}
	return text[0]
}

func checkColumns(columns []types.Field, site diag.Span) error {
	for _, c := range columns {
		flat := (c.Type.Kind == types.KindArray || c.Type.Kind == types.KindRow) &&
			!slices.ContainsFunc(c.Type.Fields, func(part types.Field) bool { return !field.IsScalar(part.Type) })
		if !flat && !field.IsScalar(c.Type) {
			return diag.Errorf(site, diag.Type, "the csv format cannot hold column %q of type %s", c.Name, c.Type).
				Hintf("use 'format' = 'json'")
		}
	}
	return nil
}

// Plain returns the output of DataSet.WriteAsCSV: any text may separate fields
// and rows, and a field is quoted only if it must be.
func Plain(zone *time.Location, fieldDelimiter, rowDelimiter string) *PlainOutput {
	return &PlainOutput{zone: zone, fieldDelimiter: fieldDelimiter, rowDelimiter: rowDelimiter}
}
