// Package filesystem reads and writes tables that are files.
package filesystem

import (
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/csv"
	"github.com/runnel/runnel/engine/internal/format/json"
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
			{Key: "format", Doc: "csv, json or raw."},
		}, csv.Options(), json.Options()),
		NewSource: func(t connector.Table) (connector.Source, error) {
			at, f, err := declared(t)
			if err != nil {
				return nil, err
			}
			return newSource(at, f), nil
		},
		NewSink: func(t connector.Table) (connector.Sink, error) {
			at, f, err := declared(t)
			if err != nil {
				return nil, err
			}
			return &sink{location: at, output: f, extension: extension(f)}, nil
		},
	}
}

type inputOutput interface {
	format.Input
	format.Output
}

// extension returns the ending of a format's part files.
func extension(f inputOutput) string {
	switch f.(type) {
	case *csv.Format:
		return ".csv"
	case *json.Format:
		return ".json"
	}
	return ".txt"
}

func declared(t connector.Table) (at location, f inputOutput, err error) {
	o := connector.ReadOptions(t)
	o.Required("path")
	o.Required("format")
	path, _ := o.Lookup("path")
	if at, err = locate(path.Value, path.ValueSpan); path.Value == "" {
		o.Reject("path", "the name of a file or folder")
	} else if err != nil {
		return at, nil, err
	}
	switch name, given := o.Lookup("format"); {
	case strings.EqualFold(name.Value, "csv"):
		f, err = csv.Declared(t, o)
	case strings.EqualFold(name.Value, "json"):
		f, err = json.Declared(t, o)
	case strings.EqualFold(name.Value, "raw"):
		f, err = raw.Declared(t)
	case given:
		err = diag.Errorf(name.ValueSpan, diag.Unsupported, "the format '%s' is not supported", name.Value).
			Hintf("use 'csv', 'json' or 'raw'").Suggest(name.Value, []string{"csv", "json", "raw"})
	}
	if err == nil {
		err = o.Err()
	}
	return at, f, err
}

// Lines returns a source with one STRING NOT NULL column, and a row for each line.
func Lines(path string, site diag.Span) connector.Source {
	at, err := locate(path, site)
	s := newSource(at, raw.Format{})
	s.err = err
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
	return &sink{location: at, output: csv.Plain(zone, fieldDelimiter, rowDelimiter), extension: ".csv", ownsFolder: true}, nil
}
