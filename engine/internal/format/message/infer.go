package message

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/format/json"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Guess is the columns and the format that suit a sample.
type Guess struct {
	Columns []types.Field
	Format  Format
	// Notes tell of guesses that could surprise.
	Notes []string
}

// Infer guesses from some messages, at least one and none of them nil.
// The name of the format may be empty. Mistakes in its options are left in o.
func Infer(ctx context.Context, name connector.Option, sample Run, t connector.Table, o *connector.Options) (g Guess, err error) {
	if name.Value == "" {
		name.Value = nameFor(sample, o)
	}
	switch name.Value {
	case "json":
		return inferJSON(sample, t, o)
	case ConfluentAvro, debeziumAvro:
		g.Columns, err = registeredColumns(ctx, name.Value, sample, o)
	case "raw":
		g.Columns = []types.Field{{Name: "value", Type: types.String}}
		if slices.ContainsFunc(sample.Data, func(message []byte) bool { return !utf8.Valid(message) || isFramed(message) }) {
			g.Columns[0].Type = types.Bytes
		}
		if isFramed(sample.Data[0]) {
			g.Notes = []string{"the messages may be Avro; '" + ConfluentAvro + ".url' names their schema registry"}
		}
	default:
		err = diag.Errorf(name.ValueSpan, diag.Invalid, "the columns of the format '%s' cannot be guessed", name.Value).
			Hintf("declare them with CREATE TABLE")
	}
	if t.Columns = g.Columns; err == nil {
		g.Format = Declared(name, t, o)
	}
	return g, err
}

func nameFor(sample Run, o *connector.Options) string {
	if _, hasRegistry := o.Lookup(ConfluentAvro + ".url"); hasRegistry {
		return ConfluentAvro
	}
	objects := 0
	for _, message := range sample.Data {
		if bytes.HasPrefix(bytes.TrimSpace(message), []byte("{")) {
			objects++
		}
	}
	if 2*objects > len(sample.Data) {
		return "json"
	}
	return "raw"
}

func inferJSON(sample Run, t connector.Table, o *connector.Options) (Guess, error) {
	t.Options = []connector.Option{{Key: "records"}, {Key: "ignore_errors", Value: strconv.FormatBool(o.Bool("json.ignore-parse-errors"))}}
	reading := connector.ReadOptions(t)
	blocks := format.Sample{Head: &format.Block{File: t.Name}, Rows: len(sample.Data), Site: t.Span}
	blocks.Each = func(_ format.Framing, visit func(*format.Block) bool) error {
		for i, message := range sample.Data {
			if !visit(&format.Block{File: sample.Name(i), Data: slices.Grow(slices.Clone(message), format.Slack), First: true, Last: true}) {
				break
			}
		}
		return nil
	}
	guessed, notes, err := json.Infer(blocks, reading, field.ReadPreferences(reading, t.Zone))
	if err != nil {
		return Guess{}, err
	}
	t.Columns = field.Fields(guessed.Columns())
	return Guess{Columns: t.Columns, Format: guessedJSON{&textual{t: t, text: guessed, standsAlone: isOneObject}}, Notes: notes}, nil
}

// guessedJSON replaces the advice that is meant for files.
type guessedJSON struct{ *textual }

func (g guessedJSON) NewDecoder(ctx context.Context, columns []int) Decoder {
	decode := g.textual.NewDecoder(ctx, columns)
	return func(run Run, rows *Rows, ledger *account.Ledger) error {
		err := decode(run, rows, ledger)
		if fault, ok := errors.AsType[*diag.Error](err); ok {
			return fault.Hintf("the columns were guessed from a sample; declare them, or set 'json.ignore-parse-errors'")
		}
		return err
	}
}

// registeredColumns goes by the newest schema in the sample.
func registeredColumns(ctx context.Context, name string, sample Run, o *connector.Options) ([]types.Field, error) {
	r, newest := readRegistry(name, o), uint32(0)
	if r.address == nil {
		return nil, o.Err()
	}
	for i, message := range sample.Data {
		if !isFramed(message) {
			return nil, diag.Errorf(r.site, diag.Data, "%s does not start with the id of a schema", sample.Name(i))
		}
		newest = max(newest, binary.BigEndian.Uint32(message[1:]))
	}
	schema, err := r.schema(ctx, newest)
	if err != nil {
		return nil, err
	}
	columns, err := schema.Columns()
	if name == debeziumAvro && err == nil {
		if at := slices.Index(types.NamesOf(columns), "after"); at >= 0 {
			return columns[at].Type.Fields, nil
		}
		err = errors.New(`it has no field "after"`)
	}
	if err != nil {
		return nil, diag.Errorf(r.site, diag.Type, "schema %d gives no columns: %w", newest, err).Hintf("declare those that you need")
	}
	return columns, nil
}
