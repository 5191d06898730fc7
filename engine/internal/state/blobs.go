package state

import "github.com/runnel/runnel/engine/internal/batch"

const (
	firstBlock = 256
	maxBlock   = 1 << 20
	// leastWaste is how many released bytes are worth a compaction.
	leastWaste = 32 << 10
)

// blobs keeps a byte string under each id. Bytes are never overwritten, so
// strings that were decoded from them stay valid. Space is won back by letting go
// of a block once all in it is removed, or else by moving the live ones to new blocks.
type blobs struct {
	blocks []block
	// current is the block that is being filled, and vacant lists those that were let go.
	current        int
	vacant         []int
	places         []place
	live, released int
	scratch        [][]byte
	offsets        []int
}

type block struct {
	data []byte
	live int
}

type place struct{ block, start, length uint32 }

func (b *blobs) set(id int32, data []byte) {
	if len(b.blocks) == 0 || len(data) > cap(b.blocks[b.current].data)-len(b.blocks[b.current].data) {
		b.startBlock(len(data))
	}
	in := &b.blocks[b.current]
	b.places = Extend(b.places, int(id)+1)
	if len(data) == 0 { // a row of no columns is in no block, since any may be let go
		return
	}
	b.places[id] = place{uint32(b.current), uint32(len(in.data)), uint32(len(data))}
	in.data = append(in.data, data...)
	in.live, b.live = in.live+len(data), b.live+len(data)
}

func (b *blobs) startBlock(least int) {
	if last := len(b.vacant) - 1; last >= 0 {
		b.current, b.vacant = b.vacant[last], b.vacant[:last]
	} else {
		b.current, b.blocks = len(b.blocks), append(b.blocks, block{})
	}
	b.blocks[b.current].data = batch.Allocate[byte](max(least, min(max(b.live/4, firstBlock), maxBlock)))[:0]
}

func (b *blobs) get(id int32) []byte {
	at := b.places[id]
	return b.blocks[at.block].data[at.start : at.start+at.length]
}

// has reports whether an id holds any bytes.
func (b *blobs) has(id int32) bool { return int(id) < len(b.places) && b.places[id].length > 0 }

func (b *blobs) remove(id int32) {
	at := b.places[id]
	if at.length == 0 {
		return
	}
	in, length := &b.blocks[at.block], int(at.length)
	b.places[id], b.live, b.released = place{}, b.live-length, b.released+length
	if in.live -= length; in.live == 0 && int(at.block) != b.current {
		b.released, b.vacant, in.data = b.released-len(in.data), append(b.vacant, int(at.block)), nil
	}
	if b.released > leastWaste && b.released > b.live+len(b.places) {
		b.compact()
	}
}

func (b *blobs) compact() {
	old := *b
	*b = blobs{places: old.places, scratch: old.scratch, offsets: old.offsets}
	b.startBlock(min(old.live, maxBlock))
	for id, at := range old.places {
		if at.length > 0 {
			b.set(int32(id), old.get(int32(id)))
		}
	}
}

// read appends the rows encoded under ids to columns. None gives NULLs.
func (b *blobs) read(ids []int32, columns []*batch.Vector) {
	b.scratch = batch.Resize(b.scratch, len(ids))
	for k, id := range ids {
		if b.scratch[k] = nil; id != None {
			b.scratch[k] = b.get(id)
		}
	}
	b.offsets = Extend(b.offsets[:0], len(ids))
	decode(b.scratch, b.offsets, columns)
}

func (b *blobs) bytes() int64 { return int64(b.live + b.released + 12*cap(b.places)) }
