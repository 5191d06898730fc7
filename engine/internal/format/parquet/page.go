package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// budget counts the unpacked bytes that a batch's columns hold.
type budget struct{ held int }

// take charges n bytes, and adds them to an account of their holder's.
func (b *budget) take(account *int, n int) error {
	if n < 0 {
		return errDamaged
	}
	if n > maxPageBytes {
		return fmt.Errorf("a page unpacks to more than the limit of %d MB", maxPageBytes>>20)
	}
	if b.held += n; b.held > maxHeldBytes {
		return fmt.Errorf("the pages that are read together unpack to more than the limit of %d MB", maxHeldBytes>>20)
	}
	*account += n
	return nil
}

// window reads a column chunk from front to back.
type window struct {
	in io.ReaderAt
	// next is where in the file data ends, and end where the chunk does.
	next, end    int64
	data, buffer []byte
}

// extend makes data at least n bytes long, or as long as the chunk allows.
func (w *window) extend(n int) error {
	// What lies beyond a page is read with it, and likely holds the next header.
	const ahead = 8 << 10
	if n <= len(w.data) || w.next >= w.end {
		return nil
	}
	kept, more := len(w.data), int(min(int64(n-len(w.data)+ahead), w.end-w.next))
	w.buffer = batch.Resize(w.buffer[:0], kept+more)
	copy(w.buffer, w.data)
	read, err := w.in.ReadAt(w.buffer[kept:], w.next)
	if w.data, w.next = w.buffer, w.next+int64(more); read == more {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file became shorter while it was read")
	}
	return err
}

// page returns the next page's header, and its data until the next call.
func (w *window) page() (header spec.PageHeader, packed []byte, err error) {
	const longestHeader = 16 << 20
	var n int
	for want := 64; ; want = 2 * len(w.data) {
		if err := w.extend(want); err != nil {
			return header, nil, err
		}
		if n, err = unmarshal(w.data, &header); !errors.Is(err, io.ErrUnexpectedEOF) || w.next >= w.end || want > longestHeader {
			break
		}
	}
	size := int(header.CompressedPageSize)
	if err != nil || size < 0 || int64(n+size-len(w.data)) > w.end-w.next {
		return header, nil, errDamaged
	}
	if size > maxPageBytes {
		return header, nil, fmt.Errorf("a page is larger than the limit of %d MB", maxPageBytes>>20)
	}
	w.data = w.data[n:]
	if err := w.extend(size); err != nil {
		return header, nil, err
	}
	packed, w.data = w.data[:size], w.data[size:]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(packed) {
		return header, nil, errors.New("the data is damaged: a page fails its checksum")
	}
	return header, packed, nil
}

// valueBuffer returns n bytes with padding, for a page's values. It reuses *spare
// unless strings will point into the memory.
func (c *columnReader) valueBuffer(spare *[]byte, n int) ([]byte, error) {
	if err := c.budget.take(&c.pageBytes, n); err != nil {
		return nil, err
	}
	if c.natural.Storage() == types.StoreString {
		return batch.Allocate[byte](n + padding)[:n], nil
	}
	*spare = batch.Resize((*spare)[:0], n+padding)
	return (*spare)[:n], nil
}

