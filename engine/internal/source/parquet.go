package source

import (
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
)

// Parquet is the format whose columns fill the fields of a record by name. It looks
// at the first of the path's files, if there is one yet, to report a misfit early.
func Parquet(path string, site diag.Span, record reflect.Type, zone *time.Location) (Format, error) {
	builder, err := gofn.NewBuilder("ReadParquet", record, zone, "parquet")
	if err != nil {
		return Format{}, err
	}
	p := parquetFormat{site, builder}
	names, sizes, _ := filesystem.List(path, site) // a job may yet write the files
	if first := slices.IndexFunc(sizes, func(size int64) bool { return size != 0 }); first >= 0 {
		_, _, err = p.match(names[first])
	}
	return Format{Record: record, chunked: true, split: p.split}, err
}

type parquetFormat struct {
	site    diag.Span
	builder *gofn.Builder
}

// match returns the fields under the file's names for them, and those that its folders give.
func (p parquetFormat) match(name string) (columns []types.Field, keys []string, err error) {
	held, folders, err := filesystem.ParquetNames(name, p.site)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Concat(held, folders)
	for _, field := range p.builder.Columns {
		at := gofn.MatchColumn(field.Name, held)
		if key := gofn.MatchColumn(field.Name, folders); at < 0 && key >= 0 && len(field.Type.Fields) == 0 {
			at, keys = len(held)+key, append(keys, folders[key])
		}
		if at < 0 && len(held) == 1 && len(p.builder.Columns) == 1 && p.builder.Record.Kind() != reflect.Struct {
			at = 0 // a record such as a string has no name to match
		}
		if at < 0 {
			return nil, nil, diag.Errorf(p.site, diag.UnknownName, "%s has no column for the field %s", name, field.Name).
				Hintf("it has %s; a tag such as `parquet:\"%s\"` names a field's column", strings.Join(names, ", "), names[0]).Suggest(field.Name, names)
		}
		columns = append(columns, types.Field{Name: names[at], Type: field.Type.Optional()})
	}
	return columns, keys, nil
}

func (p parquetFormat) split(name string, scan connector.Scan) (connector.Split, error) {
	columns, keys, err := p.match(name)
	if err != nil {
		return nil, err
	}
	scan.Columns = nil
	for c := range columns {
		scan.Columns = append(scan.Columns, c)
	}
	return newTableSplit(filesystem.Parquet(name, p.site, columns, keys), scan, types.TypesOf(columns), func(rows *batch.Batch, records []any) (int32, error) {
		return p.builder.Build(rows.Columns, rows.Rows(), records)
	})
}
