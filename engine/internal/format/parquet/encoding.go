package parquet

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parquet-go/bitpack"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/batch"
)

// padding is the spare capacity after packed bits, which unpacking may load.
const padding = 64

// hybrid reads levels or dictionary indexes: runs of one value, and runs of packed bits.
type hybrid struct {
	data  []byte
	width uint
	// The run at hand has so many repeats of value, or so many packed values.
	repeats, packed int
	value           int32
	// pending is the rest of a group of eight that was taken in part.
	pending []int32
	group   [8]int32
}

// newHybrid reads data, which has padding.
func newHybrid(data []byte, width int) hybrid { return hybrid{data: data, width: uint(width)} }

// packedBits reads one run of bits that has no header.
func packedBits(data []byte) hybrid { return hybrid{data: data, width: 1, packed: 8 * len(data)} }

func (h *hybrid) nextRun() error {
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header>>1 > 1<<31 {
		return errDamaged
	}
	h.data = h.data[n:]
	count, valueBytes := int(header>>1), int(h.width+7)/8
	switch {
	case header&1 == 1 && h.width == 0:
		h.repeats, h.value = 8*count, 0
	case header&1 == 1:
		// Some writers leave out the unused bytes of the last group.
		h.packed = 8 * min(count, (len(h.data)+int(h.width)-1)/int(h.width))
	case valueBytes > len(h.data):
		return errDamaged
	default:
		var value [4]byte
		copy(value[:], h.data[:valueBytes])
		h.repeats, h.value, h.data = count, int32(le.Uint32(value[:])), h.data[valueBytes:]
	}
	return nil
}

// skipRun passes over the next n values if it is plain that they all equal value.
func (h *hybrid) skipRun(value int32, n int) bool {
	if h.repeats == 0 && h.packed == 0 && len(h.pending) == 0 && h.nextRun() != nil {
		return false
	}
	if h.repeats < n || h.value != value {
		return false
	}
	h.repeats -= n
	return true
}

