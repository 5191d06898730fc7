package parquet

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"strings"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

const (
	// A page ends with the row that takes it to either of these.
	pageEntries = 16 << 10
	pageBytes   = 1 << 20
	// longestBound keeps long values out of the footer.
	longestBound = 256
)

// chunkWriter gathers the pages of one leaf in a row group. It uses a dictionary
// for as long as values repeat.
type chunkWriter struct {
	*leafLayout
	codec spec.CompressionCodec

	// The page at hand: its levels, and its values as indexes or as PLAIN.
	defs, reps []uint8
	indexes    []int32
	plain      []byte

	known      map[string]int32 // the index of each value, as PLAIN
	dictionary []byte
	// noDictionary is set once further pages are PLAIN.
	noDictionary bool

	pages []byte
	meta  spec.ColumnMetaData
	// bounds holds the least and the greatest value, unless hasNaN is set.
	bounds *batch.Vector
	hasNaN bool

	body, packed, runs []byte
}

func (c *chunkWriter) held() int {
	const bytesPerKey = 48
	return len(c.pages) + cap(c.plain) + 2*len(c.dictionary) + bytesPerKey*len(c.known) + 4*cap(c.indexes) + cap(c.defs) + cap(c.reps)
}

func (c *chunkWriter) pageIsFull() bool {
	return len(c.defs) >= pageEntries || len(c.plain) >= pageBytes || !c.noDictionary && len(c.dictionary) >= pageBytes
}

// addLevels adds an entry. One without a value counts as a NULL.
func (c *chunkWriter) addLevels(at levels) {
	if c.defs = append(c.defs, at.definition); c.top.repetition > 0 {
		c.reps = append(c.reps, at.repetition)
	}
	if at.definition < c.top.definition {
		c.meta.Statistics.NullCount++
	}
}

func (c *chunkWriter) add(v *batch.Vector, i int32, at levels) {
	c.addLevels(at)
	if c.plain = c.appendPlain(c.plain, v, i); c.noDictionary || c.stored == spec.Boolean {
		c.widenBounds(v, int(i))
		return
	}
	index, ok := c.known[string(c.plain)]
	if !ok {
		if c.known == nil {
			c.known = map[string]int32{}
		}
		index = int32(len(c.known))
		c.known[string(c.plain)], c.dictionary = index, append(c.dictionary, c.plain...)
		c.widenBounds(v, int(i))
	}
	c.indexes, c.plain = append(c.indexes, index), c.plain[:0]
}

func (c *chunkWriter) widenBounds(v *batch.Vector, i int) {
	switch {
	case v.Type.IsApproximate() && math.IsNaN(v.Floats[i]):
		c.hasNaN = true
	case c.bounds == nil:
		c.bounds = batch.NewVector(v.Type)
		c.bounds.Append(v, []int32{int32(i), int32(i)})
	case batch.Compare(v, i, c.bounds, 0) < 0:
		c.bounds.Set(0, v, i)
	case batch.Compare(v, i, c.bounds, 1) > 0:
		c.bounds.Set(1, v, i)
	}
}

func (c *chunkWriter) endPage() (err error) {
	if len(c.defs) == 0 {
		return nil
	}
	c.body = c.body[:0]
	header := dataHeader{Entries: int32(len(c.defs)), Definitions: spec.RLE, Repetitions: spec.RLE}
	if err := cmp.Or(c.appendLevels(c.reps, c.top.repetition), c.appendLevels(c.defs, c.top.definition)); err != nil {
		return err
	}
	if header.Values, err = c.appendValues(); err != nil {
		return err
	}
	mostlyNew := len(c.pages) == 0 && 4*len(c.known) > 3*len(c.indexes)
	c.noDictionary = c.noDictionary || mostlyNew || len(c.dictionary) >= pageBytes
	c.meta.NumValues += int64(len(c.defs))
	c.defs, c.reps, c.indexes, c.plain = c.defs[:0], c.reps[:0], c.indexes[:0], c.plain[:0]
	c.pages, err = c.appendPage(c.pages, pageHeader{Type: spec.DataPage, Data: thrift.New(header)}, c.body)
	return err
}

func (c *chunkWriter) appendLevels(levels []uint8, top uint8) (err error) {
	if top > 0 {
		c.runs, err = (&rle.Encoding{BitWidth: bits.Len8(top)}).EncodeLevels(c.runs, levels)
		c.body = append(le.AppendUint32(c.body, uint32(len(c.runs))), c.runs...)
	}
	return err
}

