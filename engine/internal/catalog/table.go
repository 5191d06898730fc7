package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Table is what CREATE TABLE declared. As in Flink, its options are checked
// only when it is read or written, for they may suit just one of the two.
type Table struct {
	Name      string
	Span      diag.Span
	Columns   []Column
	Watermark *syntax.Watermark
	// KeyName is the name of the constraint PrimaryKey.
	KeyName       string
	PrimaryKey    []string
	PartitionKeys []string
	Distribution  *syntax.Distribution
	Comment       string
	Options       []syntax.Option
	// Guess is what the connector found out, if it has guessed the columns.
	Guess any
	// Analyzed is what ANALYZE TABLE found, or nil.
	Analyzed *Analysis

	// Go takes the place of a connector, unless it is nil.
	Go *GoTable
}

// Analysis holds the statistics of a table, with its columns by name.
type Analysis struct {
	Rows    int64
	Columns map[string]connector.ColumnStatistics
}

// GoTable is a source or a sink that was registered from Go.
type GoTable struct {
	// Columns are the physical columns, with the types of their Go fields.
	Columns []types.Field
	Source  connector.Source
	Sink    connector.Sink
}

// Column is a column that the data holds, one that the connector supplies as
// Metadata, or one that Expr computes.
type Column struct {
	Name     string
	Span     diag.Span
	Type     types.Type
	Expr     syntax.Expr
	Metadata *syntax.Metadata
	Comment  string
}

// IsPhysical reports whether the data holds the column.
func (c Column) IsPhysical() bool { return c.Expr == nil && c.Metadata == nil }

// MetadataKey returns the connector's name for a metadata column.
func (c Column) MetadataKey() string { return cmp.Or(c.Metadata.Key, c.Name) }

// Clone returns a copy whose lists may be changed.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Analyzed = nil // the copy may come to describe other data
	clone.Columns, clone.Options = slices.Clone(t.Columns), slices.Clone(t.Options)
	clone.PrimaryKey, clone.PartitionKeys = slices.Clone(t.PrimaryKey), slices.Clone(t.PartitionKeys)
	return &clone
}

// Names returns the names of all columns.
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// Index returns the index of the column with exactly this name, or -1.
func (t *Table) Index(name string) int { return slices.Index(t.Names(), name) }

// Physical returns the columns that the data holds.
func (t *Table) Physical() []types.Field {
	var fields []types.Field
	for _, c := range t.Columns {
		if c.IsPhysical() {
			fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	return fields
}

// OptionValues returns the value that counts for each option.
func (t *Table) OptionValues() map[string]string { return MergeOptions(nil, t.Options) }

// MergeOptions returns a new map of values, overridden by options.
func MergeOptions(values map[string]string, options []syntax.Option) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, values)
	for _, option := range options {
		merged[option.Key] = option.Value
	}
	return merged
}

// WithOptions returns t with more options, which override its own.
func (t *Table) WithOptions(options []syntax.Option) *Table {
	changed := *t
	changed.Options = slices.Concat(t.Options, options)
	return &changed
}

// Connector returns the value of the option 'connector', or "go".
func (t *Table) Connector() string {
	if t.Go != nil {
		return "go"
	}
	return t.OptionValues()["connector"]
}

// Written returns the columns that an INSERT fills: the physical ones, and
// metadata that is not VIRTUAL.
func (t *Table) Written() []types.Field {
	var fields []types.Field
	for _, c := range t.Columns {
		if c.IsPhysical() || c.isPersisted() {
			fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		}
	}
	return fields
}

func (c Column) isPersisted() bool { return c.Metadata != nil && !c.Metadata.Virtual }
