package checkpoint

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/govalue"
)

// Codec turns rows into blocks and back, for what else keeps rows on disk. It
// leaves out their kinds, watermarks and timestamps.
type Codec struct {
	writer blockWriter
	reader blockReader
}

// NewCodec returns a codec for one goroutine.
func NewCodec(values *govalue.Types) *Codec {
	return &Codec{blockWriter{values: values}, blockReader{values: values}}
}

// Encode returns a block that is valid until the next call.
func (c *Codec) Encode(columns []*batch.Vector, rows []int32) ([]byte, error) {
	err := c.writer.block(&batch.Batch{Columns: columns, Selection: rows})
	return c.writer.buf, err
}

// Decode adds the rows of a block to b, which must have no selection.
func (c *Codec) Decode(block []byte, b *batch.Batch) error {
	c.reader.Data = block
	return c.reader.block(b)
}
