package state

import "unsafe"

// Sorted keeps numbered multisets in order, with access by rank. They are
// treaps whose nodes share one slice.
type Sorted[T any] struct {
	compare func(a, b T) int
	roots   []int32       // by set; 0 if it is empty
	nodes   []treeNode[T] // nodes[0] stands for none, and stays zero
	free    []int32
}

type treeNode[T any] struct {
	value       T
	left, right int32
	copies      int64
	size        int64 // the copies in this subtree
}

// NewSorted returns empty sets that compare orders.
func NewSorted[T any](compare func(a, b T) int) *Sorted[T] {
	return &Sorted[T]{compare: compare, nodes: make([]treeNode[T], 1)}
}

// Len returns the number of values in a set, counting copies.
func (s *Sorted[T]) Len(set int32) int64 { return s.nodes[s.root(set)].size }

func (s *Sorted[T]) root(set int32) int32 {
	if int(set) >= len(s.roots) {
		return 0
	}
	return s.roots[set]
}

// Add adds n copies of a value to a set, or takes them away if n is negative.
// Taking away an absent value does nothing.
func (s *Sorted[T]) Add(set int32, value T, n int64) {
	s.roots = Extend(s.roots, int(set)+1)
	s.roots[set] = s.add(s.roots[set], value, n)
}

func (s *Sorted[T]) add(at int32, value T, n int64) int32 {
	if at == 0 {
		return s.newNode(value, n)
	}
	switch order := s.compare(value, s.nodes[at].value); {
	case order < 0:
		child := s.add(s.nodes[at].left, value, n)
		if s.nodes[at].left = child; child != 0 && priority(child) > priority(at) {
			s.nodes[at].left = s.nodes[child].right
			s.nodes[child].right = s.resize(at)
			at = child
		}
	case order > 0:
		child := s.add(s.nodes[at].right, value, n)
		if s.nodes[at].right = child; child != 0 && priority(child) > priority(at) {
			s.nodes[at].right = s.nodes[child].left
			s.nodes[child].left = s.resize(at)
			at = child
		}
	default:
		if s.nodes[at].copies += n; s.nodes[at].copies <= 0 {
			rest := s.join(s.nodes[at].left, s.nodes[at].right)
			s.release(at)
			return rest
		}
	}
	return s.resize(at)
}

// priority is random enough to balance a tree, and needs no storage.
func priority(node int32) uint64 { return mix(0, uint64(node)) }

func (s *Sorted[T]) newNode(value T, copies int64) int32 {
	if copies <= 0 {
		return 0
	}
	node := treeNode[T]{value: value, copies: copies, size: copies}
	if last := len(s.free) - 1; last >= 0 {
		at := s.free[last]
		s.free, s.nodes[at] = s.free[:last], node
		return at
	}
	s.nodes = append(s.nodes, node)
	return int32(len(s.nodes) - 1)
}

func (s *Sorted[T]) release(at int32) {
	s.nodes[at] = treeNode[T]{}
	s.free = append(s.free, at)
}

func (s *Sorted[T]) resize(at int32) int32 {
	node := &s.nodes[at]
	node.size = s.nodes[node.left].size + node.copies + s.nodes[node.right].size
	return at
}

// join merges two trees, where all of low comes before all of high.
func (s *Sorted[T]) join(low, high int32) int32 {
	switch {
	case low == 0 || high == 0:
		return max(low, high)
	case priority(low) > priority(high):
		s.nodes[low].right = s.join(s.nodes[low].right, high)
		return s.resize(low)
	default:
		s.nodes[high].left = s.join(low, s.nodes[high].left)
		return s.resize(high)
	}
}

// At returns the value of a set that has rank values before it.
func (s *Sorted[T]) At(set int32, rank int64) T {
	for node := &s.nodes[s.root(set)]; ; {
		switch before := s.nodes[node.left].size; {
		case rank < before:
			node = &s.nodes[node.left]
		case rank < before+node.copies || node.right == 0:
			return node.value
		default:
			rank -= before + node.copies
			node = &s.nodes[node.right]
		}
	}
}

// Rank returns the number of values in a set that are no greater than value.
func (s *Sorted[T]) Rank(set int32, value T) int64 {
	var rank int64
	for at := s.root(set); at != 0; {
		if node := &s.nodes[at]; s.compare(value, node.value) < 0 {
			at = node.left
		} else {
			rank += s.nodes[node.left].size + node.copies
			at = node.right
		}
	}
	return rank
}

// Each visits the distinct values of a set in order.
func (s *Sorted[T]) Each(set int32, visit func(value T, copies int64)) { s.each(s.root(set), visit) }

func (s *Sorted[T]) each(at int32, visit func(T, int64)) {
	for ; at != 0; at = s.nodes[at].right {
		s.each(s.nodes[at].left, visit)
		visit(s.nodes[at].value, s.nodes[at].copies)
	}
}

// Clear empties a set.
func (s *Sorted[T]) Clear(set int32) {
	for root := s.root(set); root != 0; root = s.root(set) {
		s.Add(set, s.nodes[root].value, -s.nodes[root].copies)
	}
}

// Bytes returns the memory that the sets take.
func (s *Sorted[T]) Bytes() int64 {
	return int64(4*cap(s.roots) + cap(s.nodes)*int(unsafe.Sizeof(s.nodes[0])))
}
