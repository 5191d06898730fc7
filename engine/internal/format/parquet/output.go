package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// A row group ends at whichever of these it reaches first. It is what one core
// reads, and what a filter can skip.
const (
	groupRows  = 128 << 10
	groupBytes = 64 << 20
)

// Options describes the options of a declared table.
func Options() []connector.OptionDoc {
	return []connector.OptionDoc{
		{Key: "parquet.compression", Default: "snappy", Doc: "How files are written: snappy, zstd, gzip or uncompressed."},
		{Key: "parquet.block.size", Default: fmt.Sprint(groupBytes), Doc: "The bytes after which a row group ends; at 1 GB it always does."},
	}
}

// Output is a table's way to write files.
type Output struct {
	codec      spec.CompressionCodec
	groupBytes int
	schema     []spec.SchemaElement
	columns    []*layout
	leaves     []leafLayout
}

// Declared reads a table's options, and checks that files can hold its columns.
func Declared(t connector.Table, options *connector.Options) (*Output, error) {
	codecs := map[string]spec.CompressionCodec{"snappy": spec.Snappy, "zstd": spec.Zstd, "gzip": spec.Gzip, "uncompressed": spec.Uncompressed}
	o := &Output{
		codec:      codecs[options.Choice("parquet.compression", "snappy", "zstd", "gzip", "uncompressed")],
		groupBytes: int(min(options.Int("parquet.block.size", groupBytes), maxHeldBytes)),
		schema:     []spec.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(t.Columns)))}},
	}
	if o.groupBytes <= 0 {
		options.Reject("parquet.block.size", "a number of bytes")
	}
	for _, column := range t.Columns {
		l, err := o.layOut(column, nil, levels{})
		if err != nil {
			return nil, diag.Errorf(t.Span, diag.Type, "%w", err).Hintf("CAST it to STRING or a number")
		}
		o.columns = append(o.columns, l)
	}
	return o, nil
}

// NewEncoder starts a file.
func (o *Output) NewEncoder() format.Encoder {
	e := &encoder{Output: o, chunks: make([]chunkWriter, len(o.leaves))}
	for i := range e.chunks {
		e.chunks[i] = chunkWriter{leafLayout: &o.leaves[i], codec: o.codec}
	}
	return e
}

// encoder gathers a row group, column by column.
type encoder struct {
	*Output
	chunks []chunkWriter
	rows   int
	// offset is the size of the file so far.
	offset int64
	meta   spec.FileMetaData
}

func (e *encoder) Append(buf []byte, b *batch.Batch) (_ []byte, err error) {
	// Few rows at a time keep a row group of large values near its size.
	const step = 256
	for rows := b.Rows(); len(rows) > 0 && err == nil; {
		n := min(len(rows), step, groupRows-e.rows)
		for c := 0; c < len(e.columns) && err == nil; c++ {
			err = e.appendColumn(e.columns[c], b.Columns[c], rows[:n])
		}
		if e.rows, rows = e.rows+n, rows[n:]; err == nil && (e.rows == groupRows || e.Held() >= e.groupBytes) {
			buf, err = e.Flush(buf)
		}
	}
	return buf, err
}

func (e *encoder) appendColumn(l *layout, v *batch.Vector, rows []int32) error {
	for _, i := range rows {
		if err := e.shred(l, v, i, levels{}); err != nil {
			return fmt.Errorf("column %q %w", e.leaves[l.leaves[0]].path[0], err)
		}
		for _, leaf := range l.leaves {
			if c := &e.chunks[leaf]; c.pageIsFull() {
				if err := c.endPage(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// shred adds an entry for position i of v to each leaf below it.
func (e *encoder) shred(l *layout, v *batch.Vector, i int32, at levels) error {
	isNull := v.IsNull(int(i)) || l.typ.Kind == types.KindNull
	if isNull && !l.optional {
		return errors.New("has a NULL where Parquet allows none, such as the key of a MAP")
	}
	if l.optional && !isNull {
		at.definition++
	}
	switch {
	case isNull || l.parts != nil && l.typ.Kind != types.KindRow && v.Lists[i].Len() == 0:
		for _, leaf := range l.leaves {
			e.chunks[leaf].addLevels(at)
		}
	case l.parts == nil:
		e.chunks[l.leaves[0]].add(v, i, at)
	case l.typ.Kind == types.KindRow:
		return e.shredParts(l, v, i, at)
	default:
		at.definition++
		for _, element := range v.Lists[i].Rows() {
			if err := e.shredParts(l, v, element, at); err != nil {
				return err
			}
			at.repetition = l.repetition
		}
	}
	return nil
}

func (e *encoder) shredParts(l *layout, v *batch.Vector, i int32, at levels) error {
	for p, part := range l.parts {
		if err := e.shred(part, v.Children[p], i, at); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) Held() (bytes int) {
	for i := range e.chunks {
		bytes += e.chunks[i].held()
	}
	return bytes
}

// Flush ends the row group.
func (e *encoder) Flush(buf []byte) (_ []byte, err error) {
	if e.offset == 0 {
		buf, e.offset = append(buf, magic...), int64(len(magic))
	}
	if e.rows == 0 {
		return buf, nil
	}
	group := spec.RowGroup{NumRows: int64(e.rows), FileOffset: e.offset, Ordinal: int16(len(e.meta.RowGroups))}
	for i := range e.chunks {
		var meta spec.ColumnMetaData
		if buf, meta, err = e.chunks[i].finish(buf, e.offset); err != nil {
			return buf, err
		}
		group.Columns = append(group.Columns, spec.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
		e.offset += meta.TotalCompressedSize
	}
	e.meta.RowGroups, e.meta.NumRows, e.rows = append(e.meta.RowGroups, group), e.meta.NumRows+group.NumRows, 0
	return buf, nil
}

func (e *encoder) Finish(buf []byte) (_ []byte, err error) {
	if buf, err = e.Flush(buf); err != nil {
		return buf, err
	}
	// Readers trust statistics only if they can parse the writer's version.
	e.meta.Version, e.meta.Schema, e.meta.CreatedBy = 1, e.schema, "runnel version 1.0.0"
	for range e.leaves {
		e.meta.ColumnOrders = append(e.meta.ColumnOrders, spec.ColumnOrder{Value: &spec.TypeDefinedOrder{}})
	}
	start := len(buf)
	buf, err = marshal(buf, &e.meta)
	return append(le.AppendUint32(buf, uint32(len(buf)-start)), magic...), err
}