func (h *hybrid) read(out []int32) error {
	for len(out) > 0 {
		n := 0
		switch {
		case len(h.pending) > 0:
			n = copy(out, h.pending)
			h.pending = h.pending[n:]
		case h.repeats > 0:
			n = min(h.repeats, len(out))
			h.repeats -= n
			fill(out[:n], h.value)
		case h.packed > 0 && len(out) >= 8:
			n = min(h.packed, len(out)&^7)
			h.unpack(out[:n])
		case h.packed > 0:
			h.unpack(h.group[:])
			h.pending = h.group[:]
		default:
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		out = out[n:]
	}
	return nil
}

func (h *hybrid) unpack(out []int32) {
	size := len(out) / 8 * int(h.width)
	bitpack.Unpack(out, h.data[:size], h.width)
	h.data, h.packed = h.data[min(size, len(h.data)):], h.packed-len(out)
}

func fill[T any](out []T, value T) {
	for i := range out {
		out[i] = value
	}
}

// toPlain rewrites a page's values, of which there are at most count, as PLAIN.
// The encodings that need it are rare, or cheap to decode.
func (c *columnReader) toPlain(encoding spec.Encoding, data []byte, count int) ([]byte, error) {
	isInteger := c.stored == spec.Int32 || c.stored == spec.Int64
	isBytes := c.stored == spec.ByteArray || c.stored == spec.FixedLenByteArray
	switch {
	case encoding == spec.Plain:
		return data, nil
	case encoding == spec.ByteStreamSplit && c.width > 0:
		return c.joinStreams(data)
	case encoding == spec.DeltaBinaryPacked && isInteger:
		return c.deltaIntegers(data, count)
	case (encoding == spec.DeltaLengthByteArray || encoding == spec.DeltaByteArray) && isBytes:
		return c.deltaBytes(data, count, encoding == spec.DeltaByteArray)
	}
	return nil, fmt.Errorf("the encoding %s is not supported for %s", encoding, c.stored)
}

func (c *columnReader) joinStreams(data []byte) ([]byte, error) {
	plain, err := c.valueBuffer(&c.rewritten, len(data))
	if err != nil {
		return nil, err
	}
	count := len(data) / c.width
	for stream := range c.width {
		for i, b := range data[stream*count:][:count] {
			plain[i*c.width+stream] = b
		}
	}
	return plain, nil
}

func (c *columnReader) deltaIntegers(data []byte, count int) (plain []byte, err error) {
	if c.deltas, _, err = c.readDeltas(c.deltas[:0], data, count); err != nil {
		return nil, err
	}
	if plain, err = c.valueBuffer(&c.rewritten, c.width*len(c.deltas)); err != nil {
		return nil, err
	}
	for i, value := range c.deltas {
		le.PutUint64(plain[i*c.width:][:8], uint64(value)) // the next overwrites what is too much
	}
	return plain, nil
}

// deltaBytes reads values whose lengths come first. If shared is set, so do the
// lengths of the prefixes that they share with the value before.
func (c *columnReader) deltaBytes(data []byte, count int, shared bool) (plain []byte, err error) {
	var prefixes, lengths []int64
	if shared {
		if prefixes, data, err = c.readDeltas(nil, data, count); err != nil {
			return nil, err
		}
	}
	if lengths, data, err = c.readDeltas(c.deltas[:0], data, count); err != nil {
		return nil, err
	}
	if c.deltas = lengths; !shared {
		prefixes = make([]int64, len(lengths))
	}
	size, ok := measureValues(prefixes, lengths, len(data), c.width)
	if !ok {
		return nil, errDamaged
	}
	if plain, err = c.valueBuffer(&c.rewritten, size); err != nil {
		return nil, err
	}
	plain = plain[:0]
	previous := 0
	for i, length := range lengths {
		if c.width == 0 {
			plain = le.AppendUint32(plain, uint32(prefixes[i]+length))
		}
		start := len(plain)
		plain = append(append(plain, plain[previous:previous+int(prefixes[i])]...), data[:length]...)
		previous, data = start, data[length:]
	}
	return plain, nil
}

// measureValues checks the lengths of values, cuts them to their 32 bits, and
// returns the size of the values as PLAIN.
func measureValues(prefixes, lengths []int64, available, width int) (size int, ok bool) {
	if len(prefixes) != len(lengths) {
		return 0, false
	}
	whole := int64(0)
	for i := range lengths {
		prefixes[i], lengths[i] = int64(uint32(prefixes[i])), int64(uint32(lengths[i]))
		if prefixes[i] > whole || lengths[i] > int64(available) || width > 0 && prefixes[i]+lengths[i] != int64(width) {
			return 0, false
		}
		whole, available = prefixes[i]+lengths[i], available-int(lengths[i])
		size = min(size+4+int(whole), maxPageBytes+1)
	}
	return size, true
}

// readDeltas decodes at most so many integers of DELTA_BINARY_PACKED into out.
func (c *columnReader) readDeltas(out []int64, data []byte, most int) (values []int64, rest []byte, err error) {
	w := thriftWalker{data: data} // for its varints
	zigzag := func() int64 { u := w.varint(); return int64(u>>1) ^ -int64(u&1) }
	blockSize, miniBlocks, count, value := w.varint(), w.varint(), w.varint(), zigzag()
	if w.err != nil || miniBlocks == 0 || blockSize > maxPageBytes || blockSize < miniBlocks || blockSize/miniBlocks%8 != 0 || count > uint64(most) {
		return nil, nil, errDamaged
	}
	if err := c.budget.take(&c.pageBytes, 8*int(count)); err != nil || count == 0 {
		return out, w.data, err
	}
	out = append(slices.Grow(out, int(count)), value)
	for each := int(blockSize / miniBlocks); len(out) < int(count); {
		least := zigzag()
		widths := w.data[:min(miniBlocks, uint64(len(w.data)))]
		if w.skip(miniBlocks); w.err != nil {
			return nil, nil, errDamaged
		}
		for _, width := range widths {
			start, n := len(out), min(each, int(count)-len(out))
			if n == 0 {
				break
			}
			if width > 64 || (n*int(width)+7)/8 > len(w.data) {
				return nil, nil, errDamaged
			}
			out = batch.Resize(out, start+n)
			value = addDeltas(out[start:], w.data, uint(width), least, value)
			w.skip(uint64(min(each/8*int(width), len(w.data))))
		}
	}
	return out, w.data, nil
}

func addDeltas(out []int64, packed []byte, width uint, least, value int64) int64 {
	if width == 0 {
		clear(out)
	} else {
		bitpack.Unpack(out, packed, width)
	}
	for i, delta := range out {
		value += least + delta
		out[i] = value
	}
	return value
}
