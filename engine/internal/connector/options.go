package connector

import (
	"context"
	"slices"
	"strconv"
	"strings"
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

// Options reads a table's options. It keeps the first mistake, so that a
// connector reads them all and then calls Err once.
type Options struct {
	table Table
	asked []string
	err   error
}

// ReadOptions starts reading the options of t.
func ReadOptions(t Table) *Options {
	return &Options{table: t, asked: []string{"connector"}}
}

// Lookup returns the option with the given key. The last one given wins.
func (o *Options) Lookup(key string) (Option, bool) {
	o.asked = append(o.asked, key)
	for _, option := range slices.Backward(o.table.Options) {
		if option.Key == key {
			return option, true
		}
	}
	return Option{}, false
}

// Required returns an option that the table must have.
func (o *Options) Required(key string) string {
	option, ok := o.Lookup(key)
	if !ok && o.err == nil {
		o.err = diag.Errorf(o.table.Span, diag.Invalid, "table %s lacks the option '%s'", o.table.Name, key).
			Hintf("add '%s' = '...' to its WITH clause", key)
		for _, given := range o.table.Options {
			if !slices.Contains(o.asked, given.Key) && (strings.HasPrefix(key, given.Key+"-") || strings.HasSuffix(key, "."+given.Key)) {
				o.err = diag.Errorf(given.KeySpan, diag.Invalid, "table %s lacks the option '%s'", o.table.Name, key).Hintf("write that in place of '%s'", given.Key)
			}
		}
	}
	return option.Value
}

// Text returns an option, or byDefault if the table lacks it.
func (o *Options) Text(key, byDefault string) string {
	if option, ok := o.Lookup(key); ok {
		return option.Value
	}
	return byDefault
}

// Choice returns whichever of choices the option names, in any letter case.
// The first is the default.
func (o *Options) Choice(key string, choices ...string) string {
	value := o.Text(key, choices[0])
	for _, choice := range choices {
		if strings.EqualFold(choice, value) {
			return choice
		}
	}
	o.Reject(key, "'"+strings.Join(choices, "' or '")+"'")
	return choices[0]
}

// Bool returns an option that is false by default.
func (o *Options) Bool(key string) bool { return o.Choice(key, "false", "true") == "true" }

// Int returns an option that is a whole number.
func (o *Options) Int(key string, byDefault int64) int64 {
	option, ok := o.Lookup(key)
	if !ok {
		return byDefault
	}
	n, err := strconv.ParseInt(strings.TrimSpace(option.Value), 10, 64)
	if err != nil {
		o.Reject(key, "a whole number")
		return byDefault
	}
	return n
}

// Reject records that an option's value is not what it must be.
func (o *Options) Reject(key, mustBe string) {
	if option, _ := o.Lookup(key); o.err == nil {
		o.err = diag.Errorf(option.ValueSpan, diag.Invalid, "option '%s' must be %s, not '%s'", key, mustBe, option.Value)
	}
}

// Err returns the first mistake. An option that nobody asked for is one: it
// would otherwise be ignored without a word.
func (o *Options) Err() error {
	if o.err != nil {
		return o.err
	}
	for _, option := range o.table.Options {
		if !slices.Contains(o.asked, option.Key) {
			return diag.Errorf(option.KeySpan, diag.UnknownName, "table %s has no use for the option '%s'", o.table.Name, option.Key).
				Hintf("remove it").Suggest(option.Key, o.asked)
		}
	}
	return nil
}
