package local

import (
	"fmt"
	"sync"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// feed gives the batches of one split, in order. With ahead above zero, that
// many chunks are decoded at once on other goroutines.
type feed struct {
	namedSplit
	at      position
	decoder *decoder
	wake    func()
	ahead   int

	reader connector.Reader // nil until the first batch is wanted
	chunk  connector.Chunk  // being decoded on this goroutine
	queue  []*decoding
	// readErr is what ended the reader. It waits for the queue to empty.
	readErr error
	cut     int // chunks so far

	watermark, rowsRead int64
	// silent is set if it had nothing when it was last asked, and idle once that
	// has lasted too long since lastHeard.
	silent, idle bool
	lastHeard    int64
	// given counts its rows, and lastRow is the processing time of the last, if they have event times.
	given, lastRow int64
}

// next returns a batch that is valid until the decoder's next one, or nil if
// there is none yet. An error follows the batch's rows, if there is one too.
func (f *feed) next() (b *batch.Batch, err error) {
	if f.reader == nil {
		if f.reader, err = f.open(); err != nil {
			f.reader = nil
			return nil, err
		}
	}
	if f.ahead > 0 {
		return f.nextDecoded()
	}
	if f.chunk == nil {
		f.chunk, err = f.reader.Next()
		if f.at.moveTo(positionOf(f.reader)); f.chunk == nil || err != nil {
			return nil, err
		}
	}
	b = f.decoder.lend(f.decoder.spare())
	more, err := f.decoder.decode(f.chunk, b)
	if !more {
		f.chunk = nil
	}
	return b, err
}

func (f *feed) nextDecoded() (*batch.Batch, error) {
	// The queue grows with use, so that a preview's first rows cost one chunk.
	for f.readErr == nil && len(f.queue) < min(f.ahead, f.cut+1) {
		var chunk connector.Chunk
		if chunk, f.readErr = f.reader.Next(); chunk == nil || f.readErr != nil {
			break
		}
		started := f.decoder.start(chunk)
		started.position, f.queue = positionOf(f.reader), append(f.queue, started)
	}
	if len(f.queue) == 0 {
		return nil, f.readErr
	}
	first := f.queue[0]
	<-first.done
	f.at.moveTo(first.position)
	first.position = nil
	b := f.decoder.lend(first.batches[0])
	if first.batches = first.batches[1:]; len(first.batches) > 0 {
		return b, nil
	}
	if first.rest != nil {
		f.queue[0] = f.decoder.start(first.rest)
		return b, nil
	}
	f.queue, f.cut = f.queue[1:], f.cut+1
	return b, first.err
}

func (f *feed) close() {
	for _, d := range f.queue {
		<-d.done
	}
	if f.reader != nil {
		_ = f.reader.Close() // nothing was written, so nothing can be lost
	}
	f.reader, f.queue = nil, nil
}

// decoder turns the chunks of a scanner's feeds into batches, which it reuses.
type decoder struct {
	stage *stage
	pool  sync.Pool
	lent  *batch.Batch
}

// decoding is a chunk that another goroutine decodes.
type decoding struct {
	done    chan struct{}
	batches []*batch.Batch // at least one
	err     error
	// position is where the chunk starts, or nil.
	position fmt.Stringer
	// rest is the chunk, if it has more than batchesAhead.
	rest connector.Chunk
}

// batchesAhead bounds the memory of a chunk as large as a Parquet row group.
const batchesAhead = 64

func newDecoder(head *stage, columns []types.Type) *decoder {
	return &decoder{stage: head, pool: sync.Pool{New: func() any { return batch.New(columns) }}}
}

func (d *decoder) spare() *batch.Batch { return d.pool.Get().(*batch.Batch) }

// lend takes back the batch that was lent before b.
func (d *decoder) lend(b *batch.Batch) *batch.Batch {
	if d.lent != nil {
		d.pool.Put(d.lent)
	}
	d.lent = b
	return b
}

func (d *decoder) decode(chunk connector.Chunk, b *batch.Batch) (more bool, err error) {
	defer func() {
		if value := recover(); value != nil {
			b.Reset(0)
			more, err = false, diag.Bug(value)
		}
	}()
	bytes := chunk.Bytes() // a finished chunk may be reused at once
	if more, err = chunk.Decode(b, d.stage.env.BatchRows, &d.stage.ledger); !more {
		d.stage.owner.job.bytesRead.Add(bytes)
	}
	return more && err == nil, err
}

func (d *decoder) start(chunk connector.Chunk) *decoding {
	result := &decoding{done: make(chan struct{})}
	go func() {
		defer close(result.done)
		for more := true; more; {
			b := d.spare()
			more, result.err = d.decode(chunk, b)
			if result.batches = append(result.batches, b); more && len(result.batches) == batchesAhead {
				result.rest = chunk
				return
			}
		}
	}()
	return result
}
