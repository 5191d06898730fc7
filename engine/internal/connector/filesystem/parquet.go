package filesystem

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/parquet"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// parquetTable is what a table expects of its Parquet files.
type parquetTable struct {
	columns []parquet.Column
	// complete is set if nobody chose the columns, so that none may be left out.
	complete bool
}

func declaredParquet(fields []types.Field) *parquetTable {
	t := &parquetTable{}
	for _, f := range fields {
		t.columns = append(t.columns, parquet.Column{Field: f})
	}
	return t
}

func (t *parquetTable) pick(indexes []int) []parquet.Column {
	columns := make([]parquet.Column, len(indexes))
	for i, c := range indexes {
		columns[i] = t.columns[c]
	}
	return columns
}

func (t *parquetTable) check(f *parquet.File) error {
	if !slices.ContainsFunc(t.columns, f.Has) && !t.complete {
		return fmt.Errorf("it has none of the table's columns, but %s", quoteAll(types.NamesOf(f.Columns())))
	}
	for i := 0; t.complete && i < len(f.Columns()); i++ {
		name := f.Columns()[i].Name
		if (i >= len(t.columns) || t.columns[i].Name != name) && !slices.ContainsFunc(t.columns, func(c parquet.Column) bool { return c.Name == name }) {
			return diag.Errorf(diag.Span{}, diag.Data, "its column %q is not among those of the files that were sampled", name).
				Hintf("use read_parquet(..., sample_size => -1) to look at every file")
		}
	}
	return nil
}

// parquetFile is an open file and its footer.
type parquetFile struct {
	*parquet.File
	data *seekable
	at   location
	name string
}

func (l location) openParquet(ctx context.Context, path string) (_ *parquetFile, err error) {
	f := &parquetFile{at: l, name: path}
	if f.data, err = l.openSeekable(ctx, path); err != nil {
		return nil, err
	}
	if f.File, err = parquet.Open(f.data, f.data.size); err != nil {
		f.data.Close()
		return nil, f.fault("", err)
	}
	return f, nil
}

// fault names the file, and the part of it, in an error of the format.
func (f *parquetFile) fault(part string, err error) error {
	if err == nil {
		return nil
	}
	hinted, ok := errors.AsType[*diag.Error](err)
	if !ok {
		return diag.Errorf(f.at.site, diag.Data, "cannot read %s%s: %w", part, f.name, err)
	}
	return diag.Errorf(f.at.site, diag.Data, "cannot read %s%s: %s", part, f.name, hinted.Message).Hintf("%s", hinted.Hint)
}

// wantedGroups lists the row groups in which rows may pass the conditions, whose
// columns are those of the table.
func (f *parquetFile) wantedGroups(t *parquetTable, conditions []connector.Condition) ([]bool, error) {
	var tested []int
	for _, c := range conditions {
		tested = append(tested, c.Column)
	}
	d, err := f.NewDecoder(t.pick(tested))
	if err != nil {
		return nil, f.fault("", err)
	}
	wanted := make([]bool, f.Groups())
	for group := range wanted {
		wanted[group] = f.Rows(group) > 0
		for i, c := range conditions {
			bounds, _ := d.Bounds(group, i)
			wanted[group] = wanted[group] && c.MayHold(bounds)
		}
	}
	return wanted, nil
}

// parquetReader gives a chunk for each row group.
type parquetReader struct {
	*parquetFile
	wanted   []bool
	next     int
	decoders sync.Pool
}

func (s *split) openGroups(ctx context.Context) (_ *parquetReader, err error) {
	r := &parquetReader{}
	if r.parquetFile, err = s.openParquet(ctx, s.name); err != nil {
		return nil, err
	}
	columns := s.parquet.pick(s.decoded)
	first, err := r.NewDecoder(columns)
	if err = r.fault("", errors.Join(s.parquet.check(r.File), err)); err == nil {
		r.wanted, err = r.wantedGroups(s.parquet, s.conditions)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.decoders.New = func() any {
		d, _ := r.NewDecoder(columns) // it has worked once
		return d
	}
	r.decoders.Put(first)
	return r, nil
}

func (r *parquetReader) Next() (connector.Chunk, error) {
	if r.next == len(r.wanted) {
		return nil, io.EOF
	}
	r.next++
	return &groupChunk{reader: r, group: r.next - 1}, nil
}

func (r *parquetReader) Close() error { return r.data.Close() }

type groupChunk struct {
	reader  *parquetReader
	group   int
	decoder *parquet.Decoder
	ended   bool
}

func (c *groupChunk) Bytes() int64 {
	size, group, groups := c.reader.data.size, int64(c.group), int64(len(c.reader.wanted))
	return size*(group+1)/groups - size*group/groups
}

// IsSkipped implements parsed.Skipped.
func (c *groupChunk) IsSkipped() bool { return !c.reader.wanted[c.group] }

func (c *groupChunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	r := c.reader
	if b.Reset(0); c.ended {
		return false, nil
	}
	if c.ended = !r.wanted[c.group]; c.ended {
		if rows := r.Rows(c.group); rows > 0 {
			ledger.Drop(account.Skipped, int(rows), func(int) string { return fmt.Sprintf("row group %d of %s", c.group+1, r.name) })
		}
		return false, nil
	}
	if c.decoder == nil {
		c.decoder = r.decoders.Get().(*parquet.Decoder)
		err = c.decoder.Start(r.data, c.group)
	}
	if err == nil {
		more, err = c.decoder.Decode(b, limit)
	}
	if c.ended = !more; c.ended {
		r.decoders.Put(c.decoder)
	}
	if err != nil {
		return false, r.fault(fmt.Sprintf("row group %d of ", c.group+1), err)
	}
	return more, nil
}
