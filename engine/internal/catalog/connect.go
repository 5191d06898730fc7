package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/blackhole"
	"github.com/runnel/runnel/engine/internal/connector/datagen"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/connector/jdbc"
	"github.com/runnel/runnel/engine/internal/connector/kafka"
	"github.com/runnel/runnel/engine/internal/connector/printer"
	"github.com/runnel/runnel/engine/internal/connector/replay"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Connectors returns the connectors that a table can name.
func Connectors() []connector.Factory {
	return []connector.Factory{blackhole.Factory(), datagen.Factory(), filesystem.Factory(), jdbc.Factory(), kafka.Factory(), printer.Factory(), replay.Factory(), kafka.UpsertFactory()}
}

// Source returns the table's source, and the columns that it gives: the physical
// ones, then the metadata in the connector's own types. Use is where a query reads it.
func (t *Table) Source(use diag.Span, zone *time.Location) (connector.Source, []types.Field, error) {
	factory, described, err := t.describe(zone)
	if err != nil {
		return nil, nil, err
	}
	if factory.NewSource == nil {
		return nil, nil, diag.Errorf(use, diag.Invalid, "%s cannot be read: the %s connector only takes rows", t.Name, factory.Name)
	}
	columns := slices.Clone(described.Columns)
	for _, c := range t.Columns {
		if c.Metadata == nil {
			continue
		}
		offered, err := findMetadata(factory, c)
		if err != nil {
			return nil, nil, err
		}
		described.Metadata = append(described.Metadata, offered)
		columns = append(columns, types.Field{Name: c.Name, Type: offered.Type.WithNullable(!c.Type.NotNull)})
	}
	source, err := factory.NewSource(described)
	if err == nil && source.Traits().Upserts { // a deletion holds only the key
		for i := range columns {
			columns[i].Type.NotNull = slices.Contains(described.PrimaryKey, i)
		}
	}
	return source, columns, err
}

func findMetadata(factory connector.Factory, c Column) (types.Field, error) {
	keys := types.NamesOf(factory.Metadata)
	if at := slices.Index(keys, c.MetadataKey()); at >= 0 {
		return factory.Metadata[at], nil
	}
	err := diag.Errorf(c.Metadata.Span(), diag.UnknownName, "the %s connector has no metadata '%s'", factory.Name, c.MetadataKey())
	if len(keys) == 0 {
		return types.Field{}, err.Hintf("it has none at all; remove the column %s", c.Name)
	}
	return types.Field{}, err.Hintf("write METADATA FROM and one of '%s'", strings.Join(keys, "', '")).Suggest(c.MetadataKey(), keys)
}

// Sink returns the table's sink. Use is where a statement writes it.
func (t *Table) Sink(use diag.Span, zone *time.Location) (connector.Sink, error) {
	factory, described, err := t.describe(zone)
	persisted := slices.IndexFunc(t.Columns, func(c Column) bool { return c.isPersisted() && !slices.Contains(factory.Writable, c.MetadataKey()) })
	switch {
	case err != nil:
		return nil, err
	case factory.NewSink == nil:
		return nil, diag.Errorf(use, diag.Invalid, "%s cannot be written: the %s connector only gives rows", t.Name, factory.Name)
	case persisted >= 0:
		return nil, diag.Errorf(use, diag.Invalid, "the %s connector cannot write the metadata column %s", factory.Name, t.Columns[persisted].Name).
			Hintf("declare it as METADATA ... VIRTUAL")
	case t.Distribution != nil:
		return nil, diag.Errorf(use, diag.Invalid, "the %s connector cannot write buckets", factory.Name).Hintf("remove DISTRIBUTED from %s", t.Name)
	default:
		described.Metadata = t.WrittenMetadata()
		return factory.NewSink(described)
	}
}

