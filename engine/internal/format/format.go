// Package format is the contract between files and the formats in them. It cuts
// a stream into blocks of whole records, and places faults within a block.
package format

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
)

// Framing finds where records end without decoding them.
type Framing interface {
	// Preamble returns the length of whatever precedes the first record of a
	// file, such as a header. It returns NeedMore if head ends too early to
	// tell, unless head is the whole file.
	Preamble(head *Block) (int, error)
	// Cut returns the length of some whole records at the start of a block that
	// is not the last, or 0 if it sees none.
	Cut(*Block) int
}

// NeedMore is the length of a preamble whose end is not yet in sight.
const NeedMore = -1

// Input is a format as it is read. It is safe for concurrent use.
type Input interface {
	Framing
	// NewDecoder returns a decoder of the columns at the given indexes.
	NewDecoder(columns []int) Decoder
}

// Decoder turns blocks into rows, one block after another.
type Decoder interface {
	// Start borrows a block until the next call of Start.
	Start(*Block)
	// Decode follows the rules of connector.Chunk.
	Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error)
}

// Encoder writes one file. Each method adds to buf the bytes that come next.
type Encoder interface {
	Append(buf []byte, b *batch.Batch) ([]byte, error)
	// Held returns the memory of the rows that it keeps back, which Flush writes.
	Held() int
	Flush(buf []byte) ([]byte, error)
	Finish(buf []byte) ([]byte, error)
}

// NewEncoder returns an encoder of a text format.
func NewEncoder(output Output) Encoder { return &textEncoder{Output: output} }

type textEncoder struct {
	Output
	started bool
}

func (e *textEncoder) Append(buf []byte, b *batch.Batch) ([]byte, error) {
	return e.Output.Append(e.start(buf), b)
}

func (e *textEncoder) start(buf []byte) []byte {
	if e.started {
		return buf
	}
	e.started = true
	return append(buf, e.Header()...)
}

func (*textEncoder) Held() int                           { return 0 }
func (*textEncoder) Flush(buf []byte) ([]byte, error)    { return buf, nil }
func (e *textEncoder) Finish(buf []byte) ([]byte, error) { return e.start(buf), nil }

// Output is a text format as it is written. It is safe for concurrent use.
type Output interface {
	// Header returns what each file starts with.
	Header() []byte
	// Append adds a record for each row of b to buf.
	Append(buf []byte, b *batch.Batch) ([]byte, error)
}
