package message

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/avro"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// The formats of Avro. In Confluent's, a zero and the id of a schema precede the record.
const (
	plainAvro     = "avro"
	ConfluentAvro = "avro-confluent"
	debeziumAvro  = "debezium-avro-confluent"

	framingBytes = 5
)

type avroFormat struct {
	t        connector.Table
	updating bool
	// schema is the one that is written, and without a registry, read.
	schema   *avro.Schema
	registry *registry
	subject  string
}

func declaredAvro(name string, t connector.Table, o *connector.Options) (_ Format, err error) {
	f, legacy := &avroFormat{t: t, updating: name == debeziumAvro}, true
	if name == plainAvro {
		o.Choice("avro.encoding", "binary")
		legacy = o.Choice("avro.timestamp_mapping.legacy", "true", "false") == "true"
	} else {
		f.registry, f.subject = readRegistry(name, o), o.Text(name+".subject", "")
		if given, ok := o.Lookup(name + ".schema"); ok {
			f.schema, err = avro.Parse(given.Value)
			return f, diag.At(given.ValueSpan, diag.Invalid, err)
		}
	}
	if f.schema, err = avro.SchemaOf(f.stored(t.Columns), legacy); err != nil {
		return nil, diag.Errorf(t.Span, diag.Type, "the %s format cannot hold the columns of %s: %w", name, t.Name, err)
	}
	return f, nil
}

// stored returns the fields of a message about rows with the given columns.
func (f *avroFormat) stored(columns []types.Field) []types.Field {
	if !f.updating {
		return columns
	}
	row := types.Row(columns...)
	return []types.Field{{Name: "before", Type: row}, {Name: "after", Type: row}, {Name: "op", Type: types.String}}
}

func (f *avroFormat) Updating() bool { return f.updating }

func (f *avroFormat) NewDecoder(ctx context.Context, columns []int) Decoder {
	d := &avroDecoder{avroFormat: f, ctx: ctx, fields: f.stored(Pick(f.t.Columns, columns)), readers: map[uint32]*avro.Reader{}}
	if !f.updating {
		return d.decode
	}
	envelopes := &Rows{Batch: batch.New(types.TypesOf(d.fields))}
	return func(run Run, rows *Rows, ledger *account.Ledger) error {
		envelopes.Reset()
		err := d.decode(run, envelopes, ledger)
		return cmp.Or(unwrap(run, envelopes, rows), err)
	}
}

type avroDecoder struct {
	*avroFormat
	ctx     context.Context
	fields  []types.Field
	readers map[uint32]*avro.Reader // by the id of the schema
}

func (d *avroDecoder) decode(run Run, rows *Rows, ledger *account.Ledger) error {
	rows.Batch.Reset(len(run.Data))
	defer func() { rows.Truncate(len(rows.Origins)) }()
	for i, message := range run.Data {
		if rows.Done = i; passOver(run, i, ledger) {
			continue
		}
		reader, record, err := d.readerOf(message)
		if err == nil {
			err = reader.Read(record, rows.Columns, len(rows.Origins))
		}
		if _, isExplained := errors.AsType[*diag.Error](err); isExplained {
			return err
		} else if err != nil {
			return diag.Errorf(d.t.Span, diag.Data, "%s cannot be read as Avro: %w", run.Name(i), err).
				Hintf("check the columns, and that the format is '%s' exactly if there is a schema registry", ConfluentAvro)
		}
		rows.Origins = append(rows.Origins, int32(i))
	}
	rows.Done = len(run.Data)
	return nil
}

func (d *avroDecoder) readerOf(message []byte) (_ *avro.Reader, record []byte, err error) {
	id, schema := uint32(0), d.schema
	if d.registry != nil {
		if !isFramed(message) {
			return nil, nil, errors.New("it does not start with the id of a schema")
		}
		id, message = binary.BigEndian.Uint32(message[1:]), message[framingBytes:]
	}
	if reader := d.readers[id]; reader != nil {
		return reader, message, nil
	}
	if d.registry != nil {
		if schema, err = d.registry.schema(d.ctx, id); err != nil {
			return nil, nil, err
		}
	}
	reader, err := schema.NewReader(d.fields)
	if err == nil {
		d.readers[id] = reader
	}
	return reader, message, err
}

func isFramed(message []byte) bool { return len(message) >= framingBytes && message[0] == 0 }

// unwrap turns Debezium's envelopes into changes.
func unwrap(run Run, envelopes, rows *Rows) error {
	const before, after = 0, 1
	changes := map[string][]batch.Kind{"c": {batch.Insert}, "r": {batch.Insert}, "u": {batch.UpdateBefore, batch.UpdateAfter}, "d": {batch.Delete}}
	for k, origin := range envelopes.Origins {
		rows.Done = int(origin)
		op := envelopes.Columns[2]
		if op.IsNull(k) || changes[op.Strings[k]] == nil {
			return diag.Errorf(diag.Span{}, diag.Data, `the "op" of %s is not "c", "r", "u" or "d"`, run.Name(int(origin)))
		}
		for _, kind := range changes[op.Strings[k]] {
			row := envelopes.Columns[after]
			if kind.Retracts() {
				row = envelopes.Columns[before]
			}
			if row.IsNull(k) {
				return diag.Errorf(diag.Span{}, diag.Data, "the change in %s lacks its old or new row", run.Name(int(origin))).
					Hintf("in PostgreSQL, give the table REPLICA IDENTITY FULL")
			}
			for c, v := range rows.Columns {
				v.Append(row.Children[c], []int32{int32(k)})
			}
			rows.Size, rows.Kinds, rows.Origins = rows.Size+1, append(rows.Kinds, kind), append(rows.Origins, origin)
		}
	}
	rows.Done = envelopes.Done
	return nil
}

func (f *avroFormat) NewEncoder(ctx context.Context, subject string) (Encoder, error) {
	fields := f.stored(f.t.Columns)
	write, err := f.schema.NewWriter(fields)
	if err != nil {
		return nil, diag.Errorf(f.t.Span, diag.Type, "%s does not fit its Avro schema: %w", f.t.Name, err)
	}
	var framing []byte
	if f.registry != nil {
		id, err := f.registry.register(ctx, cmp.Or(f.subject, subject), f.schema)
		if err != nil {
			return nil, err
		}
		framing = binary.BigEndian.AppendUint32([]byte{0}, id)
	}
	envelope := batch.New(types.TypesOf(fields))
	return func(buf []byte, b *batch.Batch, row int32) ([]byte, error) {
		if f.updating {
			wrap(envelope, b, row)
			b, row = envelope, 0
		}
		buf, err := write(append(buf, framing...), b.Columns, int(row))
		return buf, diag.At(f.t.Span, diag.Data, err)
	}, nil
}

// wrap puts a change into Debezium's envelope. As in Flink, an update becomes a
// deletion and an insertion.
func wrap(envelope, b *batch.Batch, row int32) {
	envelope.Reset(1)
	side, op := 1, "c"
	if b.Kind(row).Retracts() {
		side, op = 0, "d"
	}
	for c, v := range envelope.Columns[side].Children {
		v.Set(0, b.Columns[c], int(row))
	}
	envelope.Columns[1-side].SetNull(0)
	envelope.Columns[2].Strings[0] = op
}
