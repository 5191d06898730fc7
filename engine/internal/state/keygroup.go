package state

import (
	"cmp"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// KeyGroups is the usual number of groups into which keys fall, which is the
// greatest useful parallelism. A key's group never changes; a subtask owns a range.
const KeyGroups = 128

// Partitioner finds the subtask that owns each row's key. Rows and state are
// both dealt out by it, which is what makes them meet. Flink stores a Go job's state
// by these groups, so the hash is a part of the stored format.
type Partitioner struct {
	// Groups is the number of key groups, or 0 for KeyGroups.
	Groups int
	// Seed makes the groups unrelated to those of another seed.
	Seed uint64

	owners  []int32 // by key group
	hashes  []uint64
	parts   [][]int32
	dealt   []int32
	counts  []int
	encoder Encoder
}

// Split returns, for each of n subtasks, those of rows that it owns. The lists
// are valid until the next call.
func (p *Partitioner) Split(keys []*batch.Vector, rows []int32, n int) [][]int32 {
	p.hashes = batch.Resize(p.hashes, len(rows))
	for k := range p.hashes {
		p.hashes[k] = p.Seed * 0x9e3779b97f4a7c15
	}
	for _, key := range keys {
		p.mixIn(key, rows)
	}
	if len(p.parts) != n {
		p.assignGroups(n)
	}
	// Each part has room for all rows, so that adding one needs no test.
	p.dealt = batch.Resize(p.dealt, n*len(rows))
	if n == 2 {
		p.dealToTwo(rows)
	} else {
		p.deal(rows)
	}
	return p.parts
}

func ownerOf(hash uint64, owners []int32) int { return int(owners[hash>>32*uint64(len(owners))>>32]) }

func (p *Partitioner) deal(rows []int32) {
	p.counts = Extend(p.counts[:0], len(p.parts))
	dealt, counts, owners, hashes := p.dealt, p.counts, p.owners, p.hashes[:len(rows)]
	for k, i := range rows {
		owner := ownerOf(hashes[k], owners)
		dealt[owner*len(rows)+counts[owner]] = i
		counts[owner]++
	}
	for owner, count := range counts {
		p.parts[owner] = dealt[owner*len(rows):][:count]
	}
}

// dealToTwo keeps its count in a register. In memory, each row would wait for
// the one before it whenever they have one owner, which with two is half the time.
func (p *Partitioner) dealToTwo(rows []int32) {
	first, second, owners, hashes := p.dealt[:len(rows)], p.dealt[len(rows):], p.owners, p.hashes[:len(rows)]
	seconds := 0
	for k, i := range rows {
		first[k-seconds], second[seconds] = i, i
		seconds += ownerOf(hashes[k], owners)
	}
	p.parts[0], p.parts[1] = first[:len(rows)-seconds], second[:seconds]
}

func (p *Partitioner) assignGroups(subtasks int) {
	p.parts, p.owners = make([][]int32, subtasks), make([]int32, cmp.Or(p.Groups, KeyGroups))
	for group := range p.owners {
		p.owners[group] = int32(group * subtasks / len(p.owners))
	}
}

func (p *Partitioner) mixIn(key *batch.Vector, rows []int32) {
	switch {
	case isPlainInts(key):
		hashes, values := p.hashes[:len(rows)], key.Ints
		for k, i := range rows {
			hashes[k] = mix(hashes[k], uint64(values[i]))
		}
	case key.Type.Storage() == types.StoreInt:
		for k, i := range rows {
			value := uint64(key.Ints[i])
			if key.IsNull(int(i)) {
				value = 0
			}
			p.hashes[k] = mix(p.hashes[k], value)
		}
	case key.Type.Storage() == types.StoreString:
		for k, i := range rows {
			var value uint64
			if !key.IsNull(int(i)) {
				value = xxh3.HashString(key.Strings[i])
			}
			p.hashes[k] = mix(p.hashes[k], value)
		}
	default:
		p.encoder.Encode([]*batch.Vector{key}, rows)
		for k := range rows {
			p.hashes[k] = mix(p.hashes[k], xxh3.Hash(p.encoder.Row(k)))
		}
	}
}

// mix folds a value into a hash. It is unrelated to the hash of an index, or
// each subtask would fill only a part of its tables.
func mix(hash, value uint64) uint64 {
	hi, lo := bits.Mul64(hash^value^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	hi, lo = bits.Mul64(hi^lo, 0x8ebc6af09c88c6e3)
	return hi ^ lo
}
