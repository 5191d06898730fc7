package catalog

import (
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/blackhole"
	"github.com/runnel/runnel/engine/internal/connector/datagen"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/connector/printer"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Table is what CREATE TABLE declared. As in Flink, its options are checked
// only when it is read or written, for they may suit just one of the two.
type Table struct {
	Name       string
	Span       diag.Span
	Columns    []Column
	Watermark  *syntax.Watermark
	PrimaryKey []string
	Options    []syntax.Option
}

// Column is a column that the data holds, or one that Expr computes.
type Column struct {
	Name string
	Type types.Type
	Expr syntax.Expr
}

// Physical returns the columns that the data holds.
func (t *Table) Physical() []types.Field {
	var fields []types.Field
	for _, c := range t.Columns {
		if c.Expr == nil {
			fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	return fields
}

// WithOptions returns t with more options, which override its own.
func (t *Table) WithOptions(options []syntax.Option) *Table {
	changed := *t
	changed.Options = slices.Concat(t.Options, options)
	return &changed
}

// Connector returns the value of the option 'connector'.
func (t *Table) Connector() string {
	for _, option := range slices.Backward(t.Options) {
		if option.Key == "connector" {
			return option.Value
		}
	}
	return ""
}

// Connectors returns the connectors that a table can name.
func Connectors() []connector.Factory {
	return []connector.Factory{blackhole.Factory(), datagen.Factory(), filesystem.Factory(), printer.Factory()}
}

// Source returns the table's source. Use is where a query reads it.
func (t *Table) Source(use diag.Span, zone *time.Location) (connector.Source, error) {
	factory, described, err := t.describe(zone)
	switch {
	case err != nil:
		return nil, err
	case factory.NewSource == nil:
		return nil, diag.Errorf(use, diag.Invalid, "%s cannot be read: the %s connector only takes rows", t.Name, factory.Name)
	default:
		return factory.NewSource(described)
	}
}

// Sink returns the table's sink. Use is where a statement writes it.
func (t *Table) Sink(use diag.Span, zone *time.Location) (connector.Sink, error) {
	factory, described, err := t.describe(zone)
	switch {
	case err != nil:
		return nil, err
	case factory.NewSink == nil:
		return nil, diag.Errorf(use, diag.Invalid, "%s cannot be written: the %s connector only gives rows", t.Name, factory.Name)
	default:
		return factory.NewSink(described)
	}
}

// Check returns the mistake in the table's options if it can be neither read
// nor written.
func (t *Table) Check(zone *time.Location) error {
	factory, described, err := t.describe(zone)
	if err != nil {
		return err
	}
	if factory.NewSink != nil {
		if _, err = factory.NewSink(described); err == nil {
			return nil
		}
	}
	if factory.NewSource != nil {
		_, err = factory.NewSource(described)
	}
	return err
}

func (t *Table) describe(zone *time.Location) (connector.Factory, connector.Table, error) {
	described := connector.Table{Name: t.Name, Span: t.Span, Columns: t.Physical(), Zone: zone}
	for _, o := range t.Options {
		described.Options = append(described.Options, connector.Option{Key: o.Key, Value: o.Value, KeySpan: o.KeySpan, ValueSpan: o.ValueSpan})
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
		err = diag.Errorf(t.Span, diag.Invalid, "table %s lacks the option 'connector'", t.Name)
	}
	return connector.Factory{}, described, err.Hintf("the connectors are %s", strings.Join(names, ", ")).Suggest(option.Value, names)
}
