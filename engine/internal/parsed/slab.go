package parsed

import (
	"sync"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
)

// mostSlabBytes is large enough for huge pages, which spare a large column most of its page faults.
const mostSlabBytes = 4 << 20

// slab hands out the memory of one column's parts. Its blocks grow with the column.
type slab[T byte | int | int64] struct {
	mu    sync.Mutex
	free  []T
	given int
}

// take returns room for n values.
func (s *slab[T]) take(n int) []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n > len(s.free) {
		s.free = batch.Allocate[T](max(n, min(s.given/4, mostSlabBytes/int(unsafe.Sizeof(s.free[0])))))
	}
	taken := s.free[:n:n]
	s.free, s.given = s.free[n:], s.given+n
	return taken
}
