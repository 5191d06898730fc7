package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/types"
)

// columnReader reads one leaf, a row group at a time.
type columnReader struct {
	physical
	// natural is the type that values are decoded as.
	natural types.Type
	column  int
	// top holds the highest levels, and slot those from which an entry has a
	// position in the leaf's vector.
	top, slot levels
	budget    *budget

	window window
	codec  spec.CompressionCodec
	// inChunk counts the entries in the pages to come, and inPage those left in this one.
	inChunk    int64
	inPage     int
	dictionary *batch.Vector
	// The memory that the page and the dictionary are charged for.
	pageBytes, dictionaryBytes int

	repetitions, definitions hybrid
	// The page's values are in indexes if indexed is set, and otherwise in plain.
	indexed, unchecked bool
	indexes            hybrid
	plain              []byte

	// defs holds the definition level of each entry of the last batch, unless the
	// leaf is a column of its own. reps holds its repetition level, if it has one.
	defs, reps []int32
	// ahead holds the page's repetition levels that were decoded and not yet used.
	ahead []int32

	// codes holds the index in the dictionary of each string of the batch, while isCoded says that all have one.
	codes   []int32
	isCoded bool

	scratch, aheadBuffer            []int32
	deltas                          []int64
	unpacked, rewritten, levelBytes []byte
}

func (c *columnReader) start(in io.ReaderAt, size int64, chunk *columnChunk) error {
	meta := &chunk.Meta
	start := meta.DataOffset
	if meta.DictionaryOffset >= int64(len(magic)) && (meta.DictionaryOffset < start || start == 0) {
		start = meta.DictionaryOffset
	}
	switch {
	case chunk.OtherFile != "":
		return errors.New("its values are in another file, which is not supported")
	case chunk.Crypto.Valid:
		return errors.New("it is encrypted, which is not supported")
	case start < 0 || meta.Bytes < 0 || meta.Bytes > size-start:
		return errDamaged
	}
	c.window = window{in: in, next: start, end: start + meta.Bytes, buffer: c.window.buffer}
	c.codec, c.inChunk, c.inPage, c.ahead, c.pageBytes, c.dictionaryBytes = meta.Codec, meta.Values, 0, nil, 0, 0
	if c.replaceDictionary(0); c.stored == spec.Boolean {
		c.dictionary = batch.Of(types.Boolean, false, true)
	}
	return nil
}

// replaceDictionary makes room for n values. One of strings is not reused, since batches may refer to it.
func (c *columnReader) replaceDictionary(n int) {
	if c.natural.Storage() == types.StoreString {
		c.dictionary, c.isCoded = batch.NewVector(c.natural), c.isCoded && c.dictionary.Len() == 0
	}
	c.dictionary.Reset(n)
}

// read gives v the leaf's values in the next rows. It keeps their levels if asked.
func (c *columnReader) read(v *batch.Vector, rows int, keepLevels bool) error {
	v.Reset(0)
	c.defs, c.reps = c.defs[:0], c.reps[:0]
	if c.top.repetition > 0 {
		return c.readRepeated(v, rows)
	}
	c.isCoded, c.codes = !keepLevels && v.Type.Storage() == types.StoreString, batch.Resize(c.codes, rows)
	for rows > 0 {
		if err := c.nextPage(); err != nil {
			return err
		}
		n := min(rows, c.inPage)
		if err := c.readEntries(v, n, keepLevels); err != nil {
			return err
		}
		rows -= n
	}
	if c.isCoded {
		v.SetCoded(c.dictionary, c.codes)
	}
	return nil
}

// readRepeated reads up to the entry that starts the next row, in whatever page that is.
func (c *columnReader) readRepeated(v *batch.Vector, rows int) error {
	for c.inPage > 0 || c.inChunk > 0 {
		if err := c.lookAhead(); err != nil {
			return err
		}
		n := 0
		for ; n < len(c.ahead) && (rows > 0 || c.ahead[n] != 0); n++ {
			if c.ahead[n] == 0 {
				rows--
			}
		}
		if c.reps, c.ahead = append(c.reps, c.ahead[:n]...), c.ahead[n:]; len(c.reps) > maxNestedValues {
			return fmt.Errorf("a few rows hold more than the limit of %d million values", maxNestedValues>>20)
		}
		if err := c.readEntries(v, n, true); err != nil || len(c.ahead) > 0 {
			return err
		}
	}
	if rows > 0 {
		return errDamaged
	}
	return nil
}

