package engine

import (
	"errors"
	"io"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/parquet"
	"github.com/runnel/runnel/engine/internal/types"
)

// WriteParquet writes the cursor's remaining rows as one Parquet file, and counts
// them. If they are changes, a first column named op holds their kinds.
func (c *Cursor) WriteParquet(w io.Writer) (count int64, err error) {
	file, err := newParquetFile(w, c.schema.Fields, c.Updating())
	for err == nil {
		var rows []Row
		if rows, err = c.Next(); err == nil {
			count, err = count+int64(len(rows)), file.write(rows)
		}
	}
	if !errors.Is(err, io.EOF) {
		return count, err
	}
	return count, file.send(file.Finish(file.buf[:0]))
}

// WriteParquet writes one or more rows of a result as a Parquet file. With changes
// set, a first column named op holds their kinds.
func WriteParquet(w io.Writer, rows []Row, changes bool) error {
	if len(rows) == 0 {
		return errors.New("there is no row to take the columns from")
	}
	file, err := newParquetFile(w, rows[0].schema().Fields, changes)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(rows, batch.DefaultRows) {
		if err := file.write(some); err != nil {
			return err
		}
	}
	return file.send(file.Finish(file.buf[:0]))
}

type parquetFile struct {
	format.Encoder
	out     io.Writer
	changes bool
	rows    *batch.Batch
	buf     []byte
}

func newParquetFile(out io.Writer, columns []types.Field, changes bool) (*parquetFile, error) {
	if changes {
		name := "op"
		for slices.Contains(types.NamesOf(columns), name) {
			name = "_" + name
		}
		columns = slices.Concat([]types.Field{{Name: name, Type: types.String}}, columns)
	}
	table := connector.Table{Columns: columns}
	output, err := parquet.Declared(table, connector.ReadOptions(table))
	if err != nil {
		return nil, err
	}
	return &parquetFile{Encoder: output.NewEncoder(), out: out, changes: changes, rows: batch.New(types.TypesOf(columns))}, nil
}

func (f *parquetFile) write(rows []Row) error {
	f.rows.Reset(len(rows))
	for i, row := range rows {
		columns := f.rows.Columns
		if f.changes {
			columns[0].Strings[i], columns = row.Kind().String(), columns[1:]
		}
		b, at := flow.Row(row).Place()
		if !slices.EqualFunc(columns, b.Columns, func(to, from *batch.Vector) bool { return to.Type.Storage() == from.Type.Storage() }) {
			return errors.New("the rows are not all of one result")
		}
		for c, column := range columns {
			column.Set(i, b.Columns[c], at)
		}
	}
	return f.send(f.Append(f.buf[:0], f.rows))
}

func (f *parquetFile) send(encoded []byte, err error) error {
	if f.buf = encoded; err == nil && len(encoded) > 0 {
		_, err = f.out.Write(encoded)
	}
	return err
}
