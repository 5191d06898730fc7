package avro

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/runnel/runnel/engine/internal/batch"
)

// input is the rest of a message. After a fault it is empty, and gives zeros.
type input struct {
	data  []byte
	err   error
	arena batch.Arena
	// items is how many more elements the message may claim to have. Some take no
	// bytes, so its length alone would not bound the work.
	items int
}

func (in *input) fail(format string, args ...any) {
	if in.data = nil; in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
}

func (in *input) long() int64 {
	n, size := binary.Varint(in.data)
	if size <= 0 {
		in.fail("it ends within a value")
		return 0
	}
	in.data = in.data[size:]
	return n
}

func (in *input) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(in.data)) {
		in.fail("it ends within a value")
		return make([]byte, 8)
	}
	taken, in.data = in.data[:n], in.data[n:]
	return taken
}

// choice reads the index of a union's branch, or of an enum's symbol.
func (in *input) choice(count int) (int, bool) {
	n := in.long()
	if n < 0 || n >= int64(count) {
		in.fail("it chooses number %d among %d alternatives", n, count)
	}
	return int(n), in.err == nil
}

// block reads how many elements of an array or a map come next.
func (in *input) block() int {
	count := in.long()
	if count < 0 {
		count = -count
		in.long() // their size
	}
	if count < 0 || count > int64(in.items) {
		in.fail("it claims more elements than it could hold")
		return 0
	}
	in.items -= int(count)
	return int(count)
}

// bytesOf reads a string, bytes or a fixed.
func (in *input) bytesOf(n *node) []byte {
	if n.Type == "fixed" {
		return in.take(int64(n.Size))
	}
	return in.take(in.long())
}

func (s *Schema) skip(in *input, n *node, depth int) {
	if depth > mostDepth {
		in.fail("it is nested more than %d deep", mostDepth)
	}
	if in.err != nil {
		return
	}
	switch n = s.resolve(n); n.Type {
	case "boolean":
		in.take(1)
	case "int", "long", "enum":
		in.long()
	case "float":
		in.take(4)
	case "double":
		in.take(8)
	case "string", "bytes", "fixed":
		in.bytesOf(n)
	case "union":
		if k, ok := in.choice(len(n.Branches)); ok {
			s.skip(in, &n.Branches[k], depth)
		}
	case "record":
		for i := range n.Fields {
			s.skip(in, &n.Fields[i].Type, depth+1)
		}
	case "array", "map":
		for count := in.block(); count > 0; count = in.block() {
			for range count {
				if n.Type == "map" {
					in.bytesOf(n)
				}
				s.skip(in, cmp.Or(n.Items, n.Values), depth+1)
			}
		}
	}
}
