// Package filesystem reads and writes tables that are files.
package filesystem

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/csv"
	"github.com/runnel/runnel/engine/internal/format/json"
	"github.com/runnel/runnel/engine/internal/format/parquet"
	"github.com/runnel/runnel/engine/internal/format/raw"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Factory returns the connector 'filesystem'.
func Factory() connector.Factory {
	return connector.Factory{
		Name: "filesystem",
		Doc:  "Reads a file, a folder or a glob, and writes part files into a folder.",
		Options: slices.Concat([]connector.OptionDoc{
			{Key: "path", Doc: "The file, folder or glob."},
			{Key: "format", Doc: "One of " + strings.Join(Formats(), ", ") + "."},
			{Key: "partition.default-name", Default: defaultPartition, Doc: "The name of the partition of NULL and of the empty string."},
		}, csv.Options(), json.Options(), json.ChangelogOptions(), parquet.Options(), autoOptions()),
		Metadata: metadata,
		NewSource: func(t connector.Table) (connector.Source, error) {
			d, err := declared(t)
			if err != nil {
				return nil, err
			}
			if d.auto != nil {
				return d.auto, nil
			}
			s := newSource(d.location, d.format)
			s.partitions, s.metadata, s.updating = d.partitions, t.Metadata, d.changelog != nil
			if d.parquet != nil {
				s.parquet = declaredParquet(d.partitions.heldColumns())
			}
			return s, nil
		},
		NewSink: func(t connector.Table) (connector.Sink, error) {
			d, err := declared(t)
			if err != nil {
				return nil, err
			}
			if d.changelog != nil && !d.changelog.CanWrite() {
				return nil, diag.Errorf(t.Span, diag.Invalid, "messages cannot be written with their schema").
					Hintf("remove 'debezium-json.schema-include'")
			}
			if d.auto != nil {
				return nil, diag.Errorf(t.Span, diag.Invalid, "the format 'auto' can only be read").Hintf("to write, choose csv, json or parquet")
			}
			s := &sink{location: d.location, newEncoder: encoderOf(d.format), extension: d.extension, partitions: d.partitions, updating: d.changelog != nil}
			if d.parquet != nil {
				s.newEncoder = d.parquet.NewEncoder
			}
			return s, nil
		},
	}
}

// Formats returns the values of the option 'format'.
func Formats() []string {
	return []string{"csv", "json", "parquet", "raw", json.Debezium, json.Canal, Auto}
}

// declaration is what the options of a table say.
type declaration struct {
	location
	partitions partitioning
	format     interface {
		format.Input
		format.Output
	}
	extension string
	changelog *json.Changelog // the format, if it is one
	// These two take the place of a format.
	parquet *parquet.Output
	auto    *autoSource
}

func declared(t connector.Table) (d declaration, err error) {
	o := connector.ReadOptions(t)
	o.Required("path")
	o.Required("format")
	path, _ := o.Lookup("path")
	if d.location, err = locate(path.Value, path.ValueSpan); path.Value == "" {
		o.Reject("path", "the name of a file or folder")
	} else if err != nil {
		return d, err
	}
	if d.partitions, err = newPartitioning(t, o); err != nil {
		return d, err
	}
	t.Columns = d.partitions.heldColumns()
	if err := d.readFormat(t, o); err != nil {
		return d, err
	}
	return d, cmp.Or(refuseFlinkOnly(t.Options), o.Err())
}

func (d *declaration) readFormat(t connector.Table, o *connector.Options) (err error) {
	option, given := o.Lookup("format")
	switch name := strings.ToLower(option.Value); {
	case name == "csv":
		d.extension = ".csv"
		d.format, err = csv.Declared(t, o)
	case name == "json":
		d.extension = ".json"
		d.format, err = json.Declared(t, o)
	case name == json.Debezium || name == json.Canal:
		d.changelog, err = json.DeclaredChangelog(name, t, o)
		d.format, d.extension = d.changelog, ".json"
	case name == "parquet":
		d.extension = ".parquet"
		d.parquet, err = parquet.Declared(t, o)
	case name == Auto:
		d.auto, err = newAutoSource(d.location, t, o)
	case name == "raw":
		d.extension = ".txt"
		o.Choice("raw.charset", "UTF-8")
		d.format, err = raw.Declared(t)
	case given:
		err = diag.Errorf(option.ValueSpan, diag.Unsupported, "the format '%s' is not supported", option.Value).
			Hintf("the formats are %s", strings.Join(Formats(), ", ")).Suggest(option.Value, Formats())
	}
	return err
}

// refuseFlinkOnly keeps the options that only Flink has from passing as misspellings.
func refuseFlinkOnly(options []connector.Option) error {
	for _, option := range options {
		for _, start := range []string{"sink.", "source.", "partition.time-extractor.", "auto-compaction", "compaction."} {
			if strings.HasPrefix(option.Key, start) {
				return diag.Errorf(option.KeySpan, diag.Unsupported, "the option '%s' is not supported", option.Key).Hintf("remove it")
			}
		}
	}
	return nil
}

// Lines returns a source with one STRING NOT NULL column, and a row for each line.
func Lines(path string, site diag.Span) connector.Source {
	at, err := locate(path, site)
	s := newSource(at, raw.Format{})
	s.err, s.opening = err, opening{encoding: likelyUTF8, anyLineEnd: true}
	return s
}

// CSVFolder returns a sink that writes part files into a folder, in place of
// those of an earlier run. It refuses a folder that holds anything else.
func CSVFolder(path string, site diag.Span, columns []types.Field, zone *time.Location, fieldDelimiter, rowDelimiter string) (connector.Sink, error) {
	at, err := locate(path, site)
	switch {
	case err != nil:
		return nil, err
	case len(columns) == 0:
		return nil, diag.Errorf(site, diag.Type, "records without fields cannot be written as CSV")
	case fieldDelimiter == "" || rowDelimiter == "" || fieldDelimiter == rowDelimiter || strings.Contains(fieldDelimiter+rowDelimiter, `"`):
		return nil, diag.Errorf(site, diag.Invalid, "%q between fields and %q between rows could not be read back", fieldDelimiter, rowDelimiter).
			Hintf("use two different delimiters that are not empty and have no quote")
	}
	return &sink{location: at, newEncoder: encoderOf(csv.Plain(zone, fieldDelimiter, rowDelimiter)), extension: ".csv", ownsFolder: true}, nil
}
