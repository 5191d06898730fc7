package state

import "github.com/runnel/runnel/engine/internal/batch"

const (
	firstBlock = 256
	maxBlock   = 1 << 20
	// leastWaste is how many released bytes are worth a compaction.
	leastWaste = 32 << 10
)

// blobs keeps a byte string under each id. Bytes are never overwritten, so
// strings that were decoded from them stay valid; space is won back by moving
// the live ones to new blocks.
type blobs struct {
	blocks         [][]byte
	places         []place
	live, released int
	scratch        [][]byte
	offsets        []int
}

type place struct{ block, start, length uint32 }

func (b *blobs) set(id int32, data []byte) {
	last := len(b.blocks) - 1
	if last < 0 || len(data) > cap(b.blocks[last])-len(b.blocks[last]) {
		b.blocks = append(b.blocks, batch.Allocate[byte](max(len(data), min(max(b.live, firstBlock), maxBlock)))[:0])
		last++
	}
	b.places = Extend(b.places, int(id)+1)
	b.places[id] = place{uint32(last), uint32(len(b.blocks[last])), uint32(len(data))}
	b.blocks[last] = append(b.blocks[last], data...)
	b.live += len(data)
}

func (b *blobs) get(id int32) []byte {
	at := b.places[id]
	return b.blocks[at.block][at.start : at.start+at.length]
}

// has reports whether an id holds any bytes.
func (b *blobs) has(id int32) bool { return int(id) < len(b.places) && b.places[id].length > 0 }

func (b *blobs) remove(id int32) {
	b.live -= int(b.places[id].length)
	b.released += int(b.places[id].length)
	b.places[id] = place{}
	if b.released > leastWaste && b.released > b.live+len(b.places) {
		b.compact()
	}
}

func (b *blobs) compact() {
	old := *b
	*b = blobs{blocks: [][]byte{nil}, places: make([]place, len(old.places))}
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
