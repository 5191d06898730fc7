package state

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// Most keys are a few numbers and short strings. They are packed into a fixed
// number of words, which are quick to hash and to compare. A key with a NULL or a
// longer string is loose: it is encoded as a row is.
const (
	// longestPacked leaves the last byte of a string's two words for its length.
	longestPacked = 15
	// widestPacked bounds the words that each loose key wastes.
	widestPacked = 8
)

// packedWidth returns the words of a key, or 0 if all keys are loose.
func packedWidth(columns []types.Type) (width int) {
	for _, t := range columns {
		if len(t.Fields) > 0 {
			return 0
		}
		width += wordsOf(t)
	}
	if width > widestPacked {
		return 0
	}
	return width
}

func wordsOf(t types.Type) int {
	if storage := t.Storage(); storage == types.StoreDecimal || storage == types.StoreString {
		return 2
	}
	return 1
}

// packer packs the keys of a batch. Its lists count among the rows that it was given.
type packer struct {
	width int
	words []uint64
	tags  []uint32
	// isLoose is empty if no key is.
	isLoose []bool
}

func (p *packer) pack(columns []*batch.Vector, rows []int32) {
	p.words, p.isLoose = batch.Resize(p.words, len(rows)*p.width), p.isLoose[:0]
	words := p.words
	for _, column := range columns {
		if column.MayHaveNulls() {
			for n, i := range rows {
				if column.IsNull(int(i)) {
					p.loosen(n, len(rows))
				}
			}
		}
		p.packColumn(words, column, rows)
		words = words[wordsOf(column.Type):]
	}
}

func (p *packer) loosen(n, rows int) {
	p.isLoose = Extend(p.isLoose, rows)
	p.isLoose[n] = true
}

func (p *packer) packColumn(words []uint64, v *batch.Vector, rows []int32) {
	switch width := p.width; v.Type.Storage() {
	case types.StoreInt:
		values := v.Ints
		for n, i := range rows {
			words[n*width] = uint64(values[i])
		}
	case types.StoreFloat:
		for n, i := range rows {
			words[n*width] = floatBits(v.Floats[i])
		}
	case types.StoreBool:
		for n, i := range rows {
			words[n*width] = uint64(oneIf(v.Bools[i]))
		}
	case types.StoreDecimal:
		for n, i := range rows {
			words[n*width], words[n*width+1] = v.Decimals[i].Lo, uint64(v.Decimals[i].Hi)
		}
	default:
		p.packStrings(words, v.Strings, rows)
	}
}

// packStrings loads each string in two or three pieces that may overlap, so that it needs no loop.
func (p *packer) packStrings(words []uint64, values []string, rows []int32) {
	le, width := binary.LittleEndian, p.width
	for n, i := range rows {
		text := unsafe.Slice(unsafe.StringData(values[i]), len(values[i]))
		var low, high uint64
		switch size := uint(len(text)); {
		case size > longestPacked:
			p.loosen(n, len(rows))
		case size >= 8:
			low, high = le.Uint64(text), le.Uint64(text[size-8:])>>8>>(8*(longestPacked-size)&63)
		case size >= 4:
			low = uint64(le.Uint32(text)) | uint64(le.Uint32(text[size-4:]))<<(8*(size-4)&63)
		case size > 0:
			low = uint64(text[0]) | uint64(text[size/2])<<(8*(size/2)&63) | uint64(text[size-1])<<(8*(size-1)&63)
		}
		words[n*width], words[n*width+1] = low, high|uint64(len(text))<<56
	}
}

// hash fills tags, once the keys are packed.
func (p *packer) hash() {
	p.tags = batch.Resize(p.tags, len(p.words)/p.width)
	switch words, tags := p.words, p.tags; p.width {
	case 1:
		for n := range tags {
			tags[n] = finishHash(words[n])
		}
	case 2:
		for n := range tags {
			tags[n] = finishHash(hashOn(words[2*n], words[2*n+1]))
		}
	default:
		for n := range tags {
			tags[n] = tagOfWords(words[n*p.width:][:p.width])
		}
	}
}

func tagOfWords(words []uint64) uint32 {
	hash := words[0]
	for _, word := range words[1:] {
		hash = hashOn(hash, word)
	}
	return finishHash(hash)
}

// golden is 2^64 over the golden ratio. Its multiples spread evenly.
const golden = 0x9e3779b97f4a7c15

func hashOn(hash, word uint64) uint64 {
	hi, lo := bits.Mul64(hash^golden, 0xd6e8feb86659fd93)
	return hi ^ lo ^ word
}

func finishHash(hash uint64) uint32 { return uint32((hash ^ hash>>32) * golden >> 32) }

// unpack appends to columns the keys with some ids, of those in words.
func unpack(words []uint64, width int, ids []int32, columns []*batch.Vector, arena *batch.Arena) {
	for _, v := range columns {
		first, storage := v.Grow(len(ids)), v.Type.Storage()
		for k, id := range ids {
			switch key, i := words[int(id)*width:], first+k; storage {
			case types.StoreInt:
				v.Ints[i] = int64(key[0])
			case types.StoreFloat:
				v.Floats[i] = math.Float64frombits(key[0])
			case types.StoreBool:
				v.Bools[i] = key[0] != 0
			case types.StoreDecimal:
				v.Decimals[i] = decimal.Value{Lo: key[0], Hi: int64(key[1])}
			default:
				var text [longestPacked + 1]byte
				binary.LittleEndian.PutUint64(text[:], key[0])
				binary.LittleEndian.PutUint64(text[8:], key[1])
				v.Strings[i] = arena.Copy(text[:text[longestPacked]])
			}
		}
		words = words[wordsOf(v.Type):]
	}
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