// nextPage moves on to a data page that has entries.
func (c *columnReader) nextPage() error {
	for c.inPage == 0 {
		header, packed, err := c.window.page()
		if err != nil {
			return err
		}
		c.pageBytes = 0
		switch {
		case header.Type == spec.DictionaryPage && header.DictionaryPageHeader.Valid:
			err = c.readDictionary(&header, packed)
		case header.Type == spec.DataPage && header.DataPageHeader.Valid:
			err = c.startPage(&header, packed)
		case header.Type == spec.DataPageV2 && header.DataPageHeaderV2.Valid:
			err = c.startPageV2(&header, packed)
		case header.Type != spec.IndexPage:
			err = errDamaged
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *columnReader) unpack(codec spec.CompressionCodec, packed []byte, size int) ([]byte, error) {
	data, err := c.valueBuffer(&c.unpacked, size)
	if err != nil {
		return nil, err
	}
	return data, decompress(codec, data, packed)
}

func (c *columnReader) readDictionary(header *spec.PageHeader, packed []byte) (err error) {
	const bytesPerValue = 16
	count := int(header.DictionaryPageHeader.V.NumValues)
	if c.plain, err = c.unpack(c.codec, packed, int(header.UncompressedPageSize)); err != nil {
		return err
	}
	if count < 0 || count > len(c.plain) || c.stored == spec.Boolean {
		return errDamaged
	}
	c.dictionaryBytes = c.pageBytes
	if err := c.budget.take(&c.dictionaryBytes, count*bytesPerValue); err != nil {
		return err
	}
	c.replaceDictionary(count)
	c.notePlain()
	return c.decodePlain(c.dictionary, 0, count)
}

func (c *columnReader) startPage(header *spec.PageHeader, packed []byte) error {
	h := &header.DataPageHeader.V
	data, err := c.unpack(c.codec, packed, int(header.UncompressedPageSize))
	if err == nil {
		c.repetitions, data, err = cutLevels(data, c.top.repetition, h.RepetitionLevelEncoding)
	}
	if err == nil {
		c.definitions, data, err = cutLevels(data, c.top.definition, h.DefinitionLevelEncoding)
	}
	if err != nil {
		return err
	}
	return c.startValues(h.Encoding, data, h.NumValues)
}

func cutLevels(data []byte, top uint8, encoding spec.Encoding) (h hybrid, rest []byte, err error) {
	if top == 0 {
		return h, data, nil
	}
	if encoding != spec.RLE {
		return h, nil, fmt.Errorf("levels in the encoding %s are not supported", encoding)
	}
	runs, rest, ok := cutValue(data, 0)
	if !ok {
		return h, nil, errDamaged
	}
	return newHybrid(runs, bits.Len8(top)), rest, nil
}

// startPageV2 reads a page whose levels are not compressed.
func (c *columnReader) startPageV2(header *spec.PageHeader, packed []byte) error {
	h := &header.DataPageHeaderV2.V
	split, end := int(h.RepetitionLevelsByteLength), int(h.RepetitionLevelsByteLength)+int(h.DefinitionLevelsByteLength)
	if split < 0 || end < split || end > len(packed) {
		return errDamaged
	}
	c.levelBytes = append(append(c.levelBytes[:0], packed[:end]...), make([]byte, padding)...)
	c.repetitions = newHybrid(c.levelBytes[:split], bits.Len8(c.top.repetition))
	c.definitions = newHybrid(c.levelBytes[split:end], bits.Len8(c.top.definition))
	codec := c.codec
	if h.IsCompressed.Valid && !h.IsCompressed.V {
		codec = spec.Uncompressed
	}
	data, err := c.unpack(codec, packed[end:], int(header.UncompressedPageSize)-end)
	if err != nil {
		return err
	}
	return c.startValues(h.Encoding, data, h.NumValues)
}

// startValues treats booleans as indexes into a dictionary of FALSE and TRUE.
func (c *columnReader) startValues(encoding spec.Encoding, data []byte, entries int32) (err error) {
	if entries < 0 || int64(entries) > c.inChunk {
		return errDamaged
	}
	c.inPage, c.inChunk, c.indexed = int(entries), c.inChunk-int64(entries), true
	switch {
	case len(data) == 0: // all are NULL
		c.indexes = hybrid{}
	case c.stored == spec.Boolean && encoding == spec.Plain:
		c.indexes = packedBits(data)
	case c.stored == spec.Boolean && encoding == spec.RLE:
		c.indexes, _, err = cutLevels(data, 1, encoding)
	case encoding == spec.RLEDictionary || encoding == spec.PlainDictionary: //nolint:staticcheck // old files have it
		if c.indexes = newHybrid(data[1:], int(data[0])); data[0] > 32 {
			err = errDamaged
		}
	default:
		c.plain, err = c.toPlain(encoding, data, c.inPage)
		c.indexed = false
		c.notePlain()
	}
	return err
}
