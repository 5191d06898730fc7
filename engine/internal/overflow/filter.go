package overflow

import "github.com/zeebo/xxh3"

// filter is a Bloom filter of the keys that have been on disk. It spares most keys
// that are new a search of the store. With ten million keys it is wrong one time in five.
type filter [filterBits / 64]uint64

const filterBits = 1 << 25

func bitsOf(key []byte) [2]uint64 {
	hash := xxh3.Hash(key)
	return [2]uint64{hash % filterBits, (hash >> 32) % filterBits}
}

func (f *filter) add(key []byte) {
	for _, bit := range bitsOf(key) {
		f[bit/64] |= 1 << (bit % 64)
	}
}

func (f *filter) mayHave(key []byte) bool {
	for _, bit := range bitsOf(key) {
		if f[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}
