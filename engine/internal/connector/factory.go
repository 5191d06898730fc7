package connector

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Table is what a connector is told of a table.
type Table struct {
	Name string
	// Span is where the table was declared or named.
	Span diag.Span
	// Columns are the physical columns: those that the data holds.
	Columns []types.Field
	// PartitionKeys names those of Columns that PARTITIONED BY lists.
	PartitionKeys []string
	// PrimaryKey holds the indexes among Columns of the key, or is nil.
	PrimaryKey []int
	// Metadata is those of Factory.Metadata that follow Columns in the rows.
	Metadata []types.Field
	Options  []Option
	// HasEventTime is set if the table declares a watermark.
	HasEventTime bool
	// Guess is what Factory.Infer found out, or nil.
	Guess any
	// Zone is the session's time zone.
	Zone *time.Location
}

// Option is one entry of a WITH clause, or a named argument of a reader.
type Option struct {
	Key, Value         string
	KeySpan, ValueSpan diag.Span
}

// OptionDoc describes an option for help, completion and checking. In Key, a *
// stands for a column's name.
type OptionDoc struct{ Key, Default, Doc string }

// Factory is a value of the 'connector' option.
type Factory struct {
	Name string
	Doc  string
	// Options lists every option that the connector and its formats know.
	Options []OptionDoc
	// Metadata lists the keys and types that METADATA columns can read.
	Metadata []types.Field
	// Writable lists the keys of Metadata that a sink takes.
	Writable []string
	// Infer guesses the columns of a table that is declared without. It may be nil.
	Infer func(context.Context, Table) (columns []types.Field, guess any, err error)
	// NewSource and NewSink check a table's options. Either may be nil.
	NewSource func(Table) (Source, error)
	NewSink   func(Table) (Sink, error)
}
