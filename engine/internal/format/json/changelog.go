package json

import (
	"regexp"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
)

// The formats whose records are messages about changed rows.
const (
	Debezium = "debezium-json"
	Canal    = "canal-json"
)

// Changelog is JSON in the envelope of Debezium or Canal.
type Changelog struct {
	*Format
	// inPayload is set if each of Debezium's messages comes beside its schema.
	inPayload bool
	// only holds, by key, what the values in one of Canal's messages must match.
	only map[string]*regexp.Regexp
}

// ChangelogOptions describes the options of both formats.
func ChangelogOptions() []connector.OptionDoc {
	docs := []connector.OptionDoc{
		{Key: Debezium + ".schema-include", Default: "false", Doc: `Reads messages that are wrapped as {"schema": ..., "payload": ...}.`},
		{Key: Canal + ".database.include", Doc: "Reads only the messages whose database matches this regular expression."},
		{Key: Canal + ".table.include", Doc: "Reads only the messages whose table matches this regular expression."},
	}
	for _, name := range []string{Debezium, Canal} {
		for _, doc := range Options() {
			if doc.Key != "json.fail-on-missing-field" {
				doc.Key = name + strings.TrimPrefix(doc.Key, "json")
				docs = append(docs, doc)
			}
		}
	}
	return docs
}

// DeclaredChangelog is like Declared, for the format Debezium or Canal.
func DeclaredChangelog(name string, t connector.Table, o *connector.Options) (*Changelog, error) {
	rows, err := declared(name, t, o)
	c := &Changelog{Format: rows, only: map[string]*regexp.Regexp{}}
	if name == Debezium {
		c.inPayload = o.Bool(name + ".schema-include")
		return c, err
	}
	for _, key := range []string{"database", "table"} {
		if option, given := o.Lookup(name + "." + key + ".include"); given {
			if c.only[key], _ = regexp.Compile("^(?:" + option.Value + ")$"); c.only[key] == nil {
				o.Reject(option.Key, "a regular expression")
			}
		}
	}
	return c, err
}

// CanWrite reports whether what Append writes is what the options say.
func (c *Changelog) CanWrite() bool { return !c.inPayload }

// Append adds a message for each change of b to buf. As in Flink, an update
// becomes a deletion and an insertion.
func (c *Changelog) Append(buf []byte, b *batch.Batch) ([]byte, error) {
	e := encoder{Format: c.Format, buf: buf}
	for _, row := range b.Rows() {
		before, after := c.envelope(b.Kind(row).Retracts())
		e.buf = append(e.buf, before...)
		e.object(c.columns, b.Columns, int(row))
		e.buf = append(append(e.buf, after...), '\n')
	}
	return e.buf, e.err
}

// envelope returns the text around a row.
func (c *Changelog) envelope(deleted bool) (before, after string) {
	switch {
	case c.name == Canal && deleted:
		return `{"data":[`, `],"type":"DELETE"}`
	case c.name == Canal:
		return `{"data":[`, `],"type":"INSERT"}`
	case c.omitNulls && deleted:
		return `{"before":`, `,"op":"d"}`
	case c.omitNulls:
		return `{"after":`, `,"op":"c"}`
	case deleted:
		return `{"before":`, `,"after":null,"op":"d"}`
	default:
		return `{"before":null,"after":`, `,"op":"c"}`
	}
}
