// Package parquet reads and writes Parquet files.
//
// It takes the format's structures and its bit packing from parquet-go, but walks
// the pages itself: values go straight into vectors, and no size that a file
// claims is believed before it is checked against a limit.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"
)

// magic starts and ends every file.
const magic = "PAR1"

// The limits, all far above what writers produce.
const (
	maxFooterBytes = 256 << 20
	maxPageBytes   = 256 << 20
	// maxHeldBytes bounds the unpacked pages of all columns that are read together.
	maxHeldBytes = 1 << 30
	// maxNestedValues bounds one nested column's values in a batch, and so in a row.
	maxNestedValues = 16 << 20
	maxDepth        = 100
)

var errDamaged = errors.New("the data is damaged")

// File is the footer of a file: its schema, and where its rows are.
type File struct {
	root   *element
	groups []rowGroup
	size   int64
	// ordered is set if the file says by what order its statistics were made.
	ordered bool
}

// footer and its parts mirror the format's structures. Unlike those of parquet-go,
// they tell a count of zero NULLs from a count that is missing.
type footer struct {
	Schema    thrift.Slice[spec.SchemaElement] `thrift:"2,required"`
	RowGroups thrift.Slice[rowGroup]           `thrift:"4,required"`
	Orders    thrift.Slice[spec.ColumnOrder]   `thrift:"7,optional"`
}

type rowGroup struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	Rows    int64                     `thrift:"3,required"`
}

type columnChunk struct {
	OtherFile string    `thrift:"1,optional"`
	Meta      chunkMeta `thrift:"3,required"`
	// Crypto is only looked for.
	Crypto thrift.Null[struct{}] `thrift:"8,optional"`
}

type chunkMeta struct {
	Codec            spec.CompressionCodec `thrift:"4,required"`
	Values           int64                 `thrift:"5,required"`
	UnpackedBytes    int64                 `thrift:"6,required"`
	Bytes            int64                 `thrift:"7,required"`
	DataOffset       int64                 `thrift:"9,required"`
	DictionaryOffset int64                 `thrift:"11,optional"`
	Statistics       chunkStatistics       `thrift:"12,optional"`
}

type chunkStatistics struct {
	// The old bounds compare even bytes as signed.
	OldMax []byte             `thrift:"1,optional"`
	OldMin []byte             `thrift:"2,optional"`
	Nulls  thrift.Null[int64] `thrift:"3,optional"`
	Max    []byte             `thrift:"5,optional"`
	Min    []byte             `thrift:"6,optional"`
}

// Open reads the footer of a file of the given size.
func Open(in io.ReaderAt, size int64) (*File, error) {
	data, err := readFooter(in, size)
	if err != nil {
		return nil, err
	}
	var meta footer
	if _, err := unmarshal(data, &meta); err != nil {
		return nil, fmt.Errorf("its footer is damaged: %w", err)
	}
	f := &File{groups: meta.RowGroups, size: size, ordered: len(meta.Orders) > 0}
	schema := schemaReader{rest: meta.Schema}
	if f.root, err = schema.root(); err != nil {
		return nil, err
	}
	for _, group := range f.groups {
		if len(group.Columns) != schema.leaves || group.Rows < 0 {
			return nil, errors.New("its footer is damaged: a row group does not match the schema")
		}
	}
	return f, nil
}

func readFooter(in io.ReaderAt, size int64) ([]byte, error) {
	var tail [8]byte
	if size >= int64(len(magic)+len(tail)) {
		if _, err := in.ReadAt(tail[:], size-int64(len(tail))); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch start := size - int64(len(tail)) - length; {
	case string(tail[4:]) == "PARE":
		return nil, errors.New("it is encrypted, which is not supported")
	case string(tail[4:]) != magic:
		return nil, errors.New("it does not end as a Parquet file does: it is cut short, still being written, or of another format")
	case start < int64(len(magic)):
		return nil, errors.New("its footer is damaged")
	case length > maxFooterBytes:
		return nil, fmt.Errorf("its footer is larger than the limit of %d MB", maxFooterBytes>>20)
	default:
		data := make([]byte, length)
		_, err := in.ReadAt(data, start)
		return data, err
	}
}

// Groups returns the number of row groups.
func (f *File) Groups() int { return len(f.groups) }

// Rows returns the number of rows in a row group.
func (f *File) Rows(group int) int64 { return f.groups[group].Rows }
