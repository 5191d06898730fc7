package connector

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
)

// ChunkOf returns a chunk of rows that are decoded already, and which it owns.
func ChunkOf(b *batch.Batch) Chunk { return &decoded{b, b.Rows()} }

type decoded struct {
	from *batch.Batch
	left []int32
}

func (*decoded) Bytes() int64 { return 0 }

func (d *decoded) Decode(b *batch.Batch, limit int, _ *account.Ledger) (more bool, _ error) {
	n := min(limit, len(d.left))
	b.Reset(0)
	b.Append(d.from, d.left[:n])
	d.left = d.left[n:]
	return len(d.left) > 0, nil
}
