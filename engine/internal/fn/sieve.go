package fn

import (
	"math/bits"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/bitmap"
)

// sieve finds the strings that may hold a literal. It looks through many short ones
// at once, which spares most of them a search of their own.
type sieve struct {
	// sought is four of the literal's bytes, and offsets is where it has them.
	sought  [4]byte
	offsets [4]uint

	text   []byte
	ends   []int
	masks  []bitmap.Masks
	passed []int32
	// rest is how many more batches go unsifted, since most rows of one have passed.
	rest int
}

const (
	// sievedBytes of text stay in the processor's first cache.
	sievedBytes = 16 << 10
	// longestSieved is the length from which a string is better searched alone.
	longestSieved = 256
)

// newSieve needs a literal that is not empty.
func newSieve(literal string) *sieve {
	s, last := &sieve{}, min(len(literal), bitmap.Width)-1
	for k := range s.sought {
		at := k * last / (len(s.sought) - 1)
		s.sought[k], s.offsets[k] = literal[at], uint(at)
	}
	return s
}

// sift returns those of rows whose values may hold the literal, until its next call.
func (s *sieve) sift(values []string, rows []int32) []int32 {
	if s.rest > 0 {
		s.rest--
		return rows
	}
	s.passed = s.passed[:0]
	for left := rows; len(left) > 0; {
		if n := s.join(values, left); n > 0 {
			s.search(left[:n])
			left = left[n:]
		} else {
			s.passed, left = append(s.passed, left[0]), left[1:]
		}
	}
	if 2*len(s.passed) > len(rows) {
		s.rest = 16
	}
	return s.passed
}

// join puts the values of the first rows into text, up to a long one, and returns how many.
func (s *sieve) join(values []string, rows []int32) (n int) {
	text, ends := s.text[:0], batch.Resize(s.ends, len(rows))
	for ; n < len(rows) && len(text) < sievedBytes && len(values[rows[n]]) < longestSieved; n++ {
		text = append(text, values[rows[n]]...)
		ends[n] = len(text)
	}
	s.text, s.ends = text, ends
	return n
}

// search passes each of rows in whose part of text the sought bytes start.
func (s *sieve) search(rows []int32) {
	s.masks, _ = bitmap.Find(s.text, s.sought, s.masks)
	s.masks = append(s.masks, bitmap.Masks{})
	masks, ends, offsets := s.masks, s.ends, s.offsets
	row, passedUpTo := 0, 0
	for word := range len(masks) - 1 {
		here, next := &masks[word], &masks[word+1]
		starts := here[0] & shiftIn(here[3], next[3], offsets[3]) & shiftIn(here[1], next[1], offsets[1]) & shiftIn(here[2], next[2], offsets[2])
		for ; starts != 0; starts &= starts - 1 {
			at := word*bitmap.Width + bits.TrailingZeros64(starts)
			if at < passedUpTo {
				continue
			}
			for ends[row] <= at {
				row++
			}
			s.passed, passedUpTo = append(s.passed, rows[row]), ends[row]
		}
	}
}

// shiftIn shifts low down by less than a word, and fills it up from high.
func shiftIn(low, high uint64, by uint) uint64 { return low>>(by&63) | high<<1<<((63-by)&63) }