func (c *chunkWriter) appendValues() (encoding spec.Encoding, err error) {
	switch {
	case len(c.indexes) > 0:
		width := max(1, bits.Len(uint(len(c.known)-1)))
		c.runs, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(c.runs, c.indexes)
		c.body = append(append(c.body, byte(width)), c.runs...)
		return spec.RLEDictionary, err
	case c.stored == spec.Boolean:
		start := len(c.body)
		c.body = append(c.body, make([]byte, bitpack.ByteCount(uint(len(c.plain))))...)
		for i, bit := range c.plain {
			c.body[start+i/8] |= bit << (i % 8)
		}
	default:
		c.body = append(c.body, c.plain...)
	}
	return spec.Plain, nil
}

// pageHeader and dataHeader mirror the format's structures. Those of parquet-go
// would claim that no page has a NULL.
type pageHeader struct {
	Type       spec.PageType                          `thrift:"1,required"`
	Size       int32                                  `thrift:"2,required"`
	PackedSize int32                                  `thrift:"3,required"`
	Checksum   int32                                  `thrift:"4,required"`
	Data       thrift.Null[dataHeader]                `thrift:"5,optional"`
	Dictionary thrift.Null[spec.DictionaryPageHeader] `thrift:"7,optional"`
}

type dataHeader struct {
	Entries     int32         `thrift:"1,required"`
	Values      spec.Encoding `thrift:"2,required"`
	Definitions spec.Encoding `thrift:"3,required"`
	Repetitions spec.Encoding `thrift:"4,required"`
}

func (c *chunkWriter) appendPage(buf []byte, header pageHeader, body []byte) (_ []byte, err error) {
	if len(body) > maxPageBytes {
		return buf, fmt.Errorf("a value of column %q is larger than the limit of %d MB", strings.Join(c.path, "."), maxPageBytes>>20)
	}
	if c.packed, err = compress(c.codec, c.packed, body); err != nil {
		return buf, err
	}
	header.Size, header.PackedSize, header.Checksum = int32(len(body)), int32(len(c.packed)), int32(crc32.ChecksumIEEE(c.packed))
	start := len(buf)
	buf, err = marshal(buf, &header)
	c.meta.TotalUncompressedSize += int64(len(buf) - start + len(body))
	return append(buf, c.packed...), err
}

// finish appends the chunk, which starts at an offset of the file, and starts afresh.
func (c *chunkWriter) finish(buf []byte, offset int64) (_ []byte, meta spec.ColumnMetaData, err error) {
	start := len(buf)
	c.meta.Encoding = []spec.Encoding{spec.Plain, spec.RLE}
	if err = c.endPage(); err == nil && len(c.known) > 0 {
		c.meta.DictionaryPageOffset, c.meta.Encoding = offset, append(c.meta.Encoding, spec.RLEDictionary)
		header := spec.DictionaryPageHeader{NumValues: int32(len(c.known))}
		buf, err = c.appendPage(buf, pageHeader{Type: spec.DictionaryPage, Dictionary: thrift.New(header)}, c.dictionary)
	}
	meta = c.meta
	meta.Type, meta.PathInSchema, meta.Codec = c.stored, c.path, c.codec
	meta.DataPageOffset, meta.TotalCompressedSize = offset+int64(len(buf)-start), int64(len(buf)-start+len(c.pages))
	meta.Statistics.MinValue, meta.Statistics.MaxValue = c.writtenBounds()
	buf = append(buf, c.pages...)
	*c = chunkWriter{leafLayout: c.leafLayout, codec: c.codec}
	return buf, meta, err
}

func (c *chunkWriter) writtenBounds() (least, greatest []byte) {
	v := c.bounds
	if v == nil || c.hasNaN {
		return nil, nil
	}
	// A bound of zero must cover both of its signs.
	for i, sign := range []float64{-1, 1} {
		if v.Type.Storage() == types.StoreFloat && v.Floats[i] == 0 {
			v.Floats[i] = math.Copysign(0, sign)
		}
	}
	if least, greatest = c.appendPlain(nil, v, 0), c.appendPlain(nil, v, 1); c.stored == spec.ByteArray {
		least, greatest = least[4:], greatest[4:]
	}
	if max(len(least), len(greatest)) > longestBound {
		return nil, nil
	}
	return least, greatest
}