func (c *columnReader) lookAhead() error {
	if err := c.nextPage(); err != nil || len(c.ahead) > 0 {
		return err
	}
	c.aheadBuffer = batch.Resize(c.aheadBuffer, min(c.inPage, 2*batch.DefaultRows))
	c.ahead = c.aheadBuffer
	return c.repetitions.read(c.ahead)
}

// readEntries appends the next n entries of the page to v.
func (c *columnReader) readEntries(v *batch.Vector, n int, keepLevels bool) error {
	c.inPage -= n
	top, first := int32(c.top.definition), len(c.defs)
	if top == 0 || c.definitions.skipRun(top, n) {
		if keepLevels {
			c.defs = batch.Resize(c.defs, first+n)
			fill(c.defs[first:], top)
		}
		return c.decode(v, v.Grow(n), n)
	}
	c.defs = batch.Resize(c.defs, first+n)
	defs := c.defs[first:]
	if err := c.definitions.read(defs); err != nil {
		return err
	}
	slots, values := 0, 0
	for _, def := range defs {
		if def == top {
			values++
		}
		if def >= int32(c.slot.definition) {
			slots++
		}
	}
	at := v.Grow(slots)
	if err := c.decode(v, at, values); err != nil || values == slots {
		return err
	}
	c.spread(v, at, defs)
	return nil
}

// spread moves the values from position at on to their places among the NULLs.
func (c *columnReader) spread(v *batch.Vector, at int, defs []int32) {
	places, i := c.scratch[:0], at
	for _, def := range defs {
		switch {
		case def == int32(c.top.definition):
			places = append(places, int32(i))
		case def >= int32(c.slot.definition):
			v.SetNull(i)
		default:
			continue
		}
		i++
	}
	switch c.scratch = places; v.Type.Storage() {
	case types.StoreBool:
		scatter(v.Bools, at, places)
	case types.StoreInt:
		scatter(v.Ints, at, places)
	case types.StoreFloat:
		scatter(v.Floats, at, places)
	case types.StoreDecimal:
		scatter(v.Decimals, at, places)
	default:
		if scatter(v.Strings, at, places); c.isCoded {
			scatter(c.codes, at, places)
		}
	}
}

func scatter[T any](values []T, at int, places []int32) {
	for k, place := range slices.Backward(places) {
		values[place] = values[at+k]
	}
}

// decode stores the page's next n values from position at of v.
func (c *columnReader) decode(v *batch.Vector, at, n int) error {
	if !c.indexed {
		c.isCoded = false
		return c.decodePlain(v, at, n)
	}
	c.scratch = batch.Resize(c.scratch, n)
	if err := c.indexes.read(c.scratch); err != nil {
		return err
	}
	switch d := c.dictionary; v.Type.Storage() {
	case types.StoreBool:
		return lookUp(v.Bools[at:], d.Bools, c.scratch)
	case types.StoreInt:
		return lookUp(v.Ints[at:], d.Ints, c.scratch)
	case types.StoreFloat:
		return lookUp(v.Floats[at:], d.Floats, c.scratch)
	case types.StoreDecimal:
		return lookUp(v.Decimals[at:], d.Decimals, c.scratch)
	default:
		if c.isCoded {
			copy(c.codes[at:], c.scratch)
		}
		return lookUp(v.Strings[at:], d.Strings, c.scratch)
	}
}

func lookUp[T any](out, dictionary []T, indexes []int32) error {
	out = out[:len(indexes)]
	for k, i := range indexes {
		if uint(i) >= uint(len(dictionary)) {
			return errDamaged
		}
		out[k] = dictionary[i]
	}
	return nil
}

// notePlain spares text the check of each value if its whole page is ASCII.
func (c *columnReader) notePlain() { c.unchecked = c.natural.IsText() && !isASCII(c.plain) }

func (c *columnReader) decodePlain(v *batch.Vector, at, n int) (err error) {
	if n*c.width > len(c.plain) {
		return errDamaged
	}
	if c.plain, err = c.physical.plain(v, at, n, c.plain); err != nil || !c.unchecked {
		return err
	}
	for _, s := range v.Strings[at : at+n] {
		if !utf8.ValidString(s) {
			return fmt.Errorf("%s is not UTF-8 text", format.Quote(s))
		}
	}
	return nil
}

func isASCII(data []byte) bool {
	var seen uint64
	for ; len(data) >= 32; data = data[32:] {
		seen |= le.Uint64(data) | le.Uint64(data[8:]) | le.Uint64(data[16:]) | le.Uint64(data[24:])
	}
	for _, b := range data {
		seen |= uint64(b)
	}
	return seen&0x8080808080808080 == 0
}
