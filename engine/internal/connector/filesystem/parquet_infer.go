package filesystem

import (
	"context"
	"slices"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/format/parquet"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// sampledFooters is the number of files whose schemas are merged, unless the user asks for more.
const sampledFooters = 64

// inferParquet gives the table every column that its files have, by name.
func (s *sampler) inferParquet(o *connector.Options, prefs *field.Preferences) ([]types.Field, error) {
	files := s.sampled
	if n := o.Int("sample_size", sampledFooters); n == 0 || n < -1 {
		o.Reject("sample_size", "a number of files, or -1 for all")
	} else if n != -1 && int64(len(files)) > n {
		// Columns tend to be added over time, so the last file is among them.
		files = append(slices.Clone(files[:n-1]), files[len(files)-1])
	}
	if _, given := o.Lookup("date_format"); given {
		o.Reject("date_format", "left out for Parquet, whose dates are typed")
	}
	if err := o.Err(); err != nil {
		return nil, err
	}
	var columns []types.Field
	for i, f := range files {
		opened, err := s.openParquet(s.ctx, f.path)
		if err != nil {
			return nil, err
		}
		opened.data.Close()
		if i == 0 {
			s.notes = append(s.notes, opened.Notes()...)
		}
		if columns, err = s.mergeColumns(columns, opened, prefs); err != nil {
			return nil, err
		}
	}
	s.parquet = &parquetTable{complete: true}
	for i := range columns {
		chosen, isChosen := prefs.ClaimType(columns[i].Name)
		if columns[i].Type = textForNull(columns[i].Type); isChosen {
			columns[i].Type = chosen
		}
		s.parquet.columns = append(s.parquet.columns, parquet.Column{Field: columns[i], Guessed: !isChosen})
	}
	return columns, nil
}

func (s *sampler) mergeColumns(columns []types.Field, f *parquetFile, prefs *field.Preferences) ([]types.Field, error) {
	if columns == nil {
		return slices.Clone(f.Columns()), nil
	}
	for _, column := range f.Columns() {
		at := slices.IndexFunc(columns, func(known types.Field) bool { return known.Name == column.Name })
		if at < 0 {
			columns = append(columns, column)
			continue
		}
		merged, ok := parquet.Merge(columns[at].Type, column.Type)
		if !ok && !prefs.HasChosenType(column.Name) {
			return nil, diag.Errorf(s.site, diag.Data, "column %q is %s in %s, but %s in the files before it", column.Name, column.Type, f.name, columns[at].Type).
				Hintf("if both are numbers, choose a type with read_parquet(..., types => '%s DOUBLE'); otherwise read the files apart", column.Name)
		}
		columns[at].Type = merged
	}
	return columns, nil
}

// textForNull gives a type to what has nothing but NULLs, as guessing from text does.
func textForNull(t types.Type) types.Type {
	if t.Kind == types.KindNull {
		return types.String
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = textForNull(t.Fields[i].Type)
	}
	return t
}

// ParquetNames returns the names of a file's columns, and then of the keys of the
// partition folders above it.
func ParquetNames(name string, site diag.Span) (columns, keys []string, err error) {
	f, err := location{path: name, site: site}.openParquet(context.Background(), name)
	if err != nil {
		return nil, nil, err
	}
	defer f.data.Close()
	for _, folder := range partitionFolders("", name) {
		keys = append(keys, folder.key)
	}
	return types.NamesOf(f.Columns()), keys, nil
}

// Parquet returns the source of one file, read as the given columns. Those that
// are among keys come from the names of its folders.
func Parquet(name string, site diag.Span, columns []types.Field, keys []string) connector.Source {
	s := newSource(location{path: name, site: site}, nil)
	s.partitions = partitioning{columns: columns, guessed: true}
	for c, column := range columns {
		if slices.Contains(keys, column.Name) {
			s.partitions.keys = append(s.partitions.keys, c)
		} else {
			s.partitions.held = append(s.partitions.held, c)
		}
	}
	s.parquet = declaredParquet(s.partitions.heldColumns())
	return s
}
