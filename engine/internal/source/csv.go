package source

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// CSVOptions are what a user has said of a CSV file. The rest is guessed, or for
// writing has its usual value.
type CSVOptions struct {
	FieldDelimiter, LineDelimiter string
	// Header is nil unless it was given.
	Header *bool
}

// CSVOption sets one of them.
type CSVOption struct{ set func(*CSVOptions) }

// WithCSV returns the option that calls set.
func WithCSV(set func(*CSVOptions)) CSVOption { return CSVOption{set} }

// CSVOptionsOf applies options.
func CSVOptionsOf(options []CSVOption) (o CSVOptions) {
	for _, option := range options {
		if option.set != nil {
			option.set(&o)
		}
	}
	return o
}

// CSV is the format whose columns fill the fields of a record. It looks at the
// first of the path's files, if there is one yet, to report a misfit early.
func CSV(path string, site diag.Span, record reflect.Type, zone *time.Location, options CSVOptions) (Format, error) {
	builder, err := gofn.NewBuilder("ReadCSV", record, zone, "csv")
	if err != nil {
		return Format{}, err
	}
	builder.EmptyText = true
	for _, column := range builder.Columns {
		if t := column.Type; len(t.Fields) > 0 || t.Kind == types.Bytes.Kind || t.Kind == types.IntervalMillis.Kind {
			return Format{}, diag.Errorf(site, diag.Type, "ReadCSV cannot fill the field %s of %s", column.Name, gotype.Name(record)).
				Hintf("use numbers, strings, bools and times, or pointers to them")
		}
	}
	if !slices.Contains([]string{"", "\n", "\r\n", "\r"}, options.LineDelimiter) {
		return Format{}, diag.Errorf(site, diag.Unsupported, "ReadCSV reads lines that end as usual, not in %q", options.LineDelimiter).
			Hintf("parse the file with ReadFile")
	}
	c := csvFormat{options, site, zone, builder}
	format := Format{Record: record, chunked: true, split: c.split}
	names, sizes, _ := filesystem.List(path, site) // a job may yet write the files
	if first := slices.IndexFunc(sizes, func(size int64) bool { return size != 0 }); first >= 0 {
		var table filesystem.Inferred
		table, _, err = c.match(names[first])
		format.Notes = table.Notes
	}
	return format, err
}

type csvFormat struct {
	CSVOptions
	site    diag.Span
	zone    *time.Location
	builder *gofn.Builder
}

func (c csvFormat) split(name string, scan connector.Scan) (connector.Split, error) {
	table, byField, err := c.match(name)
	if err != nil {
		return nil, err
	}
	scan.Columns = slices.Compact(slices.Sorted(slices.Values(byField)))
	var read []types.Type
	for _, column := range scan.Columns {
		read = append(read, table.Columns[column].Type)
	}
	for field, column := range byField {
		byField[field] = slices.Index(scan.Columns, column)
	}
	return newTableSplit(table.Source, scan, read, func(rows *batch.Batch, records []any) (int32, error) {
		return c.builder.Build(rows.Pick(byField, nil), rows.Rows(), records)
	})
}

// match returns a file's table, typed as the fields are, and the column of each
// field. A first line that names a field is a header. Without one, or if the
// user says that there is one and it names no field, columns go by position.
func (c csvFormat) match(name string) (table filesystem.Inferred, byField []int, err error) {
	header := c.Header == nil || *c.Header
	if table, err = c.infer(name, header, ""); err != nil {
		return table, nil, err
	}
	for _, field := range c.builder.Columns {
		byField = append(byField, gofn.MatchColumn(field.Name, types.NamesOf(table.Columns)))
	}
	if !header || slices.Max(byField) < 0 {
		if header = header && c.Header != nil; !header {
			if table, err = c.infer(name, false, ""); err != nil {
				return table, nil, err
			}
		}
		if len(table.Columns) != len(byField) {
			return table, nil, diag.Errorf(c.site, diag.Data, "%s has %d columns, but %s has %d fields", name, len(table.Columns), gotype.Name(c.builder.Record), len(byField)).
				Hintf("give it a field for each column, or name the fields after the columns of a header")
		}
		for field := range byField {
			byField[field] = field
		}
	}
	names, chosen := types.NamesOf(table.Columns), make([]string, len(byField))
	for i, field := range c.builder.Columns {
		if byField[i] < 0 {
			return table, nil, diag.Errorf(c.site, diag.UnknownName, "%s has no column for the field %s", name, field.Name).
				Hintf("it has %s; a tag such as `csv:\"%s\"` names a field's column", strings.Join(names, ", "), names[0]).Suggest(field.Name, names)
		}
		chosen[i] = fmt.Sprintf("`%s` %s", names[byField[i]], field.Type.Optional())
	}
	table, err = c.infer(name, header, strings.Join(chosen, ", "))
	return table, byField, err
}

func (c csvFormat) infer(name string, header bool, chosenTypes string) (filesystem.Inferred, error) {
	table := connector.Table{Name: name, Span: c.site, Zone: c.zone}
	for key, value := range map[string]string{"header": fmt.Sprint(header), "delimiter": c.FieldDelimiter, "types": chosenTypes} {
		if value != "" {
			table.Options = append(table.Options, connector.Option{Key: key, Value: value, KeySpan: c.site, ValueSpan: c.site})
		}
	}
	return filesystem.Infer(context.Background(), table, "csv")
}

// Delimiters returns those with which a file is written.
func (o CSVOptions) Delimiters() (field, line string) {
	return cmp.Or(o.FieldDelimiter, ","), cmp.Or(o.LineDelimiter, "\n")
}
