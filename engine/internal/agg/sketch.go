package agg

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// exactValues is the number of different values up to which sketches are exact.
// What they give depends only on the values, and not on their order.
const exactValues = 50_000

// distinctSketch counts different values: by their hashes, and beyond exactValues
// by HyperLogLog, with a standard error of 0.4%.
type distinctSketch struct {
	hashes    map[uint64]struct{}
	registers []byte
}

const registerBits = 16

// hashOf is one-to-one for the values that fit a word.
func hashOf(v *batch.Vector, i int32) uint64 {
	var word uint64
	switch v.Type.Storage() {
	case types.StoreString:
		return xxh3.HashString(v.Strings[i])
	case types.StoreInt:
		word = uint64(v.Ints[i])
	case types.StoreFloat:
		word = sortKey(v.Floats[i])
	case types.StoreDecimal:
		word = v.Decimals[i].Lo ^ scramble(uint64(v.Decimals[i].Hi))
	default:
		word = uint64(batch.CompareBools(v.Bools[i], false))
	}
	return scramble(word)
}

// scramble is the last step of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (s *distinctSketch) add(hash uint64) {
	if s.registers != nil {
		register := &s.registers[hash>>(64-registerBits)]
		*register = max(*register, byte(1+bits.LeadingZeros64(hash<<registerBits|1<<(registerBits-1))))
		return
	}
	if s.hashes == nil {
		s.hashes = map[uint64]struct{}{}
	}
	if s.hashes[hash] = struct{}{}; len(s.hashes) > exactValues {
		s.useRegisters()
	}
}

func (s *distinctSketch) useRegisters() {
	hashes := s.hashes
	s.hashes, s.registers = nil, make([]byte, 1<<registerBits)
	for hash := range hashes {
		s.add(hash)
	}
}

func (s *distinctSketch) mergeRegisters(other string) {
	if other != "" && s.registers == nil {
		s.useRegisters()
	}
	for i := range len(other) {
		s.registers[i] = max(s.registers[i], other[i])
	}
}

// count uses Ertl's estimator, which needs no correction for few values.
func (s *distinctSketch) count() int64 {
	if s.registers == nil {
		return int64(len(s.hashes))
	}
	size, empty, weight := float64(len(s.registers)), 0.0, 0.0
	for _, register := range s.registers {
		if register == 0 {
			empty++
		} else {
			weight += math.Ldexp(1, -int(register))
		}
	}
	weight += empty
	for share, factor := empty/size, size; share > 0 && share < 1; factor *= 2 {
		share *= share
		weight += share * factor
	}
	return int64(math.Round(size * size / (2 * math.Ln2) / weight))
}

// moments is the count and mean of some numbers, and the sum of their squared
// distances from it. Unlike a plain sum of squares, that loses no digits when the
// numbers are large and close together.
type moments struct {
	count, sum, squares float64
	// The mean is origin + offset, which keeps more digits than their sum would.
	origin, offset float64
}

func momentsOf(numbers []float64) moments {
	m := moments{count: float64(len(numbers)), origin: numbers[0]}
	for _, x := range numbers {
		m.sum, m.offset = m.sum+x, m.offset+(x-m.origin)
	}
	m.offset /= m.count
	for _, x := range numbers {
		distance := x - m.origin - m.offset
		m.squares += distance * distance
	}
	return m
}

// merge is the formula of Chan, Golub and LeVeque.
func (m *moments) merge(other moments) {
	if m.count == 0 {
		*m = other
		return
	}
	if other.count == 0 {
		return
	}
	gap, share := (other.origin-m.origin)+(other.offset-m.offset), other.count/(m.count+other.count)
	m.squares += other.squares + gap*gap*m.count*share
	m.count, m.sum, m.offset = m.count+other.count, m.sum+other.sum, m.offset+gap*share
}

// histogram counts numbers by their sortKey. Whenever that makes more than
// exactValues buckets, it drops low bits, so that neighbours share one.
type histogram struct {
	counts map[uint64]int64
	shift  uint
}

// sortKey orders floats as ORDER BY does, and has one zero and one NaN.
func sortKey(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		x = math.NaN()
	case x == 0:
		x = 0
	case x < 0:
		return ^math.Float64bits(x)
	}
	return math.Float64bits(x) | 1<<63
}

func fromSortKey(key uint64) float64 {
	if key>>63 == 0 {
		return math.Float64frombits(^key)
	}
	return math.Float64frombits(key &^ (1 << 63))
}

func (h *histogram) add(key uint64, n int64) {
	if h.counts == nil {
		h.counts = map[uint64]int64{}
	}
	if h.counts[key>>h.shift] += n; len(h.counts) <= exactValues {
		return
	}
	// Two buckets join once the highest bit in which they differ is dropped.
	buckets := slices.Sorted(maps.Keys(h.counts))
	least := 64
	for i := 1; i < len(buckets); i++ {
		least = min(least, bits.Len64(buckets[i]^buckets[i-1]))
	}
	h.coarsen(h.shift + uint(least))
}

func (h *histogram) coarsen(shift uint) {
	if shift <= h.shift {
		return
	}
	finer := h.counts
	h.counts = make(map[uint64]int64, len(finer))
	for bucket, n := range finer {
		h.counts[bucket>>(shift-h.shift)] += n
	}
	h.shift = shift
}

// quantiles interpolates between neighbours, as PERCENTILE does.
func (h *histogram) quantiles(fractions ...float64) (values []float64) {
	buckets := slices.Sorted(maps.Keys(h.counts))
	ends, total := make([]int64, len(buckets)), int64(0)
	for i, bucket := range buckets {
		total += h.counts[bucket]
		ends[i] = total
	}
	at := func(rank float64) float64 {
		i, _ := slices.BinarySearch(ends, int64(rank)+1)
		return h.plainest(buckets[i])
	}
	for _, fraction := range fractions {
		rank := fraction * float64(total-1)
		below, above := at(math.Floor(rank)), at(math.Ceil(rank))
		if below != above {
			below += (above - below) * (rank - math.Floor(rank))
		}
		values = append(values, below)
	}
	return values
}

// plainest returns the number in a bucket that is nearest to zero. That keeps a
// zero, and a round number, as it is.
func (h *histogram) plainest(bucket uint64) float64 {
	key := bucket << h.shift
	if key>>63 == 0 {
		key |= 1<<h.shift - 1
	}
	return fromSortKey(key)
}