// Check returns the mistake in the table's options if it can be neither read
// nor written.
func (t *Table) Check(zone *time.Location) error {
	factory, _, err := t.describe(zone)
	if err != nil {
		return err
	}
	if factory.NewSink != nil {
		if _, err = t.Sink(t.Span, zone); err == nil {
			return nil
		}
	}
	if factory.NewSource != nil {
		_, _, err = t.Source(t.Span, zone)
	}
	return err
}

func (t *Table) describe(zone *time.Location) (connector.Factory, connector.Table, error) {
	described := connector.Table{Name: t.Name, Span: t.Span, Columns: t.Physical(), PartitionKeys: t.PartitionKeys, Zone: zone}
	described.HasEventTime, described.Guess = t.Watermark != nil, t.Guess
	for _, name := range t.PrimaryKey {
		described.PrimaryKey = append(described.PrimaryKey, slices.Index(types.NamesOf(described.Columns), name))
	}
	for _, o := range t.Options {
		if o.Key == IdleTimeoutOption {
			continue
		}
		described.Options = append(described.Options, connector.Option{Key: o.Key, Value: o.Value, KeySpan: o.KeySpan, ValueSpan: o.ValueSpan})
	}
	if t.Go != nil {
		described.Columns = t.Go.Columns
		return t.Go.factory(), described, connector.ReadOptions(described).Err()
	}
	option, given := connector.ReadOptions(described).Lookup("connector")
	var names []string
	for _, factory := range Connectors() {
		if given && factory.Name == option.Value {
			return factory, described, nil
		}
		names = append(names, factory.Name)
	}
	err := diag.Errorf(option.ValueSpan, diag.UnknownName, "no connector '%s'", option.Value)
	if !given {
		return connector.Factory{}, described, diag.Errorf(t.Span, diag.Invalid, "table %s lacks the option 'connector'", t.Name).
			Hintf("a table only says where rows are kept: add WITH ('connector' = ...) and one of %s. To name a query or VALUES, use CREATE VIEW", strings.Join(names, ", "))
	}
	return connector.Factory{}, described, err.Hintf("the connectors are %s", strings.Join(names, ", ")).Suggest(option.Value, names)
}

func (g *GoTable) factory() connector.Factory {
	factory := connector.Factory{Name: "Go"}
	if g.Source != nil {
		factory.NewSource = func(connector.Table) (connector.Source, error) { return g.Source, nil }
	}
	if g.Sink != nil {
		factory.NewSink = func(connector.Table) (connector.Sink, error) { return g.Sink, nil }
	}
	return factory
}

// IdleTimeoutOption is an option of any table, which the scan reads and not the connector.
const IdleTimeoutOption = "scan.watermark.idle-timeout"

// Infer gives a table the columns that its connector guesses, if it has no
// physical ones and the connector can.
func (t *Table) Infer(ctx context.Context, zone *time.Location) error {
	factory, described, err := t.describe(zone)
	if err != nil || factory.Infer == nil || len(described.Columns) > 0 {
		return nil // any mistake is reported with the table's other ones
	}
	fields, guess, err := factory.Infer(ctx, described)
	if err != nil {
		return diag.At(t.Span, diag.IO, err)
	}
	var columns []Column
	for _, f := range fields {
		if at := t.Index(f.Name); at >= 0 {
			return diag.Errorf(t.Columns[at].Span, diag.Invalid, "the data has a column %q too", f.Name).Hintf("give this one another name")
		}
		columns = append(columns, Column{Name: f.Name, Span: t.Span, Type: f.Type})
	}
	t.Columns, t.Guess = append(columns, t.Columns...), guess
	return nil
}

// WrittenMetadata returns the keys, and the connector's own types, of the metadata
// that a sink takes after the physical columns.
func (t *Table) WrittenMetadata() (fields []types.Field) {
	factory, _, _ := t.describe(nil) // Sink reports any mistake
	for _, c := range t.Columns {
		if c.isPersisted() {
			offered, _ := findMetadata(factory, c)
			fields = append(fields, offered)
		}
	}
	return fields
}
