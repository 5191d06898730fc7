package state

import "slices"

// LongestShortlist is the length up to which Shortlists beat Sorted.
const LongestShortlist = 16

// Shortlists is Sorted for sets that each hold a few distinct ids. Every set has an
// array with room for the longest, so access by rank is one load.
type Shortlists struct {
	compare func(a, b int32) int
	// cells holds for each set its length, and then room for stride-1 ids.
	cells  []int32
	stride int
}

// NewShortlists returns empty sets that compare orders. It must find no two ids equal.
func NewShortlists(compare func(a, b int32) int) *Shortlists {
	return &Shortlists{compare: compare, stride: 2}
}

func (s *Shortlists) list(set int32) []int32 {
	at := int(set) * s.stride
	if at >= len(s.cells) {
		return nil
	}
	return s.cells[at+1:][:s.cells[at]]
}

// Len returns the number of ids in a set.
func (s *Shortlists) Len(set int32) int64 { return int64(len(s.list(set))) }

// At returns the id of a set that has rank ids before it.
func (s *Shortlists) At(set int32, rank int64) int32 { return s.cells[int(set)*s.stride+1+int(rank)] }

// Rank returns the number of ids in a set up to and including one that it has.
func (s *Shortlists) Rank(set, id int32) int64 { return int64(slices.Index(s.list(set), id) + 1) }

// Add adds an id to a set, or takes one away that it has if n is negative.
func (s *Shortlists) Add(set, id int32, n int64) {
	if n < 0 {
		list := s.list(set)
		for at := slices.Index(list, id) + 1; at < len(list); at++ {
			list[at-1] = list[at]
		}
		s.cells[int(set)*s.stride]--
		return
	}
	if len(s.list(set)) == s.stride-1 {
		s.widen()
	}
	s.cells = Extend(s.cells, (int(set)+1)*s.stride)
	s.cells[int(set)*s.stride]++
	list := s.list(set)
	at := len(list) - 1
	for ; at > 0 && s.compare(id, list[at-1]) < 0; at-- {
		list[at] = list[at-1]
	}
	list[at] = id
}

func (s *Shortlists) widen() {
	old, sets := *s, len(s.cells)/s.stride
	s.stride += max(1, s.stride/4)
	s.cells = Extend([]int32(nil), sets*s.stride)
	for set := range sets {
		copy(s.cells[set*s.stride:], old.cells[set*old.stride:][:old.stride])
	}
}

// Each visits the ids of a set in order.
func (s *Shortlists) Each(set int32, visit func(id int32, copies int64)) {
	for _, id := range s.list(set) {
		visit(id, 1)
	}
}

// Bytes returns the memory that the sets take.
func (s *Shortlists) Bytes() int64 { return int64(4 * cap(s.cells)) }
