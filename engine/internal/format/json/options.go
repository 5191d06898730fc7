package json

import (
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Options describes the options of a declared table.
func Options() []connector.OptionDoc {
	return []connector.OptionDoc{
		{Key: "json.fail-on-missing-field", Default: "false", Doc: "Fails on a record that lacks a column's key."},
		{Key: "json.ignore-parse-errors", Default: "false", Doc: "Reads bad values as NULL and skips malformed records."},
		{Key: "json.timestamp-format.standard", Default: "SQL", Doc: "SQL puts a space between date and time, ISO-8601 a T."},
		{Key: "json.map-null-key.mode", Default: "FAIL", Doc: "What writing a MAP with a NULL key does: FAIL, DROP or LITERAL."},
		{Key: "json.map-null-key.literal", Default: "null", Doc: "The key that the mode LITERAL writes."},
		{Key: "json.encode.decimal-as-plain-number", Default: "false", Doc: "Writes the DECIMAL 100.00 as it is, not as 1E+2."},
		{Key: "json.encode.ignore-null-fields", Default: "false", Doc: "Leaves out the keys of NULL values."},
	}
}

// Declared returns the format of a table made by CREATE TABLE. Mistakes in its
// options are left in o.
func Declared(t connector.Table, o *connector.Options) (*Format, error) {
	f, err := declared("json", t, o)
	if err != nil {
		return nil, err
	}
	if f.failOnMissing = o.Bool("json.fail-on-missing-field"); f.lenient && f.failOnMissing {
		o.Reject("json.fail-on-missing-field", "'false' when 'json.ignore-parse-errors' is 'true'")
	}
	return f, nil
}

// declared reads the options that all formats of JSON have.
func declared(name string, t connector.Table, o *connector.Options) (*Format, error) {
	rules := field.FlinkJSON
	if o.Choice(name+".timestamp-format.standard", "SQL", "ISO-8601") != "SQL" {
		rules = field.FlinkJSONISO
	}
	f := &Format{
		name:           name,
		columns:        field.Declared(t.Columns, rules),
		lenient:        o.Bool(name + ".ignore-parse-errors"),
		writer:         field.Writer{Rules: rules, PlainDecimals: o.Bool(name + ".encode.decimal-as-plain-number")},
		omitNulls:      o.Bool(name + ".encode.ignore-null-fields"),
		nullKeyMode:    o.Choice(name+".map-null-key.mode", "FAIL", "DROP", "LITERAL"),
		nullKeyLiteral: o.Text(name+".map-null-key.literal", "null"),
	}
	if f.nullKeyMode != "LITERAL" {
		o.NeedlessWithout("'"+name+".map-null-key.mode' = 'LITERAL'", name+".map-null-key.literal")
	}
	for _, c := range t.Columns {
		if !canHold(c.Type) {
			return nil, diag.Errorf(t.Span, diag.Type, "the %s format cannot hold column %q of type %s", name, c.Name, c.Type).
				Hintf("a MAP or MULTISET needs STRING keys, a VARIANT needs CAST to STRING, and a Go value needs an SQL type")
		}
	}
	return f, nil
}

func canHold(t types.Type) bool {
	if t.Kind == types.KindRecord || t.Kind == types.KindVariant || len(t.Fields) == 2 && t.Kind != types.KindRow && !t.Fields[0].Type.IsText() {
		return false
	}
	for _, part := range t.Fields {
		if !canHold(part.Type) {
			return false
		}
	}
	return true
}
