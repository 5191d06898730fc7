package parquet

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Decoder reads some columns of a file, one row group after another.
type Decoder struct {
	file    *File
	columns []*value
	leaves  []*value
	budget  budget

	// left counts the rows that the group still has, and most those of a batch.
	left, most int64
}

// NewDecoder checks that the file's columns can be read as the given ones.
func (f *File) NewDecoder(columns []Column) (*Decoder, error) {
	d, m := &Decoder{file: f}, matcher{}
	for _, column := range columns {
		m.guessed = column.Guessed
		v, err := m.match(f.root.find(column.Name, !column.Guessed), column.Name, column.Type)
		if err != nil {
			return nil, err
		}
		d.columns = append(d.columns, v)
	}
	d.leaves = m.leaves
	return d, nil
}

// Has reports whether the file has a column.
func (f *File) Has(column Column) bool { return f.root.find(column.Name, !column.Guessed) != nil }

// Start moves to a row group, whose pages it will read from in.
func (d *Decoder) Start(in io.ReaderAt, group int) error {
	// Rows with long lists or large values come in smaller batches.
	const usualValues, usualBytes = 1 << 18, 16 << 20
	g := &d.file.groups[group]
	d.left, d.most = g.Rows, g.Rows
	for _, v := range d.leaves {
		chunk := &g.Columns[v.leaf.column]
		if err := v.leaf.start(in, d.file.size, chunk); err != nil {
			return fmt.Errorf("column %q: %w", v.path, err)
		}
		v.leaf.budget = &d.budget
		d.most = min(d.most, 1+g.Rows/max(1, chunk.Meta.Values/usualValues, chunk.Meta.UnpackedBytes/usualBytes))
	}
	return nil
}

// Decode follows the rules of connector.Chunk.
func (d *Decoder) Decode(b *batch.Batch, limit int) (more bool, err error) {
	rows := int(min(int64(limit), d.left, d.most))
	if b.Reset(0); rows == 0 {
		return false, nil
	}
	d.budget.held = 0
	for _, v := range d.leaves {
		d.budget.held += v.leaf.pageBytes + v.leaf.dictionaryBytes
	}
	for i, v := range d.columns {
		if err := v.readColumn(b.Columns[i], rows); err != nil {
			b.Reset(0)
			return false, err
		}
	}
	b.Size, d.left = rows, d.left-int64(rows)
	return d.left > 0, nil
}

func (v *value) readColumn(out *batch.Vector, rows int) error {
	if v.source == nil {
		out.AppendNulls(rows)
		return nil
	}
	err := v.read(out, rows, false)
	switch {
	case errors.Is(err, errNanos):
		return diag.Errorf(diag.Span{}, diag.Data, "%w", err).
			Hintf("choose its type: read_parquet(..., types => '%s TIMESTAMP(9)'), or declare the table", v.path)
	case err == nil && out.Len() != rows:
		return fmt.Errorf("column %q: %w", v.path, errDamaged)
	}
	return err
}

// Bounds returns what the footer says of the decoder's column at an index, within
// a row group, and its number of NULLs or connector.Unknown.
func (d *Decoder) Bounds(group, index int) (b connector.Bounds, nulls int64) {
	v, g := d.columns[index], &d.file.groups[group]
	switch {
	case v.source == nil || v.source.typ.Kind == types.KindNull:
		return connector.Bounds{AllNull: true}, g.Rows
	case v.parts != nil:
		return b, connector.Unknown
	}
	s := &g.Columns[v.leaf.column].Meta.Statistics
	switch nulls = connector.Unknown; {
	case !v.source.optional:
		nulls = 0
	case s.Nulls.Valid && s.Nulls.V >= 0:
		nulls = s.Nulls.V
	}
	b.NoNulls, b.AllNull = nulls == 0, nulls == g.Rows
	switch {
	case v.leaf.unordered:
	case (d.file.ordered || v.leaf.signed) && s.Min != nil && s.Max != nil:
		b.Least, b.Greatest = v.bound(s.Min), v.bound(s.Max)
	case v.leaf.signed:
		b.Least, b.Greatest = v.bound(s.OldMin), v.bound(s.OldMax)
	}
	if b.Least == nil || b.Greatest == nil || batch.Compare(b.Least, 0, b.Greatest, 0) > 0 {
		b.Least, b.Greatest = nil, nil
	}
	return b, nulls
}

// bound decodes a least or greatest value. It returns nil for one that is of no use.
func (v *value) bound(data []byte) *batch.Vector {
	c := v.leaf
	value := batch.NewVector(c.natural)
	switch value.Reset(1); {
	case c.physical.plain == nil && len(data) == 1:
		value.Bools[0] = data[0] != 0
		return value
	case c.physical.plain == nil || c.width > 0 && len(data) != c.width:
		return nil
	case c.width == 0:
		data = append(le.AppendUint32(nil, uint32(len(data))), data...)
	}
	if _, err := c.physical.plain(value, 0, 1, data); err != nil || value.Type.IsApproximate() && math.IsNaN(value.Floats[0]) {
		return nil
	}
	if v.convert == nil {
		return value
	}
	converted := batch.NewVector(v.typ)
	if v.convert.all(converted, value) != nil {
		return nil
	}
	return converted
}
