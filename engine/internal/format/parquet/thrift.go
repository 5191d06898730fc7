package parquet

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// unmarshal decodes the structure at the start of data, and returns its length.
// The error is io.ErrUnexpectedEOF if data ends within it.
func unmarshal(data []byte, into any) (int, error) {
	// The library follows nesting without a limit, which a file could use to
	// overflow the stack.
	w := thriftWalker{data: data}
	if w.value(thriftStruct, 0); w.err != nil {
		return 0, w.err
	}
	n := len(data) - len(w.data)
	return n, thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(data[:n])).Decode(into)
}

func marshal(buf []byte, value any) ([]byte, error) {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	return append(buf, data...), err
}

// The types of Thrift's compact protocol that Parquet uses.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftStruct = 12
)

// thriftWalker passes over values without decoding them.
type thriftWalker struct {
	data []byte
	err  error
}

func (w *thriftWalker) skip(n uint64) {
	if n > uint64(len(w.data)) {
		w.data, w.err = nil, io.ErrUnexpectedEOF
		return
	}
	w.data = w.data[n:]
}

func (w *thriftWalker) byte() (b byte) {
	if len(w.data) > 0 {
		b = w.data[0]
	}
	w.skip(1)
	return b
}

func (w *thriftWalker) varint() uint64 {
	value, n := binary.Uvarint(w.data)
	if n <= 0 {
		n = len(w.data) + 1
	}
	w.skip(uint64(n))
	return value
}

func (w *thriftWalker) value(kind byte, depth int) {
	const deepest = 32
	switch {
	case depth > deepest:
		w.err = errors.New("it is nested too deeply")
	case kind == thriftTrue || kind == thriftFalse || kind == thriftByte:
		w.skip(1)
	case kind == thriftI16 || kind == thriftI32 || kind == thriftI64:
		w.varint()
	case kind == thriftDouble:
		w.skip(8)
	case kind == thriftBinary:
		w.skip(w.varint())
	case kind == thriftList:
		w.list(depth)
	case kind == thriftStruct:
		w.fields(depth)
	default:
		w.err = errors.New("it has a value of no known type")
	}
}

func (w *thriftWalker) list(depth int) {
	head := w.byte()
	n := uint64(head >> 4)
	if n == 15 {
		n = w.varint()
	}
	for ; n > 0 && w.err == nil; n-- {
		w.value(head&15, depth+1)
	}
}

func (w *thriftWalker) fields(depth int) {
	for w.err == nil {
		head := w.byte()
		if head == 0 {
			return
		}
		if head>>4 == 0 {
			w.varint() // the field's number
		}
		// The type of a boolean field is its value.
		if kind := head & 15; kind > thriftFalse || kind == 0 {
			w.value(kind, depth+1)
		}
	}
}
