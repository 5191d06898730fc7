// Package message puts formats to use on messages, each of which comes by
// itself rather than within a file.
package message

import (
	"context"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/csv"
	"github.com/runnel/runnel/engine/internal/format/json"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Format is how one table's messages hold rows. It is safe for concurrent use.
type Format interface {
	// NewDecoder returns a decoder of the columns at the given indexes.
	NewDecoder(ctx context.Context, columns []int) Decoder
	// NewEncoder returns an encoder. Subject names the messages to a registry.
	NewEncoder(ctx context.Context, subject string) (Encoder, error)
	// Updating reports whether the messages tell of changes.
	Updating() bool
}

// Run is some messages. A message may be nil.
type Run struct {
	Data [][]byte
	// Name tells where a message is from.
	Name func(i int) string
}

// Rows is what a decoder makes of a run.
type Rows struct {
	*batch.Batch
	// Origins holds the index of each row's message, ascending.
	Origins []int32
	// Done is the number of messages before the first fault.
	Done int
}

// Decoder fills rows, which is empty and has the decoder's columns.
type Decoder func(run Run, rows *Rows, ledger *account.Ledger) error

// Encoder appends the message for one row to buf. It returns nil for no message.
type Encoder func(buf []byte, b *batch.Batch, row int32) ([]byte, error)

// Names lists the formats.
func Names() []string {
	return []string{"json", "csv", "raw", json.Debezium, json.Canal, plainAvro, ConfluentAvro, debeziumAvro}
}

// OfChanges reports whether a format, or one of its options, is for messages that tell of changes.
func OfChanges(nameOrKey string) bool {
	name, _, _ := strings.Cut(nameOrKey, ".")
	return name == json.Debezium || name == json.Canal || name == debeziumAvro
}

// headerKey is the option of CSV that only files have a use for.
const headerKey = "csv.ignore-first-line"

// Options describes the options of all formats.
func Options() []connector.OptionDoc {
	own := []connector.OptionDoc{
		{Key: "raw.endianness", Default: "big-endian", Doc: "The order of a number's bytes: big-endian or little-endian."},
		{Key: "raw.charset", Default: "UTF-8", Doc: "Only UTF-8."},
		{Key: "avro.encoding", Default: "binary", Doc: "Only binary."},
		{Key: "avro.timestamp_mapping.legacy", Default: "true", Doc: "Marks a TIMESTAMP as timestamp-millis, not local-timestamp-millis."},
	}
	ofCSV := slices.DeleteFunc(csv.Options(), func(o connector.OptionDoc) bool { return o.Key == headerKey })
	return slices.Concat(ofCSV, json.Options(), json.ChangelogOptions(), own, registryOptions(ConfluentAvro), registryOptions(debeziumAvro))
}

// Declared returns the format that an option names, for the columns of t. It
// leaves mistakes in o, and may then return nil.
func Declared(name connector.Option, t connector.Table, o *connector.Options) (f Format) {
	var err error
	switch name.Value {
	case "json":
		lines := &textual{t: t, standsAlone: isOneObject}
		lines.text, err = json.Declared(t, o)
		f = lines
	case "csv":
		o.Unsupported(headerKey)
		lines := &textual{t: t, standsAlone: func([]byte) bool { return true }}
		lines.text, err = csv.Declared(t, o)
		f = lines
	case json.Debezium, json.Canal:
		lines := &textual{t: t, updating: true}
		lines.text, err = json.DeclaredChangelog(name.Value, t, o)
		f = lines
	case "raw":
		f, err = declaredRaw(t, o)
	case plainAvro, ConfluentAvro, debeziumAvro:
		f, err = declaredAvro(name.Value, t, o)
	default:
		err = diag.Errorf(name.ValueSpan, diag.Unsupported, "the format '%s' is not supported", name.Value).
			Hintf("the formats are %s", strings.Join(Names(), ", ")).Suggest(name.Value, Names())
	}
	if o.Fail(err); err != nil {
		return nil
	}
	return f
}

// Pick returns the fields at some indexes.
func Pick(fields []types.Field, indexes []int) []types.Field {
	picked := make([]types.Field, len(indexes))
	for k, c := range indexes {
		picked[k] = fields[c]
	}
	return picked
}

// Reset empties rows.
func (r *Rows) Reset() {
	r.Batch.Reset(0)
	r.Origins, r.Done = r.Origins[:0], 0
}

// passOver accounts for a message that is nil, and reports whether it is.
func passOver(run Run, i int, ledger *account.Ledger) bool {
	if run.Data[i] == nil {
		ledger.Drop(tombstone, 1, func(int) string { return run.Name(i) })
	}
	return run.Data[i] == nil
}

// tombstone is the reason why a message that is nil makes no row.
const tombstone account.Reason = "without a value"
